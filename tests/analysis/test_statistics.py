"""The statistics, on synthetic runs whose truth is planted."""

import numpy as np
import pandas as pd
import pytest
from mlpsweep.claims import Range
from mlpsweep.optimum import fit_rate_law
from mlpsweep.papers import wang
from mlpsweep.stats import Estimate, fit_power_law, resample_means, share_of

TRIALS = 200
WIDTHS = 20 * 2 ** np.arange(6)
RATES = 2.0 ** np.arange(-11, 4)
CAP = 3000


def product(**values):
    return pd.MultiIndex.from_product(values.values(), names=values).to_frame(index=False)


def share_of_trials(succeeds):
    return np.mean([succeeds(np.random.default_rng(trial)) for trial in range(TRIALS)])


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def finds(estimate, planted):
    """Whether the interval holds the planted value, and holds zero only if none was planted."""
    return covers(estimate, planted) and covers(estimate, 0) == (planted == 0)


def seed_noise(runs, random, size):
    """Factors with a part that a seed brings to all its runs, and a part that is each run's own."""
    shared = random.normal(size=runs["seed"].max() + 1)[runs["seed"]]
    return np.exp(size * (shared + random.normal(size=len(runs))))


def rate_sweep(random, exponent, rates=RATES):
    """Epochs fall as 1 / rate up to the best rate, then rise steeply, until runs hit the cap."""
    runs = product(hidden=WIDTHS, effective_rate=rates, seed=range(10))
    best = random.uniform(0.2, 0.4) * (runs["hidden"] / WIDTHS[0]) ** exponent
    over = runs["effective_rate"] / best
    epochs = 50 * (1 / over + over**2 / 2) * seed_noise(runs, random, 0.1)
    return runs.assign(
        epochs=np.minimum(epochs, CAP),
        stop=np.where(epochs < CAP, "converged", "epoch_limit"),
        epoch_cap=CAP,
        tolerance=0.01,
        split=-1,
    )


@pytest.mark.parametrize("exponent", [-0.7, 0])
def test_the_rate_law_finds_the_planted_exponent_and_predicts_the_widest_net(exponent):
    def succeeds(random):
        law = fit_rate_law(rate_sweep(random, exponent))
        return finds(law.exponent, exponent) and 0.5 < law.miss.low < law.miss.high < 2

    assert share_of_trials(succeeds) >= 0.9


def test_the_widest_net_is_left_out_of_the_law_and_can_refute_it():
    runs = rate_sweep(np.random.default_rng(0), -1)
    honest = fit_rate_law(runs)
    runs.loc[runs["hidden"] == WIDTHS[-1], "effective_rate"] *= 8
    shifted = fit_rate_law(runs)
    assert shifted.exponent == honest.exponent
    assert shifted.miss.value == pytest.approx(8 * honest.miss.value)


def test_a_best_rate_on_the_grids_edge_gives_no_law():
    assert fit_rate_law(rate_sweep(np.random.default_rng(0), 0, RATES[RATES < 0.1])) is None


def test_runs_that_diverge_at_once_do_not_pass_for_the_fastest():
    runs = rate_sweep(np.random.default_rng(0), -1)
    capped = fit_rate_law(runs)
    runs.loc[runs["stop"] == "epoch_limit", ["stop", "epochs"]] = "diverged", 1
    assert fit_rate_law(runs).exponent == capped.exponent


@pytest.mark.parametrize("planted", [{"hidden": -0.5, "outputs": 2 / 3}, {}], ids=["some", "none"])
def test_a_power_law_finds_the_planted_exponents(planted):
    runs = product(hidden=WIDTHS, outputs=[10, 100, 1000], seed=range(10), split=[-1])
    truth = {"hidden": 0, "outputs": 0} | planted
    clean = 3 * runs["hidden"] ** truth["hidden"] * runs["outputs"] ** truth["outputs"]

    def succeeds(random):
        values = clean * seed_noise(runs, random, 0.3)
        found = fit_power_law(resample_means(runs, list(truth), values, values > 0), list(truth))
        return all(finds(found.exponents[name], truth[name]) for name in truth)

    assert share_of_trials(succeeds) >= 0.9


def size_sweep(random, points_per_ten, shuffles=10, seeds=wang.SEEDS):
    """Wide nets reach lower validation errors, which alone would pass for an effect of size.

    Each shuffle has its own level of test error, and its own slope around the planted one.
    """
    runs = product(split=range(shuffles), hidden=range(2, 16), seed=range(seeds))
    mistakes = random.binomial(37, 0.16 - 0.008 * runs["hidden"])
    level = random.uniform(0.05, 0.12, shuffles)[runs["split"]]
    slope = random.normal(points_per_ten, 0.3, shuffles)[runs["split"]] / 1000
    chance = level + 0.01 * mistakes + slope * runs["hidden"]
    return runs.assign(validation_error=mistakes / 37, test_error=random.binomial(38, chance) / 38)


@pytest.mark.parametrize(("planted", "verdict"), [(2.5, "fails"), (0, "holds")])
def test_the_size_effect_is_found_where_planted_and_only_there(planted, verdict):
    def succeeds(random):
        claim = wang.judge(size_sweep(random, planted), "synthetic")
        return finds(claim.estimate, planted) and claim.verdict == verdict

    assert share_of_trials(succeeds) >= 0.9


def test_many_seeds_on_one_shuffle_decide_nothing():
    claim = wang.judge(size_sweep(np.random.default_rng(0), 0, shuffles=1), "synthetic")
    assert claim.verdict == "undecided"


def test_lucky_initial_weights_that_all_shuffles_share_are_no_size_effect():
    def succeeds(random):
        runs = size_sweep(random, 0, shuffles=50, seeds=5)
        runs["test_error"] += random.normal(0, 0.03, (16, 5))[runs["hidden"], runs["seed"]]
        return covers(wang.size_effect(runs), 0)

    assert share_of_trials(succeeds) >= 0.9


def test_a_share_has_the_exact_binomial_interval():
    assert share_of(20, 20).low == pytest.approx(0.025 ** (1 / 20))
    assert share_of(0, 20).high == pytest.approx(1 - 0.025 ** (1 / 20))


@pytest.mark.parametrize(
    ("accepted", "estimate", "verdict"),
    [
        (Range(1, 2), Estimate(1.5, 1, 2), "holds"),
        (Range(16, 64), Estimate(20, 16 - 1e-14, 25), "holds"),
        (Range(1, 2), Estimate(1.5, 1.2, 2.1), "undecided"),
        (Range(1, 2), Estimate(3, 2.1, np.inf), "fails"),
        (Range(1, 2), Estimate(1.5), "undecided"),
        (Range(high=1), Estimate(1, 1, 1), "fails"),
        (Range(low=0), Estimate(0.5, 0, 1), "undecided"),
    ],
)
def test_a_verdict_rests_on_the_whole_interval(accepted, estimate, verdict):
    assert accepted.judge(estimate) == verdict
