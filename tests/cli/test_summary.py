"""The ranking in /summary, and what `summary` prints."""

import re
import shutil

import numpy as np
import pandas as pd
from support.program import IRIS, ROOT
from support.running import ENDLESS


def test_ranks_follow_the_validation_error_and_never_the_test_error(mlpsweep):
    job = f"run --data {IRIS} --hidden 1..3 --rate 0.003,0.03,1e300 --epochs 15 --seeds 3 -o out.h5"
    text = mlpsweep(job).stdout
    runs, summary = mlpsweep.table("out.h5", "runs"), mlpsweep.table("out.h5", "summary")
    means = runs.groupby("config")[["validation_error", "validation_loss", "test_error"]].mean()
    means["diverged"] = runs.stop.eq("diverged").groupby(runs.config).mean() >= 0.5
    order = means.round(6).sort_values(["diverged", "validation_error", "validation_loss"]).index
    working = order[: (~means.diverged).sum()]
    assert list(summary["rank"][working]) == [1, 2, 3, 4, 5, 6]
    assert not means.test_error[working].is_monotonic_increasing
    assert set(summary.ranked_by) == {"validation_error"}
    best = mlpsweep.table("out.h5", "configs").loc[order[0]]
    assert f"Best: hidden {best.hidden}, rate {best.rate}:" in text


def test_configs_on_other_rows_are_not_ranked_together(mlpsweep):
    for split in ("60/20/20", "none"):
        text = mlpsweep(f"run --data {IRIS} --split {split} --hidden 2,3 --epochs 2 -o o.h5").stdout
    summary = mlpsweep.table("o.h5", "summary")
    assert summary.groupby("contest")["rank"].agg(sorted).tolist() == [[1, 2], [1, 2]]
    assert set(summary.ranked_by) == {"validation_error", "train_loss"}
    assert "iris.csv --split none: 10 runs" in text


def test_the_configs_of_a_search_get_no_rank_even_in_a_file_of_the_first_release(mlpsweep):
    shutil.copy(ROOT / "tests/store/released/format-1.h5", mlpsweep.folder / "old.h5")
    text = mlpsweep("summary old.h5").stdout
    assert "random:3x2: 1 run of 1 config" in text
    assert "Tuned on" in text
    assert "Best" not in text
    assert "not finished" not in text


def test_a_large_grid_shows_every_axis_and_its_rates_in_few_digits(mlpsweep):
    axes = "--trainer sgd,adam --hidden 2,4-3 --rate 0.001..0.1x1.3 --activation tanh,relu"
    text = mlpsweep(f"run --data {IRIS} {axes} --epochs 1 --seeds 1 -o out.h5").stdout
    assert re.search(r"trainer +adam: [\d.]+%, sgd: [\d.]+%", text)
    assert re.search(r"hidden +2: [\d.]+%, 4-3: [\d.]+%", text)
    assert re.search(r"rate +0.001 to 0.0022: .* to 0.0865: [\d.]+%", text)
    assert not re.search(r"[1-9]\d{3}", text)


def test_rates_that_are_close_keep_the_digits_that_tell_them_apart(mlpsweep):
    job = f"run --data {IRIS} --hidden 2,3 --rate 0.012311234,0.012321234 --epochs 1 -o out.h5"
    assert re.search(r"hidden +0.01231 +0.01232", mlpsweep(job).stdout)


def test_each_number_of_patterns_is_named(mlpsweep):
    text = mlpsweep("run --data random:4x2 --patterns 3,6 --hidden 2 --epochs 2 -o out.h5").stdout
    assert "random:4x2 --patterns 3: 5 runs" in text
    assert "random:4x2 --patterns 6: 5 runs" in text


def test_nets_that_only_memorise_noise_are_marked_and_nets_that_learn_are_not(mlpsweep):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(300, 6)), columns=list("abcdey"))
    table.to_csv(mlpsweep.folder / "noise.csv", index=False)
    table.assign(y=table.y + table.a).to_csv(mlpsweep.folder / "signal.csv", index=False)
    for name, marks in [("noise", 2), ("signal", 0)]:
        job = f"run --data {name}.csv --hidden 8 --patience 0 --epochs 30 --seeds 3 -o {name}.h5"
        text = mlpsweep(f"{job} --activation relu,tanh").stdout
        assert mlpsweep.table(f"{name}.h5", "summary").guessing.sum() == marks
        assert ("which is no better than guessing" in text) == (marks > 0)


def test_a_job_that_was_stopped_says_how_much_it_lacks(mlpsweep):
    mlpsweep(f"{ENDLESS} --time-limit 1s -o out.h5", status=75)
    lacking = 400_000 - len(mlpsweep.table("out.h5", "runs"))
    assert f"lacks at least {lacking:,} units" in mlpsweep("summary out.h5").stdout
