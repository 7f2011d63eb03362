"""Times `mlpsweep.load` and `mlpsweep-report` on a million runs.

Usage: PYTHONPATH=tests /usr/bin/python3 tests/bench/report.py [FOLDER to keep the files in]
"""

import os
import subprocess
import sys
import tempfile
import time

from support.program import IRIS, ROOT, Program

GRIDS = {
    "1,000 configs x 1,000 seeds": "--hidden 1..25 --rate 0.01..0.4+0.01 --seeds 1000",
    "200,000 configs x 5 seeds": "--hidden 1..25 --rate 0.01..0.8+0.01 --init-scale 0.02..2+0.02",
}
COMMANDS = {
    "import": ["-c", "from mlpsweep import load"],
    "import and load": ["-c", "import mlpsweep; assert len(mlpsweep.load('{}.h5')) == 10**6"],
    "report": ["-m", "mlpsweep", "{}.h5", "-o", "{}"],
}


def measure(arguments: list[str], folder: str) -> str:
    environment = os.environ | {"PYTHONPATH": str(ROOT / "analysis")}
    start = time.perf_counter()
    command = [sys.executable, *arguments]
    child = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert status == 0
    wall, cpu = time.perf_counter() - start, used.ru_utime + used.ru_stime
    return f"{wall:5.2f} s wall, {cpu:5.2f} s CPU, {used.ru_maxrss / 1024:4.0f} MiB"


def main(folder: str) -> None:
    for place, (name, grid) in enumerate(GRIDS.items()):
        Program(folder)(f"run --data {IRIS} {grid} --epochs 1 -o {place}.h5")
        print(name)
        for step, arguments in COMMANDS.items():
            print(f"  {step:16} {measure([each.format(place) for each in arguments], folder)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
