"""Shibata and Ikeda's claims about the whole grid: the best rate and width, and the power laws."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..claims import Claim, Statement, near_exponent, near_level
from ..optimum import MIN_USABLE, Minimum, best_rates, by_width, find_minimum, interpolated_rates
from ..stats import Estimate, Means, fit_power_law, resample_means
from ..wording import TIMES, count, interval, listing, number
from . import shibata
from .shibata import CELL, RATE_TIMES_WIDTH, SOURCE

BEST_RATE = Statement(
    SOURCE,
    "best-rate",
    "The best rate is 32 / hidden.",
    f"rate {TIMES} hidden at the first minimum of epochs, geometric mean over widths",
)
RATE_EXPONENT = Statement(
    SOURCE,
    "rate-exponent",
    "Doubling the width halves the best rate.",
    "exponent of the best rate in width",
)
BEST_WIDTH = Statement(
    SOURCE,
    "best-width",
    f"The best width is √(inputs {TIMES} outputs).",
    "the fastest width, each at its best rate, over the rule's width",
)
OUTPUT_WEIGHT = Statement(
    SOURCE,
    "output-weight",
    "The largest output weight is 10 / hidden^(2/3), whatever the inputs, outputs and rate.",
    "power law fitted to the configs that converge",
)
HIDDEN_DELTA = Statement(
    SOURCE,
    "hidden-delta",
    "The largest hidden delta goes as outputs^(2/3) / hidden^(1/2), whatever the inputs.",
    "power law fitted to the configs that converge, at equal rate",
)
VARIABLES = {"hidden": "width", "inputs": "inputs", "outputs": "outputs", "effective_rate": "rate"}


def judge(runs: pd.DataFrame) -> Iterator[Claim]:
    """The claims that the runs of `shibata.select` can test."""
    shapes = shibata.shapes(runs)
    if not shapes:
        return
    runs = shibata.plain(runs)
    means = shibata.epoch_means(runs)
    for inputs, outputs in shapes:
        grid, case = means.where(inputs=inputs, outputs=outputs), f"{inputs} {TIMES} {outputs}"
        first, lowest = best_rates(grid, first=True), best_rates(grid, first=False)
        yield _best_rate(grid, first, lowest, case)
        yield _rate_exponent(first, case)
        yield _best_width(grid, first, lowest, np.sqrt(float(inputs) * outputs), case)
    on_grids = pd.MultiIndex.from_frame(runs[["inputs", "outputs"]]).isin(shapes)
    converged = shibata.converged_runs(runs[on_grids])
    yield from _output_weight(converged)
    yield from _hidden_delta(converged)


def _best_rate(
    grid: Means, first: dict[int, Minimum], lowest: dict[int, Minimum], case: str
) -> Claim:
    inside = {width: best for width, best in first.items() if best.bracketed}
    scaled = by_width(inside, [width * best.position for width, best in inside.items()])
    estimate = scaled.estimate(np.exp(np.log(scaled.draws).mean(axis=0))) if inside else Estimate()

    cells = grid.cells
    at_rule = cells[np.isclose(cells["hidden"] * cells["effective_rate"], RATE_TIMES_WIDTH)]
    dips = [
        f"{number(width * best.position[0])} / {width}"
        for width, best in lowest.items()
        if best.index[0] != first[width].index[0]
    ]
    exact = (
        scaled.cells["hidden"][np.isclose(scaled.draws[:, 0], RATE_TIMES_WIDTH)] if inside else []
    )
    remarks = {
        "Exactly so at width": exact,
        "Left out, with no bracketed minimum: width": sorted(set(cells["hidden"]) - set(inside)),
        "Most runs fail at 32 / hidden: width": at_rule["hidden"][at_rule["usable"] < MIN_USABLE],
        "A second, lower dip lies at": dips,
    }
    note = " ".join(f"{text} {listing(items)}." for text, items in remarks.items() if len(items))
    return Claim(BEST_RATE, case, estimate, near_level(RATE_TIMES_WIDTH), note)


def _rate_exponent(first: dict[int, Minimum], case: str) -> Claim:
    rates = interpolated_rates(first)
    exponents = fit_power_law(rates, ["hidden"]).exponents
    note = f"From {count(len(rates), 'width')}."
    return Claim(RATE_EXPONENT, case, exponents.get("hidden", Estimate()), near_exponent(-1), note)


def _fastest_width(minima: dict[int, Minimum], widths: list[int]) -> Minimum | None:
    """The minimum over widths. One at which no rate converges is slower than any other."""
    if not minima:
        return None
    line = by_width(minima, [best.height for best in minima.values()])
    cells = line.cells.set_index("hidden").reindex(widths).reset_index()
    draws = pd.DataFrame(line.draws, list(minima)).reindex(widths).to_numpy()
    return find_minimum(Means(cells, draws), "hidden")


def _best_width(
    grid: Means, first: dict[int, Minimum], lowest: dict[int, Minimum], rule: float, case: str
) -> Claim:
    widths = sorted(set(grid.cells["hidden"]))
    best, other = _fastest_width(first, widths), _fastest_width(lowest, widths)
    if not best or not other:
        return Claim(BEST_WIDTH, case, Estimate(), near_level(1), "No width converged.")
    width = best.estimate()
    note = f"Fastest: {width.value:.0f}, in {number(best.height[0])} epochs; the rule: {rule:.0f}."
    if not best.bracketed:
        note += " That is the grid's edge, so no optimum."
    if other.index[0] != best.index[0]:
        note += f" Counting second dips: {other.position[0]:.0f}, in {number(other.height[0])}."
    ratio = Estimate(width.value / rule, width.low / rule, width.high / rule)
    return Claim(BEST_WIDTH, case, ratio, near_level(1), note)


def _means_of(runs: pd.DataFrame, column: str) -> Means | None:
    runs = runs[runs[column] > 0]
    return resample_means(runs, CELL, runs[column], runs[column] > 0) if len(runs) else None


def _exponents(statement: Statement, means: Means, claimed: dict[str, float]) -> Iterator[Claim]:
    fitted = fit_power_law(means, list(VARIABLES)).exponents
    scaled_rates = (means.cells["hidden"] * means.cells["effective_rate"]).round(6)
    calm = fit_power_law(means.take(scaled_rates <= RATE_TIMES_WIDTH), list(VARIABLES)).exponents
    for name, exponent in claimed.items():
        if name in fitted:
            case = f"exponent in {VARIABLES[name]}"
            note = ""
            if part := calm.get(name):
                note = f"At rates up to 32 / hidden: {number(part.value, 2)} ({interval(part, 2)})."
            yield Claim(statement, case, fitted[name], near_exponent(exponent), note)


def _output_weight(runs: pd.DataFrame) -> Iterator[Claim]:
    if means := _means_of(runs, "max_output_weight"):
        ratios = means.draws / shibata.output_weight_rule(means.cells[["hidden"]].to_numpy())
        level = means.estimate(np.exp(np.log(ratios).mean(axis=0)))
        note = (
            f"Geometric mean of {count(len(means), 'config')}, which range from "
            f"{number(ratios[:, 0].min(), 2)} to {number(ratios[:, 0].max(), 2)}."
        )
        yield Claim(OUTPUT_WEIGHT, "weight over the rule's", level, near_level(1), note)
        claimed = {"hidden": -2 / 3, "inputs": 0, "outputs": 0, "effective_rate": 0}
        yield from _exponents(OUTPUT_WEIGHT, means, claimed)


def _hidden_delta(runs: pd.DataFrame) -> Iterator[Claim]:
    if means := _means_of(runs, "max_hidden_delta"):
        claimed = {"hidden": -1 / 2, "outputs": 2 / 3, "inputs": 0}
        yield from _exponents(HIDDEN_DELTA, means, claimed)
