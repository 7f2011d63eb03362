"""Users who move and delete files during a run, and second jobs where locks do nothing."""

import contextlib
import shutil
import signal
import subprocess

import h5py
import pytest
from support.running import (
    ENDLESS,
    QUICK,
    STEADY,
    STUCK,
    kill,
    parts,
    running,
    saved_units,
    wait_for,
)

# The test lets it run for moments and holds it still in between, so it is seen with a part.
FINITE = f"{STEADY} --seeds 200 --trace none --threads 1 -o out.h5"


@contextlib.contextmanager
def held_with_a_part(mlpsweep):
    """A job that has saved units in its file and in a part, and has more to run."""
    mlpsweep(f"{STEADY} --seeds 2 --trace none -o out.h5")
    with running(mlpsweep, FINITE) as job:
        assert any(" units of " in line for line in job.stderr)

        def has_saved():
            job.send_signal(signal.SIGCONT)
            subprocess.run(["sleep", "0.02"])
            job.send_signal(signal.SIGSTOP)
            return parts(mlpsweep, "out.h5")

        wait_for(has_saved, step=0.3)
        yield job


def go_on(job):
    job.send_signal(signal.SIGCONT)
    return job.stderr.read(), job.wait(60)


@pytest.mark.parametrize(
    "meddle",
    [
        lambda folder: (folder / "out.h5").rename(folder / "peek.h5"),
        lambda folder: [part.unlink() for part in folder.glob("*.parts/*.part")],
        lambda folder: shutil.rmtree(folder / "out.h5.parts"),
    ],
    ids=["file moved", "parts deleted", "folder deleted"],
)
def test_a_job_whose_units_were_taken_away_does_not_claim_success(mlpsweep, meddle):
    with held_with_a_part(mlpsweep) as job:
        meddle(mlpsweep.folder)
        messages, status = go_on(job)
    missing = 400 - len(mlpsweep.table("out.h5", "runs"))
    assert status == 75
    assert f"The results file lacks {missing} unit" in messages
    assert f"Ran {missing} unit" in mlpsweep(FINITE).stderr


def test_a_file_that_took_the_output_s_place_is_left_alone(mlpsweep):
    mlpsweep(f"{QUICK} -o other.h5")
    content = (mlpsweep.folder / "other.h5").read_bytes()
    with held_with_a_part(mlpsweep) as job:
        (mlpsweep.folder / "other.h5").rename(mlpsweep.folder / "out.h5")
        messages, status = go_on(job)
    assert status == 1
    assert "was replaced by another results file" in messages
    assert (mlpsweep.folder / "out.h5").read_bytes() == content
    assert saved_units(mlpsweep, "out.h5") == 2


def test_a_note_that_is_added_during_a_run_is_kept(mlpsweep):
    with held_with_a_part(mlpsweep) as job:
        with h5py.File(mlpsweep.folder / "out.h5", "r+") as file:
            file.attrs["note"] = "mine"
        assert go_on(job)[1] == 0
    with h5py.File(mlpsweep.folder / "out.h5") as file:
        assert (file.attrs["note"], len(file["runs/id"])) == ("mine", 400)


def test_the_parts_of_a_deleted_file_are_set_aside_and_do_not_enter_the_next(mlpsweep):
    with held_with_a_part(mlpsweep) as job:
        kill(job, job.pid)
    saved = saved_units(mlpsweep, "out.h5")
    (mlpsweep.folder / "out.h5").rename(mlpsweep.folder / "old.h5")
    assert "of an earlier file" in mlpsweep(f"{QUICK} -o out.h5").stderr
    assert len(mlpsweep.table("out.h5", "runs")) == 2
    aside = " ".join(map(str, (mlpsweep.folder / "out.h5.earlier").iterdir()))
    assert f"holds {saved} units" in mlpsweep(f"merge {aside} -o old.h5").stderr


@pytest.fixture
def lockless(mlpsweep, tmp_path_factory):
    """The program on a file system whose flock succeeds and does nothing."""
    library = tmp_path_factory.mktemp("lockless") / "flock.so"
    source = "int flock(int file, int how) { return 0; }"
    subprocess.run(
        ["cc", "-shared", "-xc", "-", "-o", library], input=source, text=True, check=True
    )
    mlpsweep.environment |= {"LD_PRELOAD": str(library)}
    return mlpsweep


def test_without_locks_one_of_three_jobs_that_start_together_writes(lockless):
    with contextlib.ExitStack() as stack:
        line = f"{STUCK} --threads 4 -o out.h5"
        jobs = [stack.enter_context(running(lockless, line)) for _ in range(3)]
        wait_for(lambda: sum(job.poll() is not None for job in jobs) >= 2)
        (writer,) = (job for job in jobs if job.poll() is None)
        for job in set(jobs) - {writer}:
            assert (job.returncode, "another job is writing" in job.stderr.read()) == (2, True)
        wait_for(lambda: saved_units(lockless, "out.h5") == 2)
        kill(writer, writer.pid)
    assert "Ran 0 units" in lockless(f"{QUICK} -o out.h5").stderr


def test_without_locks_a_suspended_job_and_one_that_takes_over_lose_nothing(lockless):
    with running(lockless, f"{ENDLESS} --threads 1 -o out.h5") as job:
        wait_for(lambda: parts(lockless, "out.h5"))
        job.send_signal(signal.SIGSTOP)
        lockless(f"{STEADY} --seeds 1 --layers 2 -o out.h5")
        job.send_signal(signal.SIGUSR1)
        messages, status = go_on(job)
    assert status == 75
    assert f"Ran {len(lockless.table('out.h5', 'runs')) - 2:,} units" in messages
