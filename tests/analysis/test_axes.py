"""Curves, maps and paired comparisons over any axes. Expected values come from pandas and SciPy."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from mlpsweep import compare, load, plots, profile, read
from mlpsweep.stats import mean_over_seeds
from scipy import stats
from support.program import IRIS, Program


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("axes"))
    grid = "--hidden 2,5,40 --rate 0.001,0.01,0.1 --decay 0,0.1 --trainer adam,lm"
    program(f"run --data {IRIS} {grid} --epochs 8 --seeds 4 -o a.h5")
    return read(program.folder / "a.h5")


def new_axes():
    return Figure().subplots()


def best_by_validation(runs, axes):
    means = runs.groupby([*axes, "config_id"], observed=True)[
        ["validation_error", "validation_loss", "test_error"]
    ].mean()
    ranked = means.round(9).sort_values(["validation_error", "validation_loss"]).reset_index()
    return ranked.drop_duplicates(axes).sort_values(axes)


def test_a_curve_shows_the_configs_that_validation_picks_with_students_interval(sweep):
    runs = sweep.runs
    # With the test errors turned round, a choice by them would be another.
    for shown in (runs, runs.assign(test_error=1 - runs["test_error"])):
        expected = best_by_validation(shown, ["hidden"])
        (line,) = plots.curve(shown, "hidden", "test_error", new_axes()).lines
        assert list(line.get_xdata()) == [2, 5, 40]
        np.testing.assert_allclose(line.get_ydata(), expected["test_error"], atol=1e-8)
    for _, point in profile(runs, "hidden", "test_loss").astype(object).iterrows():
        losses = runs["test_loss"][runs["config_id"] == point["config_id"]]
        ends = stats.t.interval(0.95, 3, losses.mean(), stats.sem(losses))
        assert (point["low"], point["high"]) == pytest.approx(ends)


def test_an_axis_that_is_not_searched_has_a_line_for_each_value(sweep):
    ax = plots.curve(sweep.runs, x="hidden", y="test_error", best_over="rate", ax=new_axes())
    assert [line.get_label() for line in ax.lines] == [
        f"trainer = {trainer}, decay = {decay}" for trainer in ("adam", "lm") for decay in (0, 0.1)
    ]


def test_a_map_has_the_best_config_in_each_cell(sweep):
    ax = plots.map(sweep.runs, x="trainer", y="decay", value="test_error", ax=new_axes())
    expected = best_by_validation(sweep.runs, ["decay", "trainer"])["test_error"]
    np.testing.assert_allclose(ax.collections[0].get_array().ravel(), expected, atol=1e-8)
    assert [label.get_text() for label in ax.get_xticklabels()] == ["adam", "lm"]


def test_a_paired_comparison_is_scipys_paired_test(sweep):
    runs = sweep.runs.query("hidden == 5 and decay == 0")
    found = compare(
        runs.sample(frac=1, random_state=0), {"rate": 0.01}, {"trainer": "lm"}, "test_loss"
    )
    first, second = (runs.query(each)["test_loss"] for each in ("rate == 0.01", "trainer == 'lm'"))
    expected = stats.ttest_rel(first, second).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert len(plots.paired(found, new_axes()).collections[0].get_offsets()) == 4
    with pytest.raises(ValueError, match=r"3 configs have .* they differ in rate"):
        compare(runs, {"trainer": "adam"}, {"trainer": "lm"})
    with pytest.raises(ValueError, match="no setting 'hiden'; this sweep varies hidden, rate"):
        profile(sweep.runs, "hiden")


@pytest.mark.parametrize(("shuffles", "seeds"), [(1, 3), (4, 1), (8, 4)])
def test_the_interval_of_a_mean_covers_the_truth(shuffles, seeds):
    random, covered = np.random.default_rng(0), 0
    split, seed = np.divmod(np.arange(shuffles * seeds), seeds)
    for _ in range(200):
        # With one shuffle or one seed, the mean is of that one, and so is the truth.
        luck = [random.normal(size=each) * (each > 1) for each in (shuffles, seeds)]
        score = luck[0][split] + luck[1][seed] + random.normal(size=len(seed))
        found = mean_over_seeds(pd.DataFrame({"split": split, "seed": seed, "score": score}))
        covered += found.low <= 0 <= found.high
    assert 184 <= covered < 200


def test_the_outcome_map_takes_any_configs(sweep):
    configs = sweep.configs
    for chosen, sides in [
        (configs, ("hidden neurons", "learning rate")),
        (configs.query("trainer == 'lm'"), ("hidden neurons", "decay")),
        (configs.query("hidden == 5"), ("decay", "learning rate")),
        (configs.head(1), ("hidden neurons", "learning rate")),
    ]:
        ax = plots.outcome_map(chosen, new_axes())
        assert (ax.get_xlabel(), ax.get_ylabel()) == sides
    cells = plots.outcome_map(configs, new_axes(), x="hidden", y="trainer").collections[1]
    expected = configs.query("cause == ''").groupby(["trainer", "hidden"])["validation_error_mean"]
    np.testing.assert_allclose(cells.get_array().ravel(), 100 * expected.min())


def test_no_figure_crops_its_data(sweep, mlpsweep, tmp_path):
    mlpsweep(f"run --data {IRIS} --trainer sgd --output linear --activation relu --rate 0.01,30 "
             "--hidden 4 --epochs 40 --patience 0 --seeds 1 --trace full -o wild.h5")  # fmt: skip
    wild = load(tmp_path / "wild.h5")
    for ax in [
        plots.error_by_width(sweep.runs, new_axes()),
        plots.curve(sweep.runs, "decay", "train_error", new_axes(), by="hidden"),
        plots.spread(sweep.runs, "rate", new_axes()),
        plots.learning_curves(wild, new_axes()),
        plots.layers(wild.iloc[-1], "deltas", new_axes()),
    ]:
        ax.figure.canvas.draw()
        points = np.vstack([line.get_xydata() for line in ax.lines])
        points = points[np.isfinite(points).all(axis=1)]
        assert (points.min(axis=0) >= ax.viewLim.min).all()
        assert (points.max(axis=0) <= ax.viewLim.max).all()
