"""kill -9, second jobs and readers. tests/bench/kills.py kills 200 times."""

import random
import signal
import subprocess

import h5py
import xarray
from support.kills import kill_once, saved_seconds
from support.running import (
    ENDLESS,
    QUICK,
    STEADY,
    STUCK,
    assert_finishes_as_if_undisturbed,
    kill,
    parts,
    running,
    saved_units,
    wait_for,
)


def test_kills_leave_a_file_that_opens_and_ends_as_an_uninterrupted_run(mlpsweep):
    chance = random.Random(0)
    kill_once(mlpsweep, "k.h5", "coordinator", 0, in_merge=True)
    for victim in ["worker", "launcher", "coordinator"]:
        kill_once(mlpsweep, "k.h5", victim, chance.uniform(0, 1.5))
    assert_finishes_as_if_undisturbed(mlpsweep, "k.h5")


def test_a_second_job_is_refused_and_a_dead_one_blocks_nothing(mlpsweep):
    (mlpsweep.folder / "link.h5").symlink_to("out.h5")
    with running(mlpsweep, f"{STUCK} --threads 4 -o out.h5") as job:
        wait_for(lambda: saved_units(mlpsweep, "out.h5") == 2)
        assert "another job is writing" in mlpsweep(f"{QUICK} -o link.h5", status=2).stderr
        kill(job, job.pid)
    assert (mlpsweep.folder / "out.h5.lock").exists()
    assert "Ran 0 units" in mlpsweep(f"{QUICK} -o out.h5").stderr


def test_a_lone_rank_does_not_outlive_its_launcher(mlpsweep):
    with running(mlpsweep, f"{ENDLESS} -o out.h5", ranks=1) as job:
        wait_for((mlpsweep.folder / "out.h5").exists)
        kill(job, job.pid)
    mlpsweep(f"{QUICK} -o out.h5")


def test_a_damaged_part_costs_only_its_own_units(mlpsweep):
    # A part is a results file, so shards can stand for what a killed job leaves.
    for shard in range(1, 6):
        mlpsweep(f"{STEADY} --seeds 20 --shard {shard}/5 -o {shard}.h5")
    counts = [saved_units(mlpsweep, f"{shard}.h5") for shard in range(1, 6)]
    flipped, cut, blank, sound = (
        bytearray((mlpsweep.folder / f"{shard}.h5").read_bytes()) for shard in range(2, 6)
    )
    flipped[len(flipped) // 2] ^= 1
    folder = mlpsweep.folder / "1.h5.parts"
    folder.mkdir()
    for i, content in enumerate([flipped, cut[:-100], bytes(len(blank)), sound]):
        (folder / f"{i}.part").write_bytes(content)

    assert saved_units(mlpsweep, "1.h5") == counts[0] + counts[4]
    messages = mlpsweep(f"{STEADY} --seeds 20 -o 1.h5").stderr
    assert "Dropped 3 damaged parts" in messages
    assert f"Ran {sum(counts[1:4])} units" in messages
    assert_finishes_as_if_undisturbed(mlpsweep, "1.h5")


def test_readers_see_a_running_job_and_do_not_disturb_it(mlpsweep):
    path = mlpsweep.folder / "out.h5"
    with running(mlpsweep, f"{ENDLESS} -o out.h5") as job:
        wait_for(path.exists)
        with h5py.File(path) as held:  # As a notebook would, with HDF5's lock.
            first = held["runs/id"][()]
            wait_for(lambda: parts(mlpsweep, "out.h5"))
            assert saved_units(mlpsweep, "out.h5") > len(first)
            inode = path.stat().st_ino
            wait_for(lambda: path.stat().st_ino != inode)
            assert list(held["runs/id"]) == list(first)
        with xarray.open_dataset(path, group="runs", engine="h5netcdf") as runs:
            assert runs.sizes["row"] > len(first)
        dump = subprocess.check_output(["h5dump", "-d", "/runs/stop", path], text=True)
        assert "(0): epoch_limit" in dump
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 75
    assert saved_units(mlpsweep, "out.h5") == len(saved_seconds(mlpsweep, "out.h5"))
