"""What the coordinator and the store cost.

    PYTHONPATH=tests python3 -m bench.units [CASE]...

The cases are million, ten-million, traces, share, shards, plan and huge. The last needs
12 GB of memory.
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from support.program import IRIS, ROOT, Program
from support.running import rank_ids


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float  # Of all ranks.
    coordinator_seconds: float  # CPU time of rank 0's main thread, which also runs the store.
    peak_bytes: int  # Of rank 0.


def measure(program: Program, line: str, ranks: int = 2, status: int = 0) -> Cost:
    began = time.monotonic()
    job = program.start(f"{line} -o out.h5", ranks, stdout=subprocess.DEVNULL)
    coordinator, nanoseconds, kilobytes = None if ranks else job.pid, 0, 0
    while (ended := os.wait4(job.pid, os.WNOHANG))[0] == 0:
        with contextlib.suppress(OSError, IndexError):
            coordinator = coordinator or rank_ids(job).get(0)
            nanoseconds = int(Path(f"/proc/{coordinator}/schedstat").read_text().split()[0])
            status_text = Path(f"/proc/{coordinator}/status").read_text()
            kilobytes = int(status_text.split("VmHWM:")[1].split()[0])
        time.sleep(0.01)
    job.returncode = os.waitstatus_to_exitcode(ended[1])
    assert job.returncode == status, job.communicate()[1]
    usage = ended[2]
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - began, cpu_seconds, nanoseconds / 1e9, kilobytes * 1024)


def file_megabytes(program: Program) -> float:
    return (program.folder / "out.h5").stat().st_size / 1e6


def tiny_job(program: Program) -> str:
    (program.folder / "xor.csv").write_text("a,b,y\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n")
    return "run --data xor.csv --split none --trainer sgd --hidden 2"


def tiny_units(program: Program, units: int) -> None:
    line = (
        f"{tiny_job(program)} --epochs 1 --trace none --rate 0.001..1+0.001 --seeds {units // 1000}"
    )
    cost = measure(program, line)
    with h5py.File(program.folder / "out.h5") as file:
        assert len(np.unique(file["runs/id"])) == units
    resume = measure(program, line)
    print(
        f"{units:,} units: {cost.seconds:.1f} s ({units / cost.seconds:,.0f} a second), "
        f"{cost.coordinator_seconds:.2f} s of the coordinator's CPU "
        f"({units / cost.coordinator_seconds:,.0f} a second), "
        f"{cost.peak_bytes / units:.0f} bytes of rank 0 each, {file_megabytes(program):.0f} MB; "
        f"resume {resume.seconds:.2f} s"
    )


def traces(program: Program) -> None:
    line = f"{tiny_job(program)} --epochs 100"
    for seeds in (20_000, 200_000):
        (program.folder / "out.h5").unlink(missing_ok=True)
        cost = measure(program, f"{line} --seeds {seeds}")
        print(
            f"{file_megabytes(program):.0f} MB of curves in {cost.seconds:.1f} s: "
            f"{cost.peak_bytes / 1e6:.0f} MB at the peak, "
            f"{cost.coordinator_seconds:.2f} s of the coordinator's CPU"
        )


def share(program: Program) -> None:
    """Alone, so that polling MPI is not counted. The last merge is."""
    for job in ("shibata", "wang"):
        (program.folder / "out.h5").unlink(missing_ok=True)
        line = f"run {ROOT}/jobs/{job}.ini --seeds 10000 --time-limit 40s"
        if job == "shibata":
            line += " --data random:1000x10"
        cost = measure(program, line, ranks=0, status=75)
        print(
            f"{job}: scheduling, parts and merges took {cost.coordinator_seconds:.2f} s, "
            f"{cost.coordinator_seconds / cost.cpu_seconds:.1%} of the CPU time, "
            f"for {file_megabytes(program):.0f} MB"
        )


def shards(program: Program) -> None:
    count = 1000
    for shard in range(1, count + 1):
        program(
            f"{tiny_job(program)} --epochs 20 --seeds 50000 --shard {shard}/{count} -o {shard}.h5"
        )
    for some in (count // 10, count):
        (program.folder / "out.h5").unlink(missing_ok=True)
        names = " ".join(f"{shard}.h5" for shard in range(1, some + 1))
        cost = measure(program, f"merge {names}", ranks=0)
        print(f"{some} shards: {cost.peak_bytes / 1e6:.0f} MB, {cost.cpu_seconds:.1f} s of CPU")


def plan(program: Program) -> None:
    """The sum of the three figures that `plan` gives for memory, beside a lone process's peak."""
    chance = np.random.default_rng(0)
    with h5py.File(program.folder / "large.h5", "w") as file:
        file["x"], file["y"] = chance.random((400_000, 60)), chance.integers(0, 3, 400_000)
    for job in (
        f"--data {IRIS}",
        "--data large.h5 --hidden 8 --epochs 1 --seeds 1 --threads 1",
        "--data large.h5 --hidden 8 --epochs 1 --seeds 8 --threads 8",
        f"--data {IRIS} --trainer lm --hidden 400 --decay 0.01 --epochs 2 --seeds 4 --threads 4",
        "--data random:2000x10 --reduce false --hidden 4000 --epochs 2 --seeds 4 --threads 4",
        f"{tiny_job(program)[4:]} --epochs 100 --seeds 20000",
        f"{tiny_job(program)[4:]} --epochs 1 --trace none --seeds 1000000",
    ):
        (program.folder / "out.h5").unlink(missing_ok=True)
        line = re.search("memory per rank.*", program(f"plan {job}").stdout)[0]
        sizes = re.findall(r"([\d.]+) ([kMG]?)B", line)
        planned = sum(float(size) * 1000 ** " kMG".index(unit or " ") for size, unit in sizes)
        peak = measure(program, f"run {job}", ranks=0).peak_bytes
        print(f"planned {planned / 1e6:.0f} MB, used {peak / 1e6:.0f} MB: {job}")


def huge(program: Program) -> None:
    """Each rank gets one unit, whose initial and final weights take over 2 GB together."""
    line = "run --data random:100000x2 --hidden 1400 --epochs 2 --trace full --seeds 2"
    cost = measure(program, line)
    with h5py.File(program.folder / "out.h5") as file:
        (identity,) = file["runs/id"][file["runs/rank"][()] == 1]
        program(f"replay out.h5 --id {identity} -o one.h5")
        with h5py.File(program.folder / "one.h5") as alone:
            size = 0
            for name in (f"details/{identity}/{when}/w0" for when in ("initial", "final")):
                assert np.array_equal(file[name], alone[name])
                size += file[name].nbytes
    print(f"{size / 1e9:.2f} GB came whole from rank 1; {cost.peak_bytes / 1e9:.1f} GB at the peak")


CASES = {
    "million": lambda program: tiny_units(program, 10**6),
    "ten-million": lambda program: tiny_units(program, 10**7),
    "traces": traces,
    "share": share,
    "shards": shards,
    "plan": plan,
    "huge": huge,
}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        with tempfile.TemporaryDirectory() as folder:
            CASES[case](Program(folder))
