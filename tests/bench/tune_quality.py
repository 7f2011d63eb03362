"""`tune` beside CatBoost and LightGBM on a folder of tables: held-out error, and CPU time.

Each table is a CSV file, gzipped or not, with a column named `target`. A quarter of its rows is
held out: those whose index modulo 4 is k. A small table is noisy, so it takes more values of k.
The peers run with their defaults on one thread, and get labels as categories.
"""

import argparse
import io
import json
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from support.program import Program

PEERS = ("CatBoost", "LightGBM")


def classifies(table):
    return not pd.api.types.is_numeric_dtype(table["target"])


def hold_outs(table):
    for k in range(4 if len(table) < 1500 else 2 if len(table) < 6000 else 1):
        held = np.arange(len(table)) % 4 == k
        yield table[~held], table[held]


def error_of(guess, test):
    truth = test["target"].to_numpy()
    if classifies(test):
        return float(np.mean(np.ravel(guess).astype(str) != truth.astype(str)))
    return float(np.sqrt(np.mean((np.ravel(guess) - truth) ** 2)))


def peer_model(peer, table, labels):
    if peer == "CatBoost":
        import catboost

        kind = catboost.CatBoostClassifier if classifies(table) else catboost.CatBoostRegressor
        return kind(thread_count=1, cat_features=labels, verbose=0, allow_writing_files=False)
    import lightgbm

    kind = lightgbm.LGBMClassifier if classifies(table) else lightgbm.LGBMRegressor
    return kind(n_jobs=1, verbose=-1)


def run_peer(peer, table):
    """The error and the CPU seconds on each hold-out."""
    table = table.set_axis([c if c == "target" else f"x{i}" for i, c in enumerate(table)], axis=1)
    labels = [c for c in table if c != "target" and not pd.api.types.is_numeric_dtype(table[c])]
    for column in labels:
        cells = table[column]
        table[column] = cells.fillna("") if peer == "CatBoost" else cells.astype("category")
    for train, test in hold_outs(table):
        model, start = peer_model(peer, table, labels), time.process_time()
        model.fit(train.drop(columns="target"), train["target"])
        guess = model.predict(test.drop(columns="target"))
        yield error_of(guess, test), time.process_time() - start


def child_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_ours(table, flags, seeds):
    """The same, and the error that was promised. Each seed puts the rows in another order."""
    task = "classify" if classifies(table) else "regress"
    for train, test in hold_outs(table):
        for seed in seeds:
            with tempfile.TemporaryDirectory() as folder:
                program = Program(folder)
                rows = train.sample(frac=1, random_state=seed) if seed else train
                rows.to_csv(program.folder / "train.csv", index=False)
                test.to_csv(program.folder / "test.csv", index=False)
                start = child_seconds()
                line = f"tune train.csv --target target --task {task} -o model.h5 --json {flags}"
                promised = json.loads(program(line).stdout)["error"]
                printed = io.StringIO(program("predict model.h5 test.csv").stdout)
                seconds = child_seconds() - start
            guess = read(printed)["prediction"].to_numpy()
            yield error_of(guess, test), seconds, promised


def read(path):
    return pd.read_csv(path, keep_default_na=False, na_values=[""], true_values=[], false_values=[])


def peer_figures(name, table, cache):
    """They take far longer than `tune`, so they are kept in a file if one is named."""
    known = json.loads(cache.read_text()) if cache and cache.exists() else {}
    if name not in known:
        known[name] = [np.mean(list(run_peer(peer, table)), axis=0).tolist() for peer in PEERS]
        if cache:
            cache.write_text(json.dumps(known))
    return known[name]


def main(options):
    names = [*PEERS[1:], *options.efforts]
    print(f"| table | CatBoost's error | its time | {' | '.join(names)} |")
    print("|---" * (3 + len(names)) + "|")
    errors, speeds, promises = [], [], []
    for path in sorted(options.folder.glob("*.csv*")):
        name, table = path.name.split(".")[0], read(path)
        if options.only and name not in options.only:
            continue
        (error, seconds), *others = peer_figures(name, table, options.peer_figures)
        ours = [
            np.mean(list(run_ours(table, f"--effort {effort} {options.flags}", options.seeds)), 0)
            for effort in options.efforts
        ]
        floor = 0.01 if classifies(table) else 0  # A ratio of two tiny shares is mostly noise.
        errors.append([(each[0] + floor) / (error + floor) for each in others + ours])
        speeds.append([seconds / each[1] for each in others + ours])
        promises.append([(each[0] + floor) / (each[2] + floor) for each in ours])
        print_row(f"{name} | {error:.4g} | {seconds:.1f} s", errors[-1], speeds[-1])
    print_row("geometric mean | |", geometric_mean(errors), geometric_mean(speeds))
    print("True error over promised error:", geometric_mean(promises).round(3))


def geometric_mean(rows):
    return np.exp(np.mean(np.log(rows), axis=0))


def print_row(start, errors, speeds):
    cells = (f"{error:.3f}, {speed:.3g}x" for error, speed in zip(errors, speeds, strict=True))
    print(f"| {start} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--efforts", nargs="*", default=["quick", "normal", "high"])
    parser.add_argument("--seeds", nargs="*", type=int, default=[0, 1, 2])
    parser.add_argument("--only", nargs="*", help="names of tables")
    parser.add_argument("--flags", default="", help="more flags for tune")
    parser.add_argument("--peer-figures", type=Path, help="a file that keeps the peers' figures")
    main(parser.parse_args())
