"""Generated tables whose true error can be known, and trials of `tune`'s honesty on them."""

import io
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


PROBLEMS = {
    "easy classes": lambda random, rows: blobs(random, rows, 5),
    "overlapping classes": lambda random, rows: blobs(random, rows, 1.5),
    "noisy quadrants": quadrants,
    "noisy wave": wave,
    "log-normal target": skewed,
}


def write(path, x, y):
    pd.DataFrame(x).add_prefix("x").assign(y=y).to_csv(path, index=False, float_format="%.5f")


def tune(program, x, y):
    write(program.folder / "table.csv", x, y)
    (program.folder / "tuned.h5").unlink(missing_ok=True)
    return json.loads(program("tune table.csv --target y -o tuned.h5 --json").stdout)


def coverage_trial(program, problem, rows, seed):
    """The answer, and the stored net's error on 20,000 fresh rows."""
    fresh = program.folder / f"{problem}.csv"
    x, truth = PROBLEMS[problem](np.random.default_rng([1]), 20_000)
    if not fresh.exists():
        write(fresh, x, truth)
    answer = tune(program, *PROBLEMS[problem](np.random.default_rng([2, seed]), rows))
    guess = pd.read_csv(io.StringIO(program(f"predict tuned.h5 '{fresh}'").stdout))["prediction"]
    if answer["task"] == "classify":
        return answer, np.mean(guess != truth)
    return answer, np.sqrt(np.mean((guess - truth) ** 2))


def shuffled_trial(program, rows, seed):
    """Two classes of equal size that have nothing to do with the inputs: chance is 0.5."""
    random = np.random.default_rng([3, seed])
    return tune(
        program, random.normal(size=(rows, 8)), random.permutation(["a", "b"] * (rows // 2))
    )
