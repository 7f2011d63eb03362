"""`tune` beside scikit-learn's grid search: error on rows that neither saw, and wall time.

The tables are the public ones that scikit-learn and statsmodels ship. A quarter of each is held
out, several times over. An error is the share misclassified, or the RMSE over the target's sd.
"""

import argparse
import io
import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from bench.grid_search import search
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from support.program import Program


def public_tables():
    import statsmodels.datasets as studies

    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        yield name, x, y, name != "diabetes"
    votes = studies.anes96.load_pandas().data
    yield "anes96", votes.drop(columns="vote"), votes["vote"], True
    affairs = studies.fair.load_pandas().data.sample(1200, random_state=0)
    yield "fair", affairs.drop(columns="affairs"), affairs["affairs"] > 0, True
    travel = studies.modechoice.load_pandas().data
    yield "modechoice", travel.drop(columns=["individual", "choice"]), travel["choice"], True
    schools = studies.star98.load_pandas()
    yield "star98", schools.exog, schools.endog["NABOVE"] / schools.endog.sum(axis=1), False
    spending = studies.engel.load_pandas().data
    yield "engel", spending[["income"]], spending["foodexp"], False


def ours(folder, flags):
    program = Program(folder)
    (program.folder / "tuned.h5").unlink(missing_ok=True)
    start = time.perf_counter()
    answer = json.loads(program(f"tune train.csv --target y -o tuned.h5 --json {flags}").stdout)
    seconds = time.perf_counter() - start
    printed = program("predict tuned.h5 test.csv").stdout
    return pd.read_csv(io.StringIO(printed))["prediction"].to_numpy(), seconds, answer


def theirs(folder):
    start = time.perf_counter()
    command = [sys.executable, "-W", "ignore", "-m", "bench.tune_quality", "--peer", folder]
    printed = subprocess.run(command, check=True, capture_output=True).stdout
    return np.array(json.loads(printed)), time.perf_counter() - start


def peer(folder):
    x, new = (pd.read_csv(Path(folder) / name) for name in ("train.csv", "test.csv"))
    y = x.pop("y")
    if pd.api.types.is_numeric_dtype(y):
        nets = search(MLPRegressor(random_state=0), scoring="neg_mean_squared_error")
        model = TransformedTargetRegressor(nets, transformer=StandardScaler())
    else:
        model, y = search(MLPClassifier(random_state=0)), y.to_numpy(str)
    print(json.dumps(model.fit(x, y).predict(new).tolist()))


def hold_out(folder, x, y, classifies, repeat):
    """Writes the two files, and returns the function that scores predictions."""
    y = "c" + y.astype(int).astype(str) if classifies else y + 0.0
    train, test = np.split(np.random.default_rng(repeat).permutation(len(y)), [len(y) * 3 // 4])
    x.assign(y=y).iloc[train].to_csv(Path(folder) / "train.csv", index=False)
    x.iloc[test].to_csv(Path(folder) / "test.csv", index=False)
    truth = y.to_numpy()[test]
    if classifies:
        return lambda guess: np.mean(guess != truth)
    return lambda guess: np.sqrt(np.mean((guess - truth) ** 2)) / y.std()


def main(repeats):
    print(
        "| table | rows | our error | its error | our time | its time | ratio |\n"
        + "|---" * 7
        + "|"
    )
    errors = []
    for name, x, y, classifies in public_tables():
        results = []
        for repeat in range(repeats):
            with tempfile.TemporaryDirectory() as folder:
                score = hold_out(folder, x, y, classifies, repeat)
                own, other = ours(folder, ""), theirs(folder)
                results.append([score(own[0]), score(other[0]), own[1], other[1]])
        a, b, our_time, its_time = np.mean(results, axis=0)
        errors.append(np.array(results)[:, :2])
        times = f"{our_time:.2f} s | {its_time:.1f} s | {its_time / our_time:.0f}x"
        print(f"| {name} | {len(y) * 3 // 4} | {a:.3f} | {b:.3f} | {times} |", flush=True)
    a, b = np.mean(errors, axis=(0, 1))
    gaps = np.diff(np.mean(errors, axis=1))
    print(f"| mean | | {a:.4f} | {b:.4f} | | | |")
    print(f"Standard error of the difference: {gaps.std(ddof=1) / np.sqrt(len(gaps)):.4f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    peer(options.peer) if options.peer else main(options.repeats)
