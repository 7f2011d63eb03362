"""How often `tune`'s 95% interval covers the truth, and it sees through shuffled labels."""

import argparse
import tempfile

import numpy as np
from support.known_truth import PROBLEMS, coverage_trial, shuffled_trial
from support.program import Program


def report(name, answers, truths, note=""):
    low, error, high = (
        np.array([a[f"error{end}"] for a in answers]) for end in ("_low", "", "_high")
    )
    covered = np.mean((low <= truths) & (truths <= high))
    means = f"{np.mean(truths):.3g} | {error.mean():.3g} | {np.median(high - low):.2g}"
    print(f"| {name} | {means} | {covered:.1%}{note} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--effort", default="normal")
    options = parser.parse_args()
    print("| problem | true error | estimate | interval's width | covered |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        program, seeds = Program(folder), range(options.trials)
        flags = f"--effort {options.effort}"
        for problem in PROBLEMS:
            trials = [coverage_trial(program, problem, seed, flags) for seed in seeds]
            report(
                f"{problem}, {PROBLEMS[problem][1]} rows".replace(", small", ""),
                [answer for answer, _ in trials],
                np.array([t for _, t in trials]),
            )
        answers = [shuffled_trial(program, 300, seed, flags) for seed in seeds]
        honest = np.mean([not answer["learnt"] for answer in answers])
        report("shuffled labels", answers, 0.5, f"; says that nothing was learnt in {honest:.1%}")


if __name__ == "__main__":
    main()
