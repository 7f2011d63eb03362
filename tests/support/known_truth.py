"""Generated tables whose true error can be known, and trials of `tune`'s honesty on them."""

import json

import numpy as np
import pandas as pd


def blobs(random, rows, gap):
    labels = random.integers(2, size=rows)
    x = random.normal(size=(rows, 5))
    x[:, 0] += gap * labels
    return x, np.array(["a", "b"])[labels]


def quadrants(random, rows):
    x = random.uniform(-1, 1, size=(rows, 4))
    labels = (x[:, 0] * x[:, 1] > 0) ^ (random.random(rows) < 0.1)
    return x, np.where(labels, "same", "opposite")


def wave(random, rows):
    x = random.uniform(-2, 2, size=(rows, 3))
    return x, np.sin(2 * x[:, 0]) + x[:, 1] ** 2 / 2 + 0.5 * random.normal(size=rows)


def skewed(random, rows):
    x = random.normal(size=(rows, 3))
    return x, np.exp(x[:, 0] / 2 + random.normal(size=rows) / 2)


def simulator(random, rows):
    x = random.uniform(-1, 1, size=(rows, 3))
    return x, np.exp(x[:, 0]) * np.sin(2 * x[:, 1]) + x[:, 2] ** 2 + 0.001 * random.normal(
        size=rows
    )


def bowl(random, rows):
    """Nearly all of the error is in rare rows beyond the table's range."""
    x = random.normal(size=(rows, 2))
    return x, x[:, 0] ** 2 + x[:, 0] * x[:, 1] + 0.01 * random.normal(size=rows)


# Each with the number of rows that it is tuned on.
PROBLEMS = {
    "easy classes": (lambda random, rows: blobs(random, rows, 5), 300),
    "overlapping classes": (lambda random, rows: blobs(random, rows, 1.5), 300),
    "overlapping classes, small": (lambda random, rows: blobs(random, rows, 1.5), 50),
    "noisy quadrants": (quadrants, 300),
    "noisy wave": (wave, 300),
    "noisy wave, small": (wave, 50),
    "log-normal target": (skewed, 300),
    "log-normal target, small": (skewed, 60),
    "nearly noiseless": (simulator, 100),
    "nearly noiseless, with tails": (bowl, 100),
}


def write(path, x, y):
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(path, index=False, float_format="%.5f")


def tune(program, x, y, flags=""):
    write(program.folder / "table.csv", x, y)
    (program.folder / "tuned.h5").unlink(missing_ok=True)
    return json.loads(program(f"tune table.csv --target y -o tuned.h5 --json {flags}").stdout)


def coverage_trial(program, problem, seed, flags=""):
    """The answer, and the stored model's error on 10,000 fresh rows."""
    make, rows = PROBLEMS[problem]
    fresh = program.folder / f"{problem}.csv"
    if not fresh.exists():
        write(fresh, *make(np.random.default_rng([1]), 10_000))
    answer = tune(program, *make(np.random.default_rng([2, seed]), rows), flags)
    return answer, json.loads(program(f"score tuned.h5 '{fresh}' --json").stdout)["error"]


def shuffled_trial(program, rows, seed, flags=""):
    """Two classes of equal size that have nothing to do with the inputs: chance is 0.5."""
    random = np.random.default_rng([3, seed])
    labels = random.permutation(["a", "b"] * (rows // 2))
    return tune(program, random.normal(size=(rows, 8)), labels, flags)
