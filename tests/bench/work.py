"""A piece of training work, and mlpsweep's time for it through the command line."""

import resource
import subprocess
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import h5py
import numpy as np
from support.program import BUILD


@dataclass(frozen=True)
class Work:
    inputs: int
    hidden: int
    outputs: int
    rows: int = 20
    trainer: str = "adam"
    batch: int = 32
    rate: float = 0.001
    layers: int = 1
    activation: str = "relu"
    output: str = "softmax"
    precision: str = "float32"
    init_scale: float = 1
    random: bool = False  # Shibata and Ikeda's task.
    simd: str = ""

    @property
    def sizes(self):
        return [self.inputs, *[self.hidden] * self.layers, self.outputs]

    @property
    def flops(self):
        """In an epoch's products: forward, gradient, and deltas for all but the first layer."""
        sizes = [self.rows, *self.sizes[1:]] if self.random else self.sizes
        weights = [a * b for a, b in pairwise(sizes)]
        backprop = 2 * self.rows * (3 * sum(weights) - weights[0])
        # With one hidden layer: the factors' Gram matrix, and a Cholesky factorisation.
        normal_equations = self.rows * (weights[0] + self.hidden) ** 2 + sum(weights) ** 3 / 3
        return backprop + (normal_equations if self.trainer == "lm" else 0)

    def __str__(self):
        notes = [
            f"{self.trainer} {self.precision} batch {self.batch}",
            "" if self.random else f"{self.rows:,} rows",
            self.activation if self.activation != "relu" and not self.random else "",
            "saturated" if self.init_scale > 1 else "",
            self.simd,
        ]
        return f"{'-'.join(map(str, self.sizes))}, {', '.join(filter(None, notes))}"

    def flags(self, folder):
        data = f"random:{self.inputs}x{self.outputs}" if self.random else self.table(folder)
        named = ["hidden", "layers", "trainer", "batch", "rate", "activation", "output"]
        named += ["precision", "init_scale", "simd"]
        return [
            *f"--data {data} --split none --shuffle false --tolerance 0 --threads 1".split(),
            *(f"--{n.replace('_', '-')}={getattr(self, n)}" for n in named if getattr(self, n)),
        ]

    def table(self, folder):
        path = Path(folder) / f"{self.rows}-{self.inputs}-{self.outputs}.csv"
        if not path.exists():
            write_classes(path, self.rows, self.inputs, self.outputs)
        return path


def write_classes(path, rows, inputs, classes):
    """Overlapping Gaussian classes."""
    random = np.random.default_rng(0)
    labels = random.permutation(np.arange(rows) % classes)
    centres = random.normal(size=(classes, inputs)) * 2 / np.sqrt(inputs)
    table = np.column_stack([centres[labels] + random.normal(size=(rows, inputs)), labels])
    header = ",".join([*(f"x{i}" for i in range(inputs)), "label"])
    np.savetxt(path, table, "%.4f," * inputs + "c%d", header=header, comments="")


def run(folder, *flags):
    """Runs a fresh sweep. Returns its CPU seconds, and its results file."""
    path = Path(folder) / "bench.h5"
    path.unlink(missing_ok=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [BUILD / "mlpsweep", "run", *map(str, flags), "-o", path]
    subprocess.run(command, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, path


def starts(folder, *flags):
    """Each unit's rows and initial weights, so that a peer can do the very same work."""
    _, path = run(folder, *flags, "--trace", "full")
    with h5py.File(path) as file:
        units = [file[f"details/{unit}"] for unit in file["runs/id"]]
        return [
            {name: unit[name][()] for name in ("x", "t", "role")}
            | {name: array[()] for name, array in unit["initial"].items()}
            for unit in units
        ]


def final_loss(folder, work, epochs):
    _, path = run(folder, *work.flags(folder), "--seeds", 1, "--epochs", epochs)
    with h5py.File(path) as file:
        return file["runs/train_loss"][0]


def time_ours(folder, work, seconds=0.4):
    """Seconds for an epoch, with default traces, and for a unit's set-up."""
    flags = work.flags(folder)
    # The first paper's runs take a few hundred epochs, as do most on tables.
    epochs = int(np.clip(seconds * 5e10 / work.flops, 3, 500))
    seeds = 1 if work.inputs > 1000 else int(np.clip(seconds * 2e10 / work.flops / epochs, 1, 200))
    # A long set-up must not drown the epochs.
    epochs = int(seconds * 1e11 / work.flops) if work.inputs > 1000 else epochs

    def least(count):
        return min(run(folder, *flags, "--seeds", seeds, "--epochs", count)[0] for _ in range(5))

    idle = least(0)
    with h5py.File(Path(folder) / "bench.h5") as file:
        setup = file["runs/seconds"][()].mean()
    busy = least(epochs)
    with h5py.File(Path(folder) / "bench.h5") as file:
        return (busy - idle) / file["runs/epochs"][()].sum(), setup  # `lm` may stop early.
