"""Signals and time limits stop a job, keep its finished work, and say how to go on."""

import os
import signal

import pytest
from support.running import (
    ENDLESS,
    QUICK,
    STUCK,
    assert_finishes_as_if_undisturbed,
    parts,
    rank_ids,
    running,
    saved_units,
    wait_for,
)


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGTERM, signal.SIGINT])
def test_a_signal_stops_a_job_inside_endless_units(mlpsweep, number):
    with running(mlpsweep, f"{STUCK} --threads 4 -o out.h5") as job:
        wait_for(lambda: saved_units(mlpsweep, "out.h5") == 2)
        job.send_signal(number)
        _, messages = job.communicate(timeout=60)
    assert job.returncode == 75
    assert "Stopped on a signal with 2 units left" in messages
    assert "run the same command again" in messages
    assert os.listdir(mlpsweep.folder) == ["out.h5"]
    assert "Ran 0 units" in mlpsweep(f"{QUICK} -o out.h5").stderr


@pytest.mark.parametrize("target", ["launcher", "worker"])
def test_usr1_to_the_launcher_or_to_one_worker_stops_every_rank(mlpsweep, target):
    with running(mlpsweep, f"{ENDLESS} -o out.h5", ranks=3) as job:
        wait_for(lambda: saved_units(mlpsweep, "out.h5"))
        os.kill(job.pid if target == "launcher" else rank_ids(job)[2], signal.SIGUSR1)
        _, messages = job.communicate(timeout=60)
    assert job.returncode == 75
    assert f"Ran {saved_units(mlpsweep, 'out.h5'):,} unit" in messages
    assert_finishes_as_if_undisturbed(mlpsweep, "out.h5")


def test_ctrl_c_to_the_launcher_keeps_finished_work(mlpsweep):
    with running(mlpsweep, f"{STUCK} --threads 2 -o out.h5", ranks=2) as job:
        wait_for(lambda: saved_units(mlpsweep, "out.h5") == 2)
        job.send_signal(signal.SIGINT)
        assert job.wait(60) != 0
    assert "Ran 0 units" in mlpsweep(f"{QUICK} -o out.h5").stderr


def test_a_time_limit_stops_a_job_that_then_goes_on(mlpsweep):
    done = mlpsweep(f"{ENDLESS} --time-limit 1s -o out.h5", ranks=2, status=75)
    assert "Stopped for the time limit" in done.stderr
    assert_finishes_as_if_undisturbed(mlpsweep, "out.h5")


def test_a_time_limit_cuts_short_and_names_a_unit_that_might_have_converged(mlpsweep):
    line = QUICK.replace("--rate 2", "--rate 1e-20")
    done = mlpsweep(f"{line} --time-limit 0.5s -o out.h5", status=75)
    assert "hidden 8, rate 1e-20: about" in done.stderr
    assert "with a longer time limit" in done.stderr


def test_units_that_can_never_fit_are_named_and_not_started(mlpsweep):
    # Had the wide one been started, this would outlast the test.
    job = "run --data random:10x10 --tolerance 0 --epochs 100000 --hidden 1,1000000 --seeds 1"
    done = mlpsweep(f"{job} --time-limit 10m -o out.h5", status=75)
    assert "Units of 1 config would never fit" in done.stderr
    assert "hidden 1000000" in done.stderr
    assert list(mlpsweep.table("out.h5", "configs").hidden) == [1]


def test_a_time_limit_ends_a_job_that_has_a_hung_rank(mlpsweep):
    with running(mlpsweep, f"{ENDLESS} --time-limit 2s -o out.h5", ranks=2) as job:
        assert any(" units of " in line for line in job.stderr)
        wait_for((mlpsweep.folder / "out.h5").exists)
        os.kill(rank_ids(job)[1], signal.SIGSTOP)
        assert job.wait(60) == 75
        assert "Finished work is saved" in job.stderr.read()
    assert not parts(mlpsweep, "out.h5")


def test_a_time_limit_holds_when_results_come_faster_than_they_can_be_written(mlpsweep):
    line = "run --data random:4x3 --hidden 4 --epochs 2 --trace full --seeds 15000 --threads 4"
    mlpsweep(f"{line} --time-limit 1s -o out.h5", status=75)
    # The workers would have made all of them within the limit, and writing them takes a minute.
    assert 0 < saved_units(mlpsweep, "out.h5") < 3000
