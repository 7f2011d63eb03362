"""The best value of a setting, and how the best rate scales with width."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .outcome import Outcome, smooth_outcome_of
from .stats import Estimate, Means, fit_power_law, resample_means

MIN_USABLE = 0.5  # A cell in which most runs failed is censored: it cannot be the best.
MIN_WIDTHS = 3  # A line through two points has no interval.


@dataclass(frozen=True)
class Minimum:
    """Where the mean is least along one setting, in each draw."""

    line: Means  # In rising order of the setting.
    setting: str
    index: NDArray[Any]

    @property
    def position(self) -> NDArray[Any]:
        return self._values.take(self.index)

    @property
    def height(self) -> NDArray[Any]:
        return self._heights(self.index)

    @property
    def bracketed(self) -> bool:
        """Whether worse values were seen on both sides. The grid's edge is not an optimum."""
        return bool(0 < self.index[0] < len(self.line) - 1)

    def estimate(self) -> Estimate:
        """The best value on the grid. A draw on an edge leaves that end of the interval open."""
        if not self.bracketed:
            return Estimate(self.position[0])
        edges = [self.index == 0, self.index == len(self.line) - 1]
        return self.line.estimate(np.select(edges, [-np.inf, np.inf], self.position))

    def interpolated(self) -> NDArray[Any]:
        """The vertex of the parabola, in logarithms, through the minimum and its neighbours."""
        rows = np.clip(self.index + np.array([[-1], [0], [1]]), 0, len(self.line) - 1)
        x = np.log(self._values)[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = np.diff(np.log(self._heights(rows)), axis=0) / np.diff(x, axis=0)
            middles = (x[1:] + x[:-1]) / 2
            vertex = middles[0] + (middles[1] - middles[0]) * slopes[0] / (slopes[0] - slopes[1])
        # Beside a censored cell or an edge the curve's shape is unknown: stay on the grid.
        known = (self.line.cells["usable"].to_numpy() >= MIN_USABLE)[rows].all(axis=0)
        return np.asarray(np.exp(np.where(known & np.isfinite(vertex), vertex, x[1])))

    @property
    def _values(self) -> NDArray[Any]:
        return np.asarray(self.line.cells[self.setting], dtype=float)

    def _heights(self, rows: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(self.line.draws[rows, np.arange(len(self.index))])


def find_minimum(line: Means, setting: str, *, first: bool = False) -> Minimum | None:
    """The lowest mean or, with `first`, the first local minimum. None if all cells are censored."""
    usable = line.cells["usable"].to_numpy() >= MIN_USABLE
    if not usable.any():
        return None
    heights = np.where(usable[:, None], line.draws, np.inf)
    if not first:
        return Minimum(line, setting, heights.argmin(axis=0))
    following = np.vstack([heights[1:], np.full_like(heights[:1], np.inf)])
    return Minimum(line, setting, (heights < following).argmax(axis=0))


def best_rates(grid: Means, *, first: bool) -> dict[int, Minimum]:
    """The minimum over rates at each width that has one."""
    minima = {
        width: find_minimum(line, "effective_rate", first=first)
        for width, line in grid.split("hidden").items()
    }
    return {width: minimum for width, minimum in minima.items() if minimum}


def by_width(minima: dict[int, Minimum], draws: list[NDArray[Any]]) -> Means:
    """A statistic of each width's minimum, as a line of its own."""
    blocks = [minimum.line.cells["blocks"].min() for minimum in minima.values()]
    cells = pd.DataFrame({"hidden": list(minima), "usable": 1.0, "blocks": blocks})
    return Means(cells, np.array(draws))


def interpolated_rates(minima: dict[int, Minimum]) -> Means:
    """The best rate at each width whose minimum is bracketed."""
    inside = {width: minimum for width, minimum in minima.items() if minimum.bracketed}
    return by_width(inside, [minimum.interpolated() for minimum in inside.values()])


@dataclass(frozen=True)
class RateLaw:
    """best rate = factor x width ^ exponent, fitted without the widest net and checked on it."""

    outcome: Outcome
    minima: dict[int, Minimum]
    rates: Means  # The best rate at each bracketed width, the widest included.
    widest: int
    factor: float
    exponent: Estimate
    miss: Estimate  # The widest net's best rate over the predicted one.

    def predict(self, width: float | NDArray[Any]) -> NDArray[Any]:
        return self.factor * np.power(width, self.exponent.value)


def fit_rate_law(runs: pd.DataFrame) -> RateLaw | None:
    """The law for runs that differ only in width and rate. None if too few optima are bracketed."""
    runs = runs[(runs["effective_rate"] > 0) & (runs["hidden"] > 0)]
    if runs.empty:
        return None
    outcome = smooth_outcome_of(runs)
    grid = resample_means(runs, ["hidden", "effective_rate"], *outcome.scores(runs))
    # Epochs can dip a second time just before training fails, which is no rate to extrapolate.
    minima = best_rates(grid, first=outcome.censored)
    rates = interpolated_rates(minima)
    widest = runs["hidden"].max()
    fitted = rates.take(rates.cells["hidden"] < widest)
    if len(fitted) < MIN_WIDTHS:
        return None
    law = fit_power_law(fitted, ["hidden"])
    miss = Estimate()
    if len(fitted) < len(rates):
        slope, level = np.polyfit(np.log(fitted.cells["hidden"]), np.log(fitted.draws), 1)
        miss = rates.estimate(rates.draws[-1] / np.exp(level + slope * np.log(widest)))
    return RateLaw(outcome, minima, rates, widest, law.factor, law.exponents["hidden"], miss)
