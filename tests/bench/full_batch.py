"""Times `lbfgs` beside scikit-learn's, and `lm` on Iris beside NumPy. Run it with run.sh."""

import argparse
import os
import tempfile
import time
import warnings
from functools import partial

import h5py
import numpy as np
from bench.compare import compare_lm, duration, header, in_turns, ratio, row
from bench.work import Work, final_loss, run, starts
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

ITERATIONS = 30  # Few enough that neither side has converged.
NETS = [
    Work(*shape, trainer="lbfgs", batch=shape[-1], activation=activation, precision="float64")
    for *shape, activation in [
        (4, 8, 3, 128, "tanh"),
        (4, 8, 3, 128, "relu"),
        (13, 16, 3, 178, "relu"),
        (30, 16, 3, 544, "relu"),
        (64, 128, 10, 1792, "relu"),
        (64, 512, 10, 1792, "relu"),
        (784, 256, 10, 2048, "relu"),
    ]
]


def our_lbfgs(folder, work):
    """CPU seconds for an iteration, with default traces."""
    flags = [*work.flags(folder), "--seeds", int(np.clip(5e8 / work.flops, 1, 2000)), "--epochs"]
    idle, busy = (min(run(folder, *flags, n)[0] for _ in range(2)) for n in (0, ITERATIONS))
    with h5py.File(os.path.join(folder, "bench.h5")) as file:
        return (busy - idle) / file["runs/epochs"][()].sum()


def sklearn_lbfgs(work, start):
    """CPU seconds for an iteration from the same initial weights, and the loss at the end."""
    x, y = start["x"], start["t"].argmax(axis=1)
    peer = MLPClassifier(
        [work.hidden], work.activation, solver="lbfgs", alpha=0, tol=0, max_iter=1, warm_start=True
    )
    peer.fit(x, y)  # Only to give it arrays of the right shapes.
    peer.coefs_ = [np.ascontiguousarray(start[f"w{layer}"].T) for layer in (0, 1)]
    peer.intercepts_ = [start[f"b{layer}"].copy() for layer in (0, 1)]
    before = time.process_time()
    peer.set_params(max_iter=ITERATIONS).fit(x, y)
    return (time.process_time() - before) / peer.n_iter_, peer.loss_


def compare_lbfgs(folder, rounds):
    header("work", "iteration", "scikit-learn's", "ratio", "loss: ours, its")
    for work in NETS:
        (start,) = starts(folder, *work.flags(folder), "--seeds", 1, "--epochs", 0)
        ours, (theirs, their_loss) = in_turns(
            rounds,
            partial(our_lbfgs, folder, work),
            lambda work=work, start=start: min(sklearn_lbfgs(work, start) for _ in range(3)),
        )
        losses = f"{final_loss(folder, work, ITERATIONS):.3g}, {their_loss:.3g}"
        row(work, duration(ours), duration(theirs), ratio(theirs / ours), losses)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["lbfgs", "lm"])
    parser.add_argument("--rounds", type=int, default=1, help="turns that each side takes")
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    warnings.simplefilter("ignore", ConvergenceWarning)
    with tempfile.TemporaryDirectory() as folder:
        if options.only != "lm":
            compare_lbfgs(folder, options.rounds)
        if options.only != "lbfgs":
            header("work", "ours", "peer", "its time", "ratio", "loss: ours, its")
            compare_lm(folder, options.rounds)


if __name__ == "__main__":
    main()
