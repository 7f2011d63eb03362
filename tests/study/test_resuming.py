"""Resuming, growing, sharding, merging and replaying all rest on a unit's identity."""

import resource
import shutil

import h5py
import pytest
from support.program import IRIS
from support.running import assert_same_outcomes

JOB = f"run --data {IRIS} --trainer sgd,lm --hidden 2,4 --epochs 20"  # 20 units.


def test_the_same_command_runs_nothing_and_leaves_the_file_as_it_was(mlpsweep):
    first = mlpsweep(f"{JOB} -o out.h5")
    content = (mlpsweep.folder / "out.h5").read_bytes()
    again = mlpsweep(f"{JOB} -o out.h5")
    assert "Ran 0 units" in again.stderr
    assert again.stdout == first.stdout == mlpsweep("summary out.h5").stdout
    assert (mlpsweep.folder / "out.h5").read_bytes() == content


def test_a_larger_grid_runs_only_what_is_new(mlpsweep):
    larger = f"run --data {IRIS} --trainer adam,lm,sgd --hidden 2..4 --epochs 20 --seeds 6"
    mlpsweep(f"{JOB} -o grown.h5")
    assert "34 left to run" in mlpsweep(f"{larger.replace('run', 'plan', 1)} -o grown.h5").stdout
    assert "Ran 34 units" in mlpsweep(f"{larger} -o grown.h5").stderr
    mlpsweep(f"{larger} -o direct.h5")
    assert_same_outcomes(mlpsweep, "grown.h5", "direct.h5")


def test_only_more_trace_runs_a_unit_again(mlpsweep):
    mlpsweep(f"{JOB} --trace none -o out.h5")
    assert "Ran 20 units" in mlpsweep(f"{JOB} --trace curves -o out.h5").stderr
    assert "Ran 0 units" in mlpsweep(f"{JOB} --trace none -o out.h5").stderr
    mlpsweep(f"{JOB} -o direct.h5")
    assert_same_outcomes(mlpsweep, "out.h5", "direct.h5")


def test_shards_share_out_the_units_and_merging_duplicates_nothing(mlpsweep):
    mlpsweep(f"{JOB} -o whole.h5")
    for shard in (1, 2, 3):
        mlpsweep(f"{JOB} --shard {shard}/3 -o {shard}.h5")
    ids = [identity for shard in (1, 2, 3) for identity in mlpsweep.table(f"{shard}.h5", "runs").id]
    assert sorted(ids) == sorted(mlpsweep.table("whole.h5", "runs").id)
    mlpsweep(f"{JOB} --shard 1/2 --trace none -o overlap.h5")
    mlpsweep("merge overlap.h5 3.h5 -o all.h5")
    assert "20 units" in mlpsweep("merge 2.h5 1.h5 1.h5 all.h5 -o all.h5").stderr
    assert_same_outcomes(mlpsweep, "all.h5", "whole.h5")


def test_skip_counts_another_file_as_done(mlpsweep):
    mlpsweep(f"{JOB} --seeds 2 -o old.h5")
    mlpsweep(f"{JOB} --skip old.h5 -o new.h5")
    assert sorted(mlpsweep.table("new.h5", "runs").seed) == sorted([2, 3, 4] * 4)


def test_data_that_changed_is_refused_by_name(mlpsweep):
    data = mlpsweep.folder / "flowers.csv"
    shutil.copy(IRIS, data)
    mlpsweep("run --data flowers.csv --hidden 2 -o out.h5")
    data.write_text(IRIS.read_text().replace("5.1", "5.2", 1))
    for line in ["-o out.h5", "--skip out.h5 -o new.h5"]:
        done = mlpsweep(f"run --data flowers.csv --hidden 2 {line}", status=2)
        assert "flowers.csv has changed since out.h5 was begun" in done.stderr


def test_data_that_moved_has_its_new_path_stored_though_no_unit_is_new(mlpsweep):
    shutil.copy(IRIS, mlpsweep.folder / "here.csv")
    mlpsweep("run --data here.csv --hidden 2 -o out.h5")
    identity = mlpsweep.table("out.h5", "runs").id[0]
    moved = (mlpsweep.folder / "here.csv").rename(mlpsweep.folder / "there.csv")
    assert "--data" in mlpsweep(f"replay out.h5 --id {identity} -o one.h5", status=2).stderr
    mlpsweep(f"replay out.h5 --id {identity} --data there.csv -o one.h5")

    assert "Ran 0 units" in mlpsweep("run --data there.csv --hidden 2 -o out.h5").stderr
    assert list(mlpsweep.table("out.h5", "datasets").path) == [str(moved)]
    mlpsweep(f"replay out.h5 --id {identity} -o two.h5")


@pytest.mark.parametrize("job", [JOB, "run --data random:500x4 --hidden 10,20 --epochs 50"])
def test_replay_runs_one_unit_again_with_its_details(mlpsweep, job):
    mlpsweep(f"{job} -o out.h5")
    stored = mlpsweep.table("out.h5", "runs").tail(1)
    identity = stored.id.item()
    assert "exactly as stored" in mlpsweep(f"replay out.h5 --id {identity} -o one.h5").stdout
    again = mlpsweep.table("one.h5", "runs")
    for column in ["id", "seed", "epochs", "train_loss", "max_output_weight"]:
        assert again[column].item() == stored[column].item()

    mlpsweep("merge out.h5 one.h5 -o all.h5")
    with h5py.File(mlpsweep.folder / "all.h5") as file:
        assert list(file["details"]) == [str(identity)]
        weights = file[f"details/{identity}/final/w1"][()]
    assert abs(weights).max() == stored.max_output_weight.item()
    assert "no unit with id 7" in mlpsweep("replay out.h5 --id 7 -o no.h5", status=2).stderr


def test_a_unit_that_diverges_is_recorded_and_the_sweep_goes_on(mlpsweep):
    mlpsweep(f"run --data {IRIS} --trainer sgd --output linear --rate 0.01,1e30 --hidden 4 -o o.h5")
    assert list(mlpsweep.table("o.h5", "summary").diverged) == [0, 5]


def test_a_unit_that_throws_is_recorded_and_tried_again(mlpsweep):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))

    # The wide net's weights take 640 MB.
    job = "run --data random:1000x2 --reduce false --hidden 4,80000 --epochs 0 --seeds 1 -o out.h5"
    mlpsweep.environment |= {"OPENBLAS_NUM_THREADS": "1"}  # Each thread reserves a buffer.
    assert "1 unit failed (out of memory)" in mlpsweep(job, ranks=2, preexec_fn=limit).stderr
    assert list(mlpsweep.table("out.h5", "runs").stop) == ["epoch_limit", "failed"]
    assert "Ran 1 unit " in mlpsweep(job).stderr
    assert list(mlpsweep.table("out.h5", "runs").stop) == ["epoch_limit", "epoch_limit"]


def test_merge_refuses_files_that_ran_on_different_contents_of_one_table(mlpsweep):
    data = mlpsweep.folder / "flowers.csv"
    for shard, text in enumerate([IRIS.read_text(), IRIS.read_text().replace("5.1", "5.2", 1)], 1):
        data.write_text(text)
        mlpsweep(f"run --data flowers.csv --hidden 2 --seeds 8 --shard {shard}/2 -o {shard}.h5")
    for line in ["1.h5 2.h5 -o all.h5", "2.h5 -o 1.h5"]:
        assert (
            "1.h5 and 2.h5 ran on different contents" in mlpsweep(f"merge {line}", status=2).stderr
        )
    assert sorted(path.name for path in mlpsweep.folder.glob("*.h5*")) == ["1.h5", "2.h5"]


def test_a_config_that_is_spelt_in_two_ways_is_merged_as_one(mlpsweep):
    head, *rows = IRIS.read_text().splitlines()
    lines = [f"{['train', 'train', 'test'][i % 3]},{row}" for i, row in enumerate(rows)]
    (mlpsweep.folder / "t.csv").write_text("\n".join([f"part,{head}", *lines]))
    for name in ["1", "part"]:
        mlpsweep(f"run --data t.csv --split column:{name} --hidden 2,4 --seeds 2 -o {name}.h5")
    for order in ["1.h5 part.h5 -o a.h5", "part.h5 1.h5 -o b.h5"]:
        assert "holds 4 units" in mlpsweep(f"merge {order}").stderr


def test_more_files_than_may_be_open_at_once_are_merged(mlpsweep):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))

    for shard in range(1, 8):
        mlpsweep(f"{JOB} --shard {shard}/7 -o {shard}.h5")
    names = " ".join(f"{shard}.h5" for shard in range(1, 8) for _ in range(10))
    mlpsweep(f"merge {names} -o all.h5", preexec_fn=limit)
    mlpsweep(f"{JOB} -o whole.h5")
    assert_same_outcomes(mlpsweep, "all.h5", "whole.h5")


ROUNDED = f"run --data {IRIS} --hidden 32 --rate 0.1 --patience 0 --epochs 50 --precision float32"


def test_a_file_that_mixes_kernels_says_so(mlpsweep):
    mlpsweep(f"{ROUNDED} --seeds 1 --simd scalar -o out.h5")
    assert "kernels" not in mlpsweep(f"{ROUNDED} --seeds 1 -o out.h5").stderr
    assert "other kernels (scalar" in mlpsweep(f"{ROUNDED} --seeds 2 -o out.h5").stderr
    assert "different kernels" in mlpsweep("merge out.h5 -o all.h5").stderr


def test_replay_uses_the_stored_kernels_and_changes_no_stored_result(mlpsweep):
    mlpsweep(f"{ROUNDED} --seeds 1 --simd scalar -o scalar.h5")
    mlpsweep(f"{ROUNDED} --seeds 1 -o best.h5")
    stored, other = (mlpsweep.table(name, "runs").iloc[0] for name in ["scalar.h5", "best.h5"])
    assert stored.train_loss != other.train_loss

    content = (mlpsweep.folder / "best.h5").read_bytes()
    line = f"replay scalar.h5 --id {stored.id}"
    assert "is left as it is" in mlpsweep(f"{line} -o best.h5", status=2).stderr
    assert (mlpsweep.folder / "best.h5").read_bytes() == content
    assert "exactly as stored" in mlpsweep(f"{line} -o scalar.h5").stdout
    again = mlpsweep.table("scalar.h5", "runs").iloc[0]
    assert (again.trace, again.train_loss) == ("full", stored.train_loss)
