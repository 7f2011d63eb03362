"""Settings that clusters commonly have: other MPI components, BLAS builds, bindings and limits."""

import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.program import DATA, IRIS
from support.running import ENDLESS, assert_same_outcomes, rank_ids, running, saved_units, wait_for

JOB = f"run --data {IRIS} --hidden 2,4 --epochs 20"
# Its normal equations are large enough to go to OpenBLAS.
LARGE = f"run --data {DATA}/breast_cancer.csv --trainer lm --hidden 24 --decay 0.01 --epochs 3"


@pytest.mark.parametrize("component", ["^sm", "rdma"])
def test_a_table_reaches_the_ranks_of_an_mpi_without_shared_windows(mlpsweep, component):
    mlpsweep(f"{JOB} -o alone.h5")
    mlpsweep.environment |= {"OMPI_MCA_osc": component}
    mlpsweep(f"{JOB} -o out.h5", ranks=2)
    assert_same_outcomes(mlpsweep, "out.h5", "alone.h5")


def test_ranks_on_a_node_map_one_copy_of_a_table_outside_dev_shm(mlpsweep):
    values = np.random.default_rng(0).random((20000, 50))
    with h5py.File(mlpsweep.folder / "table.h5", "w") as file:
        file["x"], file["y"] = values[:, 1:], values[:, 0]
    with running(mlpsweep, "run --data table.h5 --hidden 1 --seeds 9999 -o out.h5", ranks=3) as job:
        wait_for((mlpsweep.folder / "out.h5").exists)
        maps = [Path(f"/proc/{rank}/maps").read_text() for rank in rank_ids(job).values()]
    shared = [re.search(r"(\w+)-(\w+) r.-s \w+ \S+ (\d+) +/memfd:mlpsweep", text) for text in maps]
    assert len({found[3] for found in shared}) == 1
    assert all(int(found[2], 16) - int(found[1], 16) >= values.nbytes for found in shared)


def test_ranks_that_cannot_share_memory_each_get_a_copy(mlpsweep):
    def limit():  # It holds for the shared file too, and is above the results' size.
        resource.setrlimit(resource.RLIMIT_FSIZE, (6 << 20, 6 << 20))

    with h5py.File(mlpsweep.folder / "table.h5", "w") as file:
        file["x"], file["y"] = np.random.default_rng(0).random((40000, 50)), np.arange(40000) % 2
    job = "run --data table.h5 --hidden 1 --epochs 1 --seeds 3"
    mlpsweep(f"{job} -o alone.h5")
    # Without these, Open MPI's own files pass the limit.
    mlpsweep.environment |= {"PMIX_MCA_gds": "hash", "OMPI_MCA_btl_sm_segment_size": str(4 << 20)}
    mlpsweep(f"{job} -o out.h5", ranks=3, preexec_fn=limit)
    assert_same_outcomes(mlpsweep, "out.h5", "alone.h5")
    assert set(mlpsweep.table("out.h5", "runs")["rank"]) == {0, 1, 2}


def test_threads_are_not_left_on_the_one_core_that_mpirun_binds_a_rank_to(mlpsweep):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("this machine has one core")
    with running(mlpsweep, f"{ENDLESS} --threads {len(cores)} -o out.h5", ranks=1) as job:
        wait_for(lambda: saved_units(mlpsweep, "out.h5"))
        threads = Path(f"/proc/{rank_ids(job)[0]}/task").iterdir()
        spread = [os.sched_getaffinity(int(thread.name)) == cores for thread in threads]
    assert sum(spread) > len(cores)


def test_an_openmp_openblas_gives_the_same_bits_however_many_threads_it_is_offered(mlpsweep):
    found = sorted(Path("/usr/lib").glob("*/openblas-openmp"))
    if not found:
        pytest.skip("libopenblas0-openmp is not installed")
    for threads in ("1", "4"):
        mlpsweep.environment |= {"LD_LIBRARY_PATH": str(found[0]), "OMP_NUM_THREADS": threads}
        mlpsweep(f"{LARGE} --seeds 2 --threads 2 -o {threads}.h5")
    assert_same_outcomes(mlpsweep, "1.h5", "4.h5")


@pytest.mark.parametrize("megabytes", [250, 500, 820])
def test_under_an_address_limit_a_job_runs_or_is_refused(mlpsweep, megabytes):
    def run(flags):
        command = ["prlimit", f"--as={megabytes}000000", *mlpsweep.command(f"{LARGE} {flags}")]
        options = {"cwd": mlpsweep.folder, "capture_output": True, "text": True, "timeout": 60}
        return subprocess.run(command, **options)

    if "OpenBLAS error" in run("--help").stderr:
        pytest.skip("this OpenBLAS cannot even be loaded under the limit")
    refused = run("--threads 8 -o many.h5")
    assert (refused.returncode, "ulimit leaves" in refused.stderr) == (2, True)
    assert run("-o out.h5").returncode in ({0} if megabytes >= 500 else {0, 2})


def test_a_shell_from_srun_is_not_taken_for_a_launch(mlpsweep):
    mlpsweep.environment |= {"PMI_SIZE": "4", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1"}
    mlpsweep(f"{JOB} -o out.h5")
    assert mlpsweep.table("out.h5", "launches").workers.item() == len(os.sched_getaffinity(0))


@pytest.mark.parametrize("log", ["unread", "closed"])
def test_a_log_that_cannot_be_written_does_not_stop_or_spoil_a_sweep(mlpsweep, log):
    reading, writing = os.pipe()
    os.close(reading)
    close = (lambda: os.close(2)) if log == "closed" else None
    with mlpsweep.start(f"{JOB} -o out.h5", stderr=writing, preexec_fn=close) as job:
        os.close(writing)
        assert job.wait(60) == 0
    assert saved_units(mlpsweep, "out.h5") == 10


def test_control_characters_in_a_path_do_not_reach_the_terminal(mlpsweep):
    name = "a\x1b[2J\x9bb.csv"
    shutil.copy(IRIS, mlpsweep.folder / name)
    for line, status in [
        (f"run --data '{name}' --seeds 1 --epochs 1 -o out.h5", 0),
        (f"plan --data '{name}' --seeds 1 --epochs 1", 0),
        ("summary out.h5", 0),
        (f"summary '{name}'", 2),
    ]:
        done = mlpsweep(line, status=status)
        assert "b.csv" in done.stdout + done.stderr
        assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)
