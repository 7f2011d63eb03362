"""Jobs that are watched, signalled and killed while they run.

Nothing here depends on the machine's speed: the jobs cannot end by themselves, and the tests wait
for what they need.
"""

import contextlib
import csv
import os
import signal
import time
from pathlib import Path

import pandas as pd

# Units of a few milliseconds, which run in the order of their seeds.
STEADY = "run --data random:30x3 --hidden 8,16 --tolerance 0 --epochs 1000"
ENDLESS = f"{STEADY} --seeds 200000"

# At the first rate units converge at once, and at the second never. Give it four workers.
QUICK = "run --data random:100x2 --hidden 8 --seeds 2 --epochs 2000000000 --rate 2"
STUCK = f"{QUICK},1e-20"


def wait_for(condition, seconds=120, step=0.02):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(step)
    return value


@contextlib.contextmanager
def running(program, line, ranks=0):
    """A job that does not outlive the block."""
    with program.start(line, ranks) as job:
        try:
            yield job
        finally:
            if job.poll() is None:
                kill(job, job.pid)


def rank_ids(launcher):
    """The process ids of the ranks that mpirun has started, by rank."""
    found = {}
    for children in Path(f"/proc/{launcher.pid}/task").glob("*/children"):
        for child in children.read_text().split():
            for entry in Path(f"/proc/{child}/environ").read_bytes().split(b"\0"):
                if entry.startswith(b"OMPI_COMM_WORLD_RANK="):
                    found[int(entry.split(b"=")[1])] = int(child)
    return found


def kill(job, victim):
    """Sends KILL to one process of a job, and waits until the others have gone too."""
    ranks = rank_ids(job).values()
    os.kill(victim, signal.SIGKILL)
    job.wait(120)
    wait_for(lambda: not any(map(is_alive, ranks)))


def is_alive(process):
    with contextlib.suppress(OSError):
        return "zombie" not in Path(f"/proc/{process}/status").read_text()
    return False


def saved_units(program, name):
    """How many units `summary` finds, in the file and in its parts."""
    if not (program.folder / name).exists():
        return 0
    lines = program(f"summary {name} --csv").stdout.splitlines()
    return sum(int(row["runs"]) for row in csv.DictReader(lines))


def parts(program, name):
    return sorted((program.folder / f"{name}.parts").glob("*.part"))


def assert_same_outcomes(program, name, other):
    for ours, theirs in zip(program.outcomes(name), program.outcomes(other), strict=True):
        assert len(ours) > 0
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def assert_finishes_as_if_undisturbed(program, name):
    """Completes the seeds of ENDLESS that a file has begun, and compares with a single launch."""
    program(f"{STEADY} --seeds 1 -o {name}")
    seeds = program.table(name, "runs").seed.max() + 2
    program(f"{STEADY} --seeds {seeds} -o {name}")
    program(f"{STEADY} --seeds {seeds} -o undisturbed-{name}")
    assert_same_outcomes(program, name, f"undisturbed-{name}")
    assert [path.name for path in program.folder.glob(f"{name}*")] == [name]
