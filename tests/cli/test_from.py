"""`run --from`, which takes a sweep from the results file that it made."""

import shutil

import pytest
from support.program import DATA, IRIS, ROOT
from support.running import assert_same_outcomes

SECTIONS = """data = "../it's #1.csv"
hidden = 2, 3
epochs = 4
seeds = 2
[adam]
rate = 0.01, 0.1
[lm]
trainer = lm
seeds = 1
"""


def ids(program, name):
    return set(program.table(name, "runs").id)


def test_a_sweep_with_sections_repeats_and_grows_without_its_job_file(mlpsweep):
    shutil.copy(IRIS, mlpsweep.folder / "it's #1.csv")
    job = mlpsweep.folder / "jobs" / "job.ini"
    job.parent.mkdir()
    job.write_text(SECTIONS)
    flags = '--ignore=1 --missing "#N/A, it\'s"'
    mlpsweep(f"run jobs/job.ini {flags} --threads 1 -o first.h5")
    mlpsweep(f"run jobs/job.ini {flags} --hidden 2..4 -o larger.h5")
    assert "10 units of 6 configs" in mlpsweep("plan jobs/job.ini").stdout
    job.unlink()

    assert "10 units of 6 configs" in mlpsweep("plan --from first.h5").stdout
    mlpsweep("run --from first.h5 -o again.h5")
    assert_same_outcomes(mlpsweep, "first.h5", "again.h5")
    (mlpsweep.folder / "first.h5").unlink()
    assert "Ran 5 units" in mlpsweep("run --from again.h5 --hidden 2..4 -o again.h5").stderr
    mlpsweep("run --from again.h5 -o third.h5")
    assert_same_outcomes(mlpsweep, "larger.h5", "third.h5")


def test_a_merged_file_gives_the_union_of_its_launches_even_of_namesakes(mlpsweep):
    top = mlpsweep.folder
    for name, table, flags in [("a", "iris", "--hidden 2"), ("b", "wine", "--hidden 3 --splits 2")]:
        mlpsweep.folder = top / name
        mlpsweep.folder.mkdir()
        shutil.copy(DATA / f"{table}.csv", mlpsweep.folder / "t.csv")
        mlpsweep(f"run --data t.csv {flags} --epochs 2 --seeds 2 -o ../{name}.h5")
    mlpsweep.folder = top
    mlpsweep("run --data random:4x2 --patterns 3,6 --hidden 2 --epochs 2 -o c.h5")
    mlpsweep("merge a.h5 b.h5 c.h5 -o all.h5")
    mlpsweep("run --from all.h5 -o again.h5")
    assert_same_outcomes(mlpsweep, "all.h5", "again.h5")


def test_one_shard_of_a_sample_holds_the_whole_design(mlpsweep):
    job = f"run --data {IRIS} --hidden 1..20 --rate 0.001..1x1.01 --epochs 1 --seeds 1"
    mlpsweep(f"{job} --sample 10 --shard 1/3 -o part.h5")
    mlpsweep(f"{job} --sample 15 -o whole.h5")
    assert "is not finished" in mlpsweep("summary part.h5").stdout
    mlpsweep("run --from part.h5 -o part.h5")
    assert "is not finished" not in mlpsweep("summary part.h5").stdout
    assert "Ran 5 units" in mlpsweep("run --from part.h5 --sample 15 -o part.h5").stderr
    assert ids(mlpsweep, "part.h5") == ids(mlpsweep, "whole.h5")


def test_a_file_of_the_first_release_repeats_its_run_and_not_its_search(mlpsweep):
    shutil.copy(ROOT / "tests/store/released/format-1.h5", mlpsweep.folder / "old.h5")
    mlpsweep("run --from old.h5 -o again.h5")
    old = mlpsweep.table("old.h5", "runs")
    assert ids(mlpsweep, "again.h5") == set(old.id[old.trace == "full"])
    assert list(mlpsweep.table("again.h5", "runs").trace) == ["full"]


@pytest.mark.parametrize("change", ["moved", "edited"])
def test_a_table_that_is_no_longer_as_it_was_must_be_named(mlpsweep, change):
    table = mlpsweep.folder / "t.csv"
    shutil.copy(IRIS, table)
    mlpsweep("run --data t.csv --hidden 2 --epochs 2 -o first.h5")
    table.rename(mlpsweep.folder / "kept.csv")
    if change == "edited":
        table.write_text("".join(IRIS.read_text().splitlines(True)[:-1]))
    assert "with --data" in mlpsweep("run --from first.h5 -o again.h5", status=2).stderr
    mlpsweep("run --from first.h5 --data kept.csv -o again.h5")
    assert_same_outcomes(mlpsweep, "first.h5", "again.h5")
