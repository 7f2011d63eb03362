"""What `tune` promises is what new rows give."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from support.known_truth import PROBLEMS, coverage_trial, shuffled_trial, tune, write


def answer_of(mlpsweep, line):
    return json.loads(mlpsweep(f"tune {line} --json").stdout)


def test_the_interval_covers_the_stored_models_true_error(mlpsweep):
    """An interval that covered 85% would pass one time in ten, and one of 80% hardly ever."""
    trials = [
        coverage_trial(mlpsweep, name, seed, "--effort quick")
        for name in PROBLEMS
        for seed in range(6)
    ]
    assert sum(a["error_low"] <= truth <= a["error_high"] for a, truth in trials) >= 55
    noisy = [(a, truth) for a, truth in trials if truth > 0.1 and a["rows"] == 300]
    assert np.mean([truth / a["error"] for a, truth in noisy]) == pytest.approx(0.98, abs=0.06)
    assert np.median([a["error_high"] / a["error_low"] for a, _ in noisy]) < 2


def test_a_predictions_interval_covers_its_share_and_is_wider_where_the_noise_is(mlpsweep):
    def make(seed, rows):
        random = np.random.default_rng(seed)
        x = random.uniform(-1, 1, size=(rows, 3))
        return x, x[:, 0] + np.where(x[:, 1] > 0, 0.5, 0.1) * random.normal(size=rows)

    tune(mlpsweep, *make(0, 1500), "--effort quick")
    x, y = make(1, 5000)
    write(mlpsweep.folder / "new.csv", x, y)
    printed = pd.read_csv(io.StringIO(mlpsweep("predict tuned.h5 new.csv --interval 0.9").stdout))
    inside = (printed["low"] <= y) & (y <= printed["high"])
    assert 0.87 < inside.mean() < 0.94
    widths = (printed["high"] - printed["low"]).groupby(x[:, 1] > 0).median()
    np.testing.assert_allclose(widths, 2 * 1.645 * np.array([0.1, 0.5]), rtol=0.2)


def test_r_squared_is_of_the_scored_rows_own_spread(mlpsweep):
    random = np.random.default_rng(0)
    x = np.r_[random.normal(size=300), random.normal(size=100) / 50]
    part = np.repeat(["train", "validation", "test"], [240, 60, 100])
    table = pd.DataFrame({"x": x, "part": part, "y": 10 * x + random.normal(size=400)})
    table.to_csv(mlpsweep.folder / "t.csv", index=False)
    answer = answer_of(mlpsweep, "t.csv --split column:part -o t.h5")
    assert answer["r_squared"] == pytest.approx(1 - answer["error"] ** 2 / np.var(table["y"][300:]))
    assert answer["r_squared"] < 0.15


def test_the_stored_model_is_the_one_that_was_scored(mlpsweep):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 2))
    part = np.tile(["train", "train", "validation", "test"], 50)
    table = pd.DataFrame(x, columns=["x", "z"]).assign(part=part, y=3 * x[:, 0] - x[:, 1])
    table.to_csv(mlpsweep.folder / "t.csv", index=False)
    table[part == "test"].to_csv(mlpsweep.folder / "test.csv", index=False)
    one = "--trainer sgd --scale none --hidden 8 --rate 0.03 --decay 0"
    answer = answer_of(mlpsweep, f"t.csv --split column:part {one} -o t.h5")
    measured = json.loads(mlpsweep("score t.h5 test.csv --json").stdout)
    assert measured["error"] == pytest.approx(answer["error"], rel=1e-3)


def test_an_input_that_is_the_target_in_disguise_is_named_in_the_answer(mlpsweep):
    x = np.random.default_rng(0).normal(size=(200, 3))
    y = x[:, 0] + np.random.default_rng(1).normal(size=200)
    assert "x3" in tune(mlpsweep, np.c_[x, 1.8 * y + 32], y, "--effort quick")["leaks"]
    assert "x3" in mlpsweep("summary tuned.h5").stdout.split("Columns that matter")[0]
    assert tune(mlpsweep, x, y, "--effort quick")["leaks"] == ""


def test_shuffled_labels_score_at_chance_and_it_says_so(mlpsweep):
    answers = [shuffled_trial(mlpsweep, 200, seed) for seed in range(10)]
    assert sum(a["error_low"] <= 0.5 <= a["error_high"] and not a["learnt"] for a in answers) >= 8
    assert "Nothing was learnt" in mlpsweep("tune table.csv --target y -o tuned.h5").stdout


def test_replicates_do_not_pass_for_learning(mlpsweep):
    random = np.random.default_rng(0)
    samples = np.repeat(np.arange(60), 5)
    x = random.normal(size=(60, 10))[samples] + 0.01 * random.normal(size=(300, 10))
    labels = random.permutation(["a", "b"] * 30)[samples]
    table = pd.DataFrame(x).add_prefix("x").assign(sample=[f"S{n}" for n in samples], y=labels)
    table.to_csv(mlpsweep.folder / "t.csv", index=False)
    grouped = answer_of(mlpsweep, "t.csv -o a.h5")
    assert not grouped["learnt"]
    assert grouped["error_high"] - grouped["error_low"] > 0.2  # As for 60 rows, and not 300.
    assert answer_of(mlpsweep, "t.csv --group none --ignore sample -o b.h5")["error"] < 0.05


def test_oversampled_answers_to_a_survey_do_not_pass_for_learning(mlpsweep):
    random = np.random.default_rng(0)
    x, labels = random.integers(1, 6, (200, 8)), random.choice(["a", "b"], 200)
    drawn = random.integers(0, 200, 600)
    assert not tune(mlpsweep, x[drawn], labels[drawn])["learnt"]


def test_copied_rows_do_not_pass_for_learning_but_natural_repeats_are_split(mlpsweep):
    random = np.random.default_rng(0)
    x, labels = random.normal(size=(100, 10)), random.permutation(["a", "b"] * 50)
    copies = random.permutation(np.arange(400) % 100)
    assert not tune(mlpsweep, x[copies], labels[copies])["learnt"]
    bits = random.integers(2, size=(400, 5))
    assert (
        tune(mlpsweep, bits, np.where(bits[:, :3].sum(axis=1) % 2, "odd", "even"))["error"] < 0.02
    )
    assert "repeat" not in mlpsweep("plan --data table.csv --target y --epochs 1").stdout


def test_class_weights_do_not_turn_noise_into_learning(mlpsweep):
    random = np.random.default_rng(0)
    write(
        mlpsweep.folder / "t.csv",
        random.normal(size=(400, 5)),
        random.choice(["a", "b"], 400, p=[0.9, 0.1]),
    )
    assert not answer_of(mlpsweep, "t.csv --class-weights balanced -o t.h5")["learnt"]
