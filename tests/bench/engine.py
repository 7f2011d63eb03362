"""The cost of narrow nets, of adamw's extras, of large tables and of many labels.

It needs no peers. With `--against PROGRAM`, another build runs the narrow nets too.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from bench.work import Work, write_classes
from support.program import BUILD

PROGRAM = BUILD / "mlpsweep"


def measure(folder, flags, program=PROGRAM):
    """Of a fresh sweep: the least time that a unit took, and the peak memory in MB."""
    path = Path(folder) / "bench.h5"
    path.unlink(missing_ok=True)
    command = [program, "run", *flags.split(), "-o", path]
    # The peak that wait4() reports would start from this process's own.
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            status = Path(f"/proc/{child.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.02)
    if child.returncode != 0:
        raise SystemExit(f"this failed: {' '.join(map(str, command))}")
    with h5py.File(path) as file:
        return file["runs/seconds"][()].min(), peak * 1024 / 1e6


def least_seconds(folder, contestants, rounds=3):
    """Each contestant is flags and a program. They take turns, and run many short units."""
    shared = "--threads 1 --seeds 50 --patience 0 --trace none"
    times = [
        [measure(folder, f"{flags} {shared}", program)[0] for flags, program in contestants]
        for _ in range(rounds)
    ]
    return np.min(times, axis=0)


def narrow_nets(folder, other):
    print(
        "\n| adam in float32, batch 32 | GFLOP/s | times the other build's speed |\n|---|---|---|"
    )
    for shape in [
        (4, 8, 3),
        (10, 4, 2),
        (30, 1, 5),
        (30, 2, 5),
        (30, 4, 5),
        (30, 7, 5),
        (99, 8, 2),
    ]:
        work, epochs = Work(*shape, rows=512), 100
        flags = " ".join(work.flags(folder)).replace("--threads 1", f"--epochs {epochs}")
        ours, *theirs = least_seconds(folder, [(flags, p) for p in (PROGRAM, other) if p])
        ratio = f"{theirs[0] / ours:.2f}" if theirs else ""
        name = "-".join(map(str, shape))
        print(f"| {name} | {work.flops * epochs / ours / 1e9:.0f} | {ratio} |")


def extras(folder):
    """With 32 inputs and 8 classes, 64-64 and 80-48 take the same products to within 1%."""
    path = Path(folder) / "extras.csv"
    write_classes(path, 512, 32, 8)
    adamw = "--trainer adamw --decay 0.02 --schedule cosine"
    recipe = f"{adamw} --embedding periodic --gate 0.02"
    print("\n| float32, batch 32 | time over adam's |\n|---|---|")
    for plain, others in {
        "64-64": ["80-48", f"64-64 {adamw}", "64-64 --dropout 0.1", f"64-64 {recipe}"],
        "16": [f"16 {adamw}"],
        "4": [f"4 {adamw}"],
    }.items():
        flags = f"--data {path} --split none --precision float32 --epochs 8 --hidden"
        base, *times = least_seconds(folder, [(f"{flags} {n}", PROGRAM) for n in [plain, *others]])
        for name, seconds in zip(others, times, strict=True):
            print(f"| {name}, against {plain} | {seconds / base:.2f} |")


def large_table(folder):
    path, random = Path(folder) / "large.h5", np.random.default_rng(0)
    with h5py.File(path, "w") as file:
        file["x"], file["y"] = random.random((478_000, 50), "f4"), random.integers(0, 3, 478_000)
    print("\n| a table of 195 MB | peak memory |\n|---|---|")
    for workers in (1, 8):
        flags = f"--data {path} --hidden 8 --epochs 2 --seeds 1 --splits 8 --threads {workers}"
        print(f"| {workers} workers | {measure(folder, flags)[1]:.0f} MB |")


def many_labels(folder):
    path, random = Path(folder) / "labels.csv", np.random.default_rng(0)
    print("\n| labels in 30,000 rows | look-up-labels | epoch | peak memory |\n|---|---|---|---|")
    for labels in (150, 600, 6000):
        shop = random.permutation(30_000) % labels
        frame = pd.DataFrame(random.normal(size=(30_000, 5)).round(3)).add_prefix("x")
        y = frame.x0 + random.normal(size=labels)[shop] + random.normal(size=30_000)
        frame.assign(shop=[f"s{n}" for n in shop], y=y).to_csv(path, index=False)
        flags = f"--data {path} --categorical shop --group none --hidden 16 --patience 0 --seeds 3"
        for look_up, epochs in [("false", 2), ("true", 20)]:
            more = f"--look-up-labels {look_up} --epochs {epochs} --threads 1"
            seconds, memory = measure(folder, f"{flags} {more}")
            print(f"| {labels} | {look_up} | {seconds / epochs:.4f} s | {memory:.0f} MB |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", help="another build of mlpsweep")
    other = parser.parse_args().against
    with tempfile.TemporaryDirectory() as folder:
        narrow_nets(folder, other)
        extras(folder)
        large_table(folder)
        many_labels(folder)


if __name__ == "__main__":
    main()
