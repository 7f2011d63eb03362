"""Wall time and peak memory of whole commands, on small and large inputs."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench.work import write_classes
from support.program import BUILD, ENVIRONMENT, ROOT

SCALING = "--data random:1000x10 --hidden 80..640x2 --seeds 2500"


def measure(title, line, folder):
    words = line.replace("mlpsweep", str(BUILD / "mlpsweep"), 1).split()
    command = [sys.executable, "-c", line] if line.startswith("import") else words
    (Path(folder) / "new.h5").unlink(missing_ok=True)
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # GNU time, because a child of this process would start from its peak.
    peak = ["/usr/bin/time", "-f", "%M", "-o", "peak"]
    subprocess.run([*peak, *command], cwd=folder, env=ENVIRONMENT, check=True, **quiet)
    seconds = time.perf_counter() - start
    megabytes = int((Path(folder) / "peak").read_text()) / 1000
    print(f"| {title} | {seconds:.3g} s | {megabytes:.0f} MB |", flush=True)


def write_curved(path, rows, inputs):
    """A target that wider nets go on fitting better, so that the search widens."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, inputs))
    y = np.sin(x @ random.normal(size=(inputs, 20)) / 4).sum(axis=1) + random.normal(size=rows) / 5
    header = ",".join([*(f"x{i}" for i in range(inputs)), "y"])
    np.savetxt(path, np.column_stack([x, y]), "%.4f", ",", header=header, comments="")


def main(folder):
    write_classes(Path(folder) / "million.csv", 1_000_000, 50, 3)
    write_classes(Path(folder) / "small.csv", 500, 50, 3)
    write_classes(Path(folder) / "wide.csv", 100, 20_000, 2)
    write_curved(Path(folder) / "tall.csv", 100_000, 50)
    os.sync()
    wang, one = ROOT / "jobs/wang.ini", "--hidden 2 --seeds 1 --epochs 0"
    print("| command | time | memory |\n|---|---|---|")
    for title, line in {
        "`--version`": "mlpsweep --version",
        "`plan` of `wang.ini`": f"mlpsweep plan {wang}",
        "`run` of `wang.ini`, 8,400 fits": f"mlpsweep run {wang} -o wang.h5",
        "the same again, with nothing to do": f"mlpsweep run {wang} -o wang.h5",
        "`summary` of it": "mlpsweep summary wang.h5",
        "`merge` of it with itself": "mlpsweep merge wang.h5 wang.h5 -o new.h5",
        "one unit of 100000-1280-10": "mlpsweep run --data random:100000x10 --hidden 1280 "
        "--seeds 1 -o new.h5",
        "1,000,000 x 50: read, split, encode and score": f"mlpsweep run --data million.csv {one} "
        "-o new.h5",
        "`pandas.read_csv` of it": "import pandas; pandas.read_csv('million.csv')",
        "`tune` of 500 x 50": "mlpsweep tune small.csv -o small.h5",
        "`tune` of 100 x 20,000": "mlpsweep tune wide.csv -o new.h5",
        "`tune` of 100,000 x 50": "mlpsweep tune tall.csv --target y -o new.h5",
        "`predict` of 1,000,000 x 50": "mlpsweep predict small.h5 million.csv",
        "10,000 units, `mpirun -np 1`": f"mpirun -np 1 mlpsweep run {SCALING} -o new.h5",
        "the same, `mpirun -np 2`": f"mpirun -np 2 mlpsweep run {SCALING} -o new.h5",
        "the same, two threads and no launcher": f"mlpsweep run {SCALING} --threads 2 -o new.h5",
    }.items():
        measure(title, line, folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
