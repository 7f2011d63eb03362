"""Prints the tables of docs/performance.md: mlpsweep beside its peers. Run it with run.sh."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import h5py
import numpy as np
from bench import peers
from bench.work import Work, final_loss, run, starts, time_ours
from support.program import DATA, ROOT

ALL_CORES = os.sched_getaffinity(0)
NAMES = {
    peers.textbook: "OpenBLAS loop", peers.fann: "FANN", peers.jax_peer: "JAX",
    peers.torch_peer: "PyTorch", peers.sklearn_peer: "scikit-learn",
}  # fmt: skip
PER_PATTERN = {"trainer": "sgd", "batch": 1, "activation": "logistic", "output": "logistic"}
LIBRARIES = [peers.jax_peer, peers.torch_peer, peers.sklearn_peer]


def paper(inputs, hidden, outputs):
    options = {"rate": 8 / hidden, "precision": "float64", "random": True}
    return Work(inputs, hidden, outputs, **options, **PER_PATTERN)


HEADLINE = [
    (paper(1000, 80, 10), [peers.textbook, peers.jax_peer, peers.fann]),
    (paper(10000, 160, 10), [peers.textbook]),
    (paper(100000, 640, 10), [peers.textbook]),
    (paper(1000, 1280, 1000), [peers.textbook]),
    (Work(4, 8, 3, 128), LIBRARIES),
    (Work(30, 32, 2, 544), LIBRARIES),
    (Work(64, 16, 10, 1792), LIBRARIES),
    (Work(64, 128, 10, 1792), LIBRARIES),
    (Work(64, 512, 10, 1792, batch=128), LIBRARIES),
    (Work(30, 32, 2, 20000, rate=0.05, **PER_PATTERN), [peers.fann, peers.jax_peer]),
]

BASE = Work(30, 64, 5, 2048)
FULL_BATCH = replace(BASE, batch=2048, activation="tanh", output="linear", precision="float64")
WIDE = [
    *(replace(BASE, hidden=width) for width in (1, 7, 17, 33, 63, 64, 65, 100, 257, 1000)),
    *(replace(BASE, batch=batch) for batch in (1, 2, 4, 8, 16, 256, 2048)),
    *(replace(BASE, layers=3, hidden=width) for width in (16, 100, 256)),
    replace(BASE, layers=3, hidden=256, batch=256),
    *(replace(BASE, activation=name) for name in ("tanh", "logistic", "symmetric")),
    *(replace(BASE, trainer="sgd", batch=batch) for batch in (1, 32)),
    *(replace(FULL_BATCH, trainer="gdx", hidden=width) for width in (8, 64)),
    *(replace(FULL_BATCH, trainer="lm", hidden=width) for width in (4, 16)),
    *(replace(BASE, precision="float64", activation=name) for name in ("relu", "tanh")),
    replace(BASE, activation="logistic", init_scale=100),
    replace(BASE, rows=96),
    replace(BASE, rows=2**20),
    replace(BASE, inputs=784, hidden=256, outputs=10, batch=128),
    replace(BASE, outputs=200),
]


@cache
def gemm_peak(precision):
    a = np.ones((1500, 1500), precision)
    return 2 * len(a) ** 3 / peers.least_seconds(lambda: a @ a)


def share_of_limit(work, seconds):
    """Of large products' speed; or, for a layer beyond the core's cache, of one pass over it."""
    weights = np.ones(work.hidden * work.outputs)
    if work.batch > 1 or weights.nbytes < 2**21:
        return f"{work.flops / seconds / gemm_peak(work.precision):.0%} of GEMM"
    one_pass = peers.least_seconds(lambda: np.multiply(weights, 1.0, out=weights), 50)
    return f"{one_pass * work.rows / seconds:.0%} of bandwidth"


def duration(seconds):
    unit, factor = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{seconds * factor:.3g}'):g} {unit}"


def ratio(value):
    return f"**{value:,.0f}x**" if value >= 20 else f"**{value:.1f}x**"


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def in_turns(rounds, *contestants):
    """Each one's least result. They take turns, so that a slow spell of the host hits all alike."""
    results = [[contestant() for contestant in contestants] for _ in range(rounds)]
    return [min(own) for own in zip(*results, strict=True)]


def compare_epochs(folder, table, rounds):
    header("work", "epoch", "set-up", "share", "peer", "its epoch", "ratio", "loss: ours, its")
    for work, rivals in table:
        seeds = 1 if work.random or work.flops > 2e9 else 4 if work.flops > 2e8 else 16
        given = starts(folder, *work.flags(folder), "--seeds", seeds, "--epochs", 0)
        steps, weights = work.rows // work.batch, work.inputs * work.hidden
        epochs = int(max(1, min(500 / steps, 1e9 / work.flops, 1e9 / weights / steps)))
        loss = final_loss(folder, work, epochs)
        (ours, setup), *results = in_turns(
            rounds,
            partial(time_ours, folder, work),
            *(partial(rival, work, given, epochs) for rival in rivals),
        )
        own = [work, duration(ours), duration(setup), share_of_limit(work, ours)]
        for rival, (theirs, their_loss) in zip(rivals, results, strict=True):
            losses = f"{loss:.4g}, {their_loss:.4g}"
            row(*own, NAMES[rival], duration(theirs), ratio(theirs / ours), losses)
            own = [""] * len(own)


def compare_lm(folder, rounds):
    flags = [ROOT / "jobs/wang.ini", "--trainer", "lm", "--threads", 1]
    given = starts(folder, *flags, "--seeds", 5)
    with h5py.File(Path(folder) / "bench.h5") as file:
        loss = file["runs/validation_loss"][()].mean()
    losses = []
    ours, theirs = in_turns(
        rounds,
        lambda: min(run(folder, *flags)[0] for _ in range(5)) / 4200,
        lambda: peers.least_seconds(lambda: losses.extend(map(peers.numpy_lm, given))) / len(given),
    )
    times = [duration(ours), "NumPy with LAPACK", duration(theirs), ratio(theirs / ours)]
    row("one `lm` fit on Iris, widths 2 to 15", *times, f"{loss:.4g}, {np.mean(losses):.4g}")


def clocked(action):
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def compare_search(folder, rounds, epochs=100):
    os.sched_setaffinity(0, ALL_CORES)
    table = DATA / "breast_cancer.csv"
    flags = f"--split cv5 --seeds 1 --rate 0.001,0.003,0.01,0.03,0.1 --patience 0 --epochs {epochs}"
    target = table.read_text().split("\n")[0].split(",")[-1]
    command = [sys.executable, Path(__file__).with_name("grid_search.py"), table, target, epochs]
    quietly = partial(subprocess.check_output, stderr=subprocess.DEVNULL)
    (ours, path), (theirs, error) = in_turns(
        rounds,
        partial(clocked, lambda: run(folder, "--data", table, *flags.split())[1]),
        partial(clocked, lambda: float(quietly(list(map(str, command))))),
    )
    with h5py.File(path) as file:
        errors = f"{file['summary/test_error_mean'][()].min():.3f}, {error:.3f}"
    times = [duration(ours), "scikit-learn with joblib", duration(theirs), ratio(theirs / ours)]
    row(f"175 fits of {epochs} epochs, {len(ALL_CORES)} cores", *times, errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wide", action="store_true", help="many shapes, against JAX")
    parser.add_argument("--avx2", action="store_true", help="hold mlpsweep and JAX to AVX2")
    parser.add_argument("--only", default="", help="the rows whose work has this text")
    parser.add_argument("--rounds", type=int, default=3, help="turns that each side takes")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(ALL_CORES)})
    table = [(work, [peers.jax_peer]) for work in WIDE] if options.wide else HEADLINE
    if options.avx2:
        os.environ["XLA_FLAGS"] = "--xla_cpu_max_isa=AVX2"
        table = [(replace(work, simd="avx2"), rivals[:1]) for work, rivals in table]
    peaks = (f"{gemm_peak(name) / 1e9:.0f} GFLOP/s in {name}" for name in ("float32", "float64"))
    print("GEMM on one core:", ", ".join(peaks))
    with tempfile.TemporaryDirectory() as folder:
        chosen = [entry for entry in table if options.only in str(entry[0])]
        compare_epochs(folder, chosen, options.rounds)
        if not (options.wide or options.avx2 or options.only):
            header("work", "ours", "peer", "its time", "ratio", "loss or error: ours, its")
            compare_lm(folder, options.rounds)
            compare_search(folder, options.rounds)


if __name__ == "__main__":
    main()
