"""Damages the model and the schema in a results file, as an edit with h5py could, and uses it.

    PYTHONPATH=tests:analysis python3 tests/fuzz/stored_model.py [SECONDS]

An edited file has no checksum, so each reader must check what it finds. Whatever the damage, a
command succeeds or refuses the file, and Python raises nothing but its own two errors.
"""

import contextlib
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import count

import h5py
import mlpsweep
import numpy as np
import pandas as pd
from support.program import Program

NUMBERS = [0, 1, -1, -2, 3, 1000, 2**31 - 1, -(2**31)]
REALS = [np.nan, np.inf, -np.inf, 1e308, 1e-320]
WORDS = ["", "x", "number", "category", "input", "target", "classify", "regress", "relu", "\n1\t"]


def make_models(program):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(200, 2)), columns=["a", "b"])
    table["colour"] = random.choice(["red", "green", ""], 200)
    table["y"] = np.sin(2 * table["a"]) + (table["colour"] == "red") * table["b"]
    table["kind"] = np.where(table["y"] > 0, "up", "down")
    table.loc[::9, "b"] = np.nan
    table.to_csv(program.folder / "t.csv", index=False)
    for target, other in [("y", "kind"), ("kind", "y")]:
        program(f"tune t.csv --target {target} --ignore {other} --hidden 4 -o {target}.h5")
    return ["y.h5", "kind.h5"]


def with_other_cell(values, random):
    values = np.array(values, ndmin=1)
    choices = {"O": WORDS, "U": WORDS, "f": NUMBERS + REALS}.get(values.dtype.kind, NUMBERS)
    if values.size > 0:
        values.flat[random.integers(values.size)] = random.choice(choices).astype(values.dtype)
    return values


def damage(file, random):
    paths = ["model", "datasets/schema", "datasets/columns"]
    file["model"].visit(lambda name: paths.append(f"model/{name}"))
    path = random.choice([each for each in paths if each in file and "nets/1" not in each])
    item = file[path]
    if isinstance(item, h5py.Group):
        for name in random.permutation(list(item.attrs))[:1]:
            item.attrs[name] = str(random.choice(WORDS))
        return path
    values, way = item[()], random.integers(8)
    if way > 3:
        item[...] = with_other_cell(values, random)
        return path
    del file[path]
    if way > 0:
        file[path] = [values[:-1], np.concatenate([values, values]), np.arange(len(values))][
            way - 1
        ]
    return path


def use(program):
    for line in ["predict m.h5 t.csv --interval 0.9", "predict m.h5 t.csv", "score m.h5 t.csv"]:
        done = subprocess.run(program.command(line), cwd=program.folder, capture_output=True)
        assert done.returncode in (0, 2), (line, done.returncode, done.stderr[-2000:])
    with contextlib.suppress(mlpsweep.ResultsError, mlpsweep.InputError):
        mlpsweep.load_model(program.folder / "m.h5").export(program.folder / "net.c")


def main(program, seconds):
    models, end = make_models(program), time.monotonic() + seconds
    for seed in count():
        random = np.random.default_rng(seed)
        shutil.copy(program.folder / random.choice(models), program.folder / "m.h5")
        with h5py.File(program.folder / "m.h5", "r+") as file:
            path = damage(file, random)
        try:
            use(program)
        except Exception as error:
            raise AssertionError(f"seed {seed}, which damages {path}") from error
        if time.monotonic() > end:
            return print(f"{seed + 1} damaged files were used or refused.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        main(Program(folder), float(sys.argv[1]) if len(sys.argv) > 1 else 120)
