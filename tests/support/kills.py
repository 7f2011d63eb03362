"""One kill -9 of a running job, for the tests and for tests/bench/kills.py."""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
from support.running import ENDLESS, kill, parts, rank_ids, running, saved_units, wait_for

VICTIMS = ["coordinator", "worker", "launcher"]
RANKS = 2


@dataclass
class Aftermath:
    lost_seconds: float  # For each worker: the time since training began, less the time saved.
    cut_a_write: bool


def saved_seconds(program, name):
    """Each saved unit's time, by id, read with h5py alone."""
    seconds = {}
    for path in [*program.folder.glob(name), *parts(program, name)]:
        with h5py.File(path) as file:
            seconds.update(zip(file["runs/id"][()], file["runs/seconds"][()], strict=True))
    return seconds


def is_merging(coordinator, name):
    """Whether the process is writing one file while it reads a part."""
    with contextlib.suppress(OSError):
        files = [os.readlink(link) for link in Path(f"/proc/{coordinator}/fd").iterdir()]
        return {Path(file).suffix for file in files if name in file} >= {".part", ".unfinished"}
    return False


def kill_once(program, name, victim, delay, in_merge=False):
    """Checks that the file opens after the kill, and has kept every unit that it had."""
    # A killed mpirun would leave its ranks' shared memory in /dev/shm.
    program.environment["OMPI_MCA_btl_vader_backing_directory"] = str(program.folder)
    before = saved_seconds(program, name)
    with running(program, f"{ENDLESS} -o {name}", RANKS) as job:
        assert any(" units of " in line for line in job.stderr)
        began = time.monotonic()
        ranks = rank_ids(job)
        time.sleep(delay)
        if in_merge:
            wait_for(lambda: is_merging(ranks[0], name), step=0.002)
        trained = time.monotonic() - began
        kill(job, {"coordinator": ranks[0], "worker": ranks[1], "launcher": job.pid}[victim])

    after = saved_seconds(program, name)
    assert after.items() >= before.items()
    assert saved_units(program, name) == len(after)
    gained = sum(after.values()) - sum(before.values())
    return Aftermath(trained - gained / RANKS, any(program.folder.glob(f"{name}*/*.unfinished")))
