"""`predict`, against the NumPy that the manual shows."""

import io

import numpy as np
import pandas as pd
import pytest
from support.manual import blocks

LABELS = ["=1+1", "with, comma", "-1"]


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    size, colour = random.normal(size=200), random.choice(["red", "green", "blue"], 200)
    return pd.DataFrame({
        "name": [f"@bird{i}" for i in range(200)],
        "size": np.where(random.random(200) < 0.05, np.nan, size),
        "colour": colour,
        "noise": random.normal(size=200),
        "ringed": np.arange(200) % 3 == 0,
        "seen": np.where(np.arange(200) % 4 == 0, "x", ""),
        "mass": 1000 + 100 * size + 50 * (colour == "red"),
        "kind": np.select([colour == "red", size > 0], LABELS[:2], LABELS[2]),
    })  # fmt: skip


def predict(mlpsweep, table, flags="", **options):
    table.to_csv(mlpsweep.folder / "new.csv", index=False)
    done = mlpsweep(f"predict tuned.h5 new.csv {flags}", **options)
    return done.stderr if options else pd.read_csv(io.StringIO(done.stdout))


def tune(mlpsweep, table, flags):
    table.to_csv(mlpsweep.folder / "train.csv", index=False)
    mlpsweep(f"tune train.csv {flags} -o tuned.h5")


def by_numpy(mlpsweep, table):
    manual = {}
    exec(next(code for code in blocks("docs/tune.md", "python") if "def predict" in code), manual)
    table.to_csv(mlpsweep.folder / "by-numpy.csv", index=False)
    return manual["predict"](mlpsweep.folder / "tuned.h5", mlpsweep.folder / "by-numpy.csv")


@pytest.mark.parametrize(
    "flags",
    ["--target kind", "--target mass --scale clipped", "--target mass,noise --layers 2 --hidden 8"],
)
def test_it_agrees_with_numpy_on_unseen_categories_and_missing_values(mlpsweep, table, flags):
    tune(mlpsweep, table, flags)
    table.loc[0, "colour"], table.loc[1, "colour"] = "mauve", np.nan
    table.loc[2, "size"] = 50
    printed = predict(mlpsweep, table[table.columns[::-1]]).select_dtypes("number")
    np.testing.assert_allclose(printed, by_numpy(mlpsweep, table), rtol=1e-9, atol=1e-12)


def test_a_wide_tables_net_takes_the_raw_columns(mlpsweep):
    random = np.random.default_rng(0)
    labels = np.arange(160) % 2
    x = random.normal(size=(160, 600)) + np.outer(labels, random.normal(size=600)) / 2
    table = pd.DataFrame(x).add_prefix("gene").assign(y=np.array(["a", "b"])[labels])
    tune(mlpsweep, table[:60], "")
    assert mlpsweep.table("tuned.h5", "configs")["project"].all()
    printed = predict(mlpsweep, table[60:])
    assert np.mean(printed["prediction"].to_numpy() == table["y"][60:]) > 0.9
    np.testing.assert_allclose(printed[["p_a", "p_b"]], by_numpy(mlpsweep, table[60:]), atol=1e-9)


def test_labels_come_back_as_typed_and_never_as_formulas(mlpsweep, table):
    tune(mlpsweep, table, "--target kind")
    printed = predict(mlpsweep, table.drop(columns="kind"), "--id name")
    assert np.mean(printed["prediction"] == table["kind"].replace("=1+1", "'=1+1")) > 0.9
    assert list(printed["name"]) == list("'" + table["name"])
    table.assign(colour="mauve").to_csv(mlpsweep.folder / "mauve.csv", index=False)
    assert "never saw in 200 rows" in mlpsweep("predict tuned.h5 mauve.csv").stderr
    assert "colour" in predict(mlpsweep, table.drop(columns="colour"), status=2)


def test_it_reads_as_training_did_and_says_what_is_unlike_training(mlpsweep, table):
    coded = table.fillna({"size": -999})
    tune(mlpsweep, coded, "--target kind --missing -999")
    pd.testing.assert_frame_equal(predict(mlpsweep, coded), predict(mlpsweep, table))
    assert predict(mlpsweep, table, status=0) == ""
    said = predict(mlpsweep, table.assign(mass=1000 * table["mass"], size=np.nan), status=0)
    assert '"mass" is far from its usual values in training in 200 rows' in said
    assert '"size" is empty in every row' in said


def test_the_net_survives_a_later_run_and_a_merge(mlpsweep, table):
    tune(mlpsweep, table, "--target kind")
    before = predict(mlpsweep, table)
    mlpsweep("run --data train.csv --hidden 2 --seeds 1 -o tuned.h5")
    mlpsweep("merge tuned.h5 -o merged.h5")
    (mlpsweep.folder / "merged.h5").replace(mlpsweep.folder / "tuned.h5")
    pd.testing.assert_frame_equal(predict(mlpsweep, table), before)
