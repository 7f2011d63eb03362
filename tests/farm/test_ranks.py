"""A unit's result does not depend on who ran it, or on what ran beside it."""

import pandas as pd
import pytest
from support.program import IRIS, PROVENANCE
from support.running import assert_same_outcomes

TABLE = f"run --data {IRIS} --trainer sgd,adam,gdx,lm --hidden 2,5 --split cv3 --epochs 30"
WIDE = "run --data random:1000x10 --hidden 20,80 --rate 8,32 --rate-exponent 1 --epochs 100"


@pytest.mark.parametrize("job", [TABLE, WIDE], ids=["table", "wide"])
def test_results_are_the_same_alone_and_at_two_and_five_ranks(mlpsweep, job):
    mlpsweep(f"{job} --threads 1 -o alone.h5")
    for ranks, threads in [(0, 3), (2, 2), (5, 1)]:
        name = f"{ranks}.h5"
        mlpsweep(f"{job} --threads {threads} -o {name}", ranks)
        assert_same_outcomes(mlpsweep, name, "alone.h5")
        assert set(mlpsweep.table(name, "runs")["rank"]) == set(range(max(1, ranks)))


@pytest.mark.parametrize(
    ("grid", "one"),
    [
        (TABLE, f"run --data {IRIS} --trainer adam --hidden 5 --split cv3 --epochs 30"),
        (WIDE, "run --data random:1000x10 --hidden 20 --rate 32 --rate-exponent 1 --epochs 100"),
    ],
    ids=["table", "wide"],
)
def test_a_unit_is_the_same_alone_and_inside_a_grid(mlpsweep, grid, one):
    def unit(name, identity):
        runs, traces = mlpsweep.table(name, "runs"), mlpsweep.table(name, "traces")
        (run,) = runs[runs.id == identity].to_dict("records")
        curve = traces.drop(columns="row").iloc[run["trace_start"] :][: run["trace_length"]]
        places = ["row", "config", "trace_start", *PROVENANCE]
        return pd.DataFrame([run]).drop(columns=places), curve.reset_index(drop=True)

    mlpsweep(f"{grid} -o grid.h5")
    mlpsweep(f"{one} --seeds 1 -o one.h5")
    identity = mlpsweep.table("one.h5", "runs").id.iloc[-1]
    for alone, inside in zip(unit("one.h5", identity), unit("grid.h5", identity), strict=True):
        assert len(alone) > 0
        pd.testing.assert_frame_equal(alone, inside, check_exact=True)


def test_64_oversubscribed_ranks_finish_correctly(mlpsweep):
    mlpsweep(f"{TABLE} --seeds 20 -o alone.h5")
    mlpsweep(f"{TABLE} --seeds 20 -o many.h5", ranks=64)
    assert_same_outcomes(mlpsweep, "many.h5", "alone.h5")
    assert mlpsweep.table("many.h5", "runs")["rank"].nunique() == 64


def test_a_launcher_from_another_mpi_is_refused(mlpsweep):
    # What MPICH's launcher tells each of the lone processes that it starts.
    mlpsweep.environment |= {"PMI_SIZE": "2", "PMI_RANK": "0"}
    done = mlpsweep(f"{TABLE} -o out.h5", status=2)
    assert "started 2 tasks, but MPI sees 1" in done.stderr
    assert not list(mlpsweep.folder.glob("out.h5*"))
