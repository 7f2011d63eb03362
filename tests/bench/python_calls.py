"""What calling from Python costs: beyond training, for one row, and for a million rows."""

import subprocess
import tempfile
import time
import tracemalloc

import mlpsweep
import numpy as np
import pandas as pd
from support.program import IRIS, Program

COLUMNS = 10


def median_seconds(call, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        excused = call()
        times.append(time.perf_counter() - start - (excused if isinstance(excused, float) else 0))
    return np.median(times)


def main():
    iris, one_net = pd.read_csv(IRIS), {"hidden": 4, "epochs": 1, "seeds": 1}
    beyond = median_seconds(lambda: mlpsweep.run(iris, **one_net)["seconds"].iloc[0], 100)
    print(f"run, beyond its training: {1e3 * beyond:.2f} ms")

    random = np.random.default_rng(0)
    x = random.normal(size=(10**6, COLUMNS)).round(4)
    frame = pd.DataFrame(x, columns=[f"x{place}" for place in range(COLUMNS)])
    y = np.sin(2 * x[:2000, 0]) + x[:2000, 1] * x[:2000, 2] + random.normal(0, 0.3, 2000)
    model = mlpsweep.tune(frame[:2000], y, progress=False)
    row = x[:1]
    one = median_seconds(lambda: model.predict(row), 2000)
    print(f"one row, through {model.answer['members']} nets: {1e6 * one:.0f} microseconds")

    with tempfile.TemporaryDirectory() as folder:
        model.save(f"{folder}/m.h5")
        frame.to_csv(f"{folder}/new.csv", index=False)
        command = Program(folder).command("predict m.h5 new.csv")
        outside = median_seconds(
            lambda: subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True), 1
        )
    inside = median_seconds(lambda: model.predict(frame), 1)
    print(f"a million rows: {inside:.2f} s from a DataFrame, {outside:.2f} s through predict")

    tracemalloc.start()
    model.predict(x[:100_000])
    share = tracemalloc.get_traced_memory()[1] / x[:100_000].nbytes
    print(f"Python allocates {share:.2f} times an array's size, its predictions included")


if __name__ == "__main__":
    main()
