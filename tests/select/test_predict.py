"""`predict`, `score` and `fit`, against the NumPy that the manual shows and scikit-learn."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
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
    mlpsweep(f"tune train.csv --effort quick {flags} -o tuned.h5")


def by_numpy(mlpsweep, table):
    manual = {}
    exec(next(code for code in blocks("docs/models.md", "python") if "def predict" in code), manual)
    table.to_csv(mlpsweep.folder / "by-numpy.csv", index=False)
    return manual["predict"](mlpsweep.folder / "tuned.h5", mlpsweep.folder / "by-numpy.csv")


@pytest.mark.parametrize(
    "flags",
    [
        "--target kind --hidden 16",
        "--target mass --plain",
        "--target mass,noise --hidden 8-4",
        "--target mass --trainer lm --hidden 3 --activation logistic --split 60/20/20",
    ],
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
    assert mlpsweep.table("tuned.h5", "configs")["project"].any()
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


def test_a_rows_prediction_does_not_depend_on_the_rows_around_it(mlpsweep, table):
    tune(mlpsweep, table, "--target kind --hidden 16")
    whole = predict(mlpsweep, pd.concat([table] * 4))
    random = np.random.default_rng(0)
    for count in (1, 2, 3, 49, 130):
        rows = random.permutation(200)[:count]
        some = predict(mlpsweep, table.iloc[rows]).astype({"prediction": str})
        pd.testing.assert_frame_equal(
            some, whole.iloc[rows].reset_index(drop=True), check_exact=True
        )


def score(mlpsweep):
    return json.loads(mlpsweep("score tuned.h5 new.csv --json").stdout)


def test_two_classes_score_as_in_scikit_learn_and_the_threshold_moves_the_cut(mlpsweep, table):
    table["kind"] = np.where(table["noise"] + table["size"].fillna(0) > 0.5, "yes", "no")
    tune(mlpsweep, table[:100].drop(columns=["noise", "mass"]), "--target kind")
    printed, truth = predict(mlpsweep, table[100:]), table["kind"][100:]
    guess, chance = printed["prediction"], printed["p_yes"]
    expected = {
        "rows": 100,
        "error": 1 - metrics.accuracy_score(truth, guess),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, guess),
        "auc": metrics.roc_auc_score(truth, chance),
        "log_loss": metrics.log_loss(truth, chance),
    }
    assert {key: score(mlpsweep)[key] for key in expected} == pytest.approx(expected)
    eager = predict(mlpsweep, table[100:], "--threshold 0.2")["prediction"]
    assert list(eager == "yes") == list(chance >= 0.2) != list(guess == "yes")
    assert "regression" in predict(mlpsweep, table, "--interval 0.9", status=2)

    predict(mlpsweep, table[:10].assign(kind=["maybe"] * 9 + [None]))
    assert (score(mlpsweep)["rows"], score(mlpsweep)["error"]) == (9, 1)


def test_several_targets_score_as_in_scikit_learn(mlpsweep, table):
    tune(mlpsweep, table[:100], "--target noise,mass")
    guess, truth = predict(mlpsweep, table[100:]), table[["noise", "mass"]][100:]
    measured = score(mlpsweep)
    assert measured["mae"] == pytest.approx(metrics.mean_absolute_error(truth, guess))
    assert measured["r_squared"] == pytest.approx(metrics.r2_score(truth, guess))
    squares = metrics.mean_squared_error(truth, guess, multioutput="raw_values")
    assert [target["error"] for target in measured["targets"]] == pytest.approx(np.sqrt(squares))
    assert "low_mass" in predict(mlpsweep, table, "--interval 0.5")
    assert "two classes" in predict(mlpsweep, table, "--threshold 0.5", status=2)


def test_fit_makes_a_model_of_the_best_config_or_of_the_one_that_is_named(mlpsweep, table):
    table.to_csv(mlpsweep.folder / "train.csv", index=False)
    mlpsweep(
        "run --data train.csv --hidden 16-8 --rate 0.000001,0.01 --epochs 60 --seeds 2 -o run.h5"
    )
    assert json.loads(mlpsweep("fit run.h5 -o tuned.h5 --json").stdout)["rate"] == 0.01
    assert np.mean(predict(mlpsweep, table)["prediction"].str.lstrip("'") == table["kind"]) > 0.9
    slow = mlpsweep.table("run.h5", "configs")["id"][0]
    answer = json.loads(mlpsweep(f"fit run.h5 --id {slow} -o slow.h5 --json").stdout)
    assert (answer["rate"], answer["widths"]) == (0.000001, "16-8")
    assert "--id" in mlpsweep("fit run.h5 --id 77 -o none.h5", status=2).stderr
