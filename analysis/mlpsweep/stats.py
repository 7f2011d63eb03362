"""Estimates with 95% intervals: means resampled over seeds, power laws, shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

TAIL = 0.025  # Each side of a 95% interval.
MIN_BLOCKS = 3  # Fewer seeds or shuffles than this give no interval.
MAX_BLOCKS = 200  # More are pooled into this many, which stay independent.
RESAMPLES = 2000
MAX_DRAWS = 20_000_000  # Over all cells; a huge grid gets fewer resamples.


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval. Unknown is NaN; an end that the data leave open is infinite."""

    value: float = np.nan
    low: float = -np.inf
    high: float = np.inf


@dataclass(frozen=True)
class Means:
    """The mean of a measure in each cell of a grid, as observed and in bootstrap resamples.

    A statistic computed down every column of `draws` is thus bootstrapped: see `estimate`.
    """

    cells: pd.DataFrame  # Sorted keys, `usable` (the share of such runs) and `blocks`.
    draws: NDArray[Any]  # Cells x draws. Column 0 holds the observed means.

    def __len__(self) -> int:
        return len(self.cells)

    def take(self, rows: Any) -> "Means":
        rows = np.asarray(rows)
        return Means(self.cells.iloc[rows].reset_index(drop=True), self.draws[rows])

    def where(self, **keys: Any) -> "Means":
        return self.take(matches(self.cells, keys))

    def split(self, key: str) -> dict[Any, "Means"]:
        return {value: self.take(rows) for value, rows in self.cells.groupby(key).indices.items()}

    def estimate(self, statistic: NDArray[Any]) -> Estimate:
        """The interval of a statistic of these cells, given its value in each draw."""
        blocks = self.cells["blocks"].min()
        if blocks < MIN_BLOCKS:
            return Estimate(statistic[0])
        # Plain percentiles are too narrow for few seeds: widen them as Student's t widens z.
        tail = special.ndtr(-np.sqrt(blocks / (blocks - 1)) * _student(blocks - 1))
        low = np.quantile(statistic, tail, method="lower")
        return Estimate(statistic[0], low, np.quantile(statistic, 1 - tail, method="higher"))


def matches(table: pd.DataFrame, keys: dict[str, Any]) -> NDArray[Any]:
    """Which rows have all of these values."""
    found = np.ones(len(table), dtype=bool)
    for name, value in keys.items():
        found &= (table[name] == value).to_numpy()
    return found


def resample_means(runs: pd.DataFrame, keys: Sequence[str], values: Any, usable: Any) -> Means:
    """Means of `values` over the runs that share `keys`.

    All cells see the same shuffles and seeds, so these are resampled whole, which keeps
    comparisons paired: shuffles if there are enough of them, otherwise seeds.
    """
    block_name = "split" if runs["split"].nunique() >= MIN_BLOCKS else "seed"
    block = pd.factorize(runs[block_name], sort=True)[0] % MAX_BLOCKS
    grouped = pd.Series(np.asarray(usable), runs.index).groupby([runs[key] for key in keys])
    cells = grouped.mean().rename("usable").reset_index()
    shape = len(cells), block.max() + 1
    slot = grouped.ngroup().to_numpy() * shape[1] + block
    counts = np.bincount(slot, minlength=shape[0] * shape[1]).reshape(shape)
    sums = np.bincount(slot, values, minlength=counts.size).reshape(shape)

    resamples = int(np.clip(MAX_DRAWS // len(cells), 100, RESAMPLES))
    drawn = np.random.default_rng(0).multinomial(shape[1], [1 / shape[1]] * shape[1], resamples)
    # The tiny weight gives a cell its observed mean in a resample that has none of its blocks.
    weights = np.vstack([np.ones(shape[1]), np.maximum(drawn, 1e-100)]).T
    return Means(cells.assign(blocks=(counts > 0).sum(axis=1)), sums @ weights / (counts @ weights))


@dataclass(frozen=True)
class PowerLaw:
    """y = factor x the product of each variable to its exponent."""

    factor: float
    exponents: dict[str, Estimate]


def fit_power_law(means: Means, variables: Sequence[str]) -> PowerLaw:
    """Least squares on logarithms, over those of the variables that vary.

    An interval covers both the bootstrap's, which sees the seeds' noise, and the regression's,
    which sees how badly a power law fits.
    """
    varied = [name for name in variables if means.cells[name].nunique() > 1]
    design = np.column_stack([np.ones(len(means)), np.log(means.cells[varied].to_numpy(float))])
    freedom = len(means) - design.shape[1]
    if freedom < 1 or np.linalg.matrix_rank(design) < design.shape[1]:
        return PowerLaw(np.nan, {})
    inverse = np.linalg.pinv(design)
    fits = inverse @ np.log(means.draws)
    residuals = np.log(means.draws[:, 0]) - design @ fits[:, 0]
    errors = np.sqrt(residuals @ residuals / freedom * (inverse**2).sum(axis=1))
    exponents = {}
    for name, fit, reach in zip(varied, fits[1:], _student(freedom) * errors[1:], strict=True):
        seeds = means.estimate(fit)
        exponents[name] = Estimate(
            fit[0], min(seeds.low, fit[0] - reach), max(seeds.high, fit[0] + reach)
        )
    return PowerLaw(np.exp(fits[0, 0]), exponents)


def crossed_mean(parts: pd.DataFrame, weights: pd.DataFrame) -> Estimate:
    """The mean of the shuffles' values. Each is the sum of a row of `parts`; columns are seeds.

    A seed starts from the same weights on every shuffle, so more shuffles do not average out its
    luck, nor more seeds a shuffle's: the interval has a term for each. Rows of `weights` sum to 1.
    """
    values = parts.sum(axis=1)
    shuffles, mean = len(values), values.mean()
    seeds = 1 / (weights.mean() ** 2).sum() if shuffles else 0  # The effective number of seeds.
    if min(shuffles, round(seeds)) < MIN_BLOCKS:
        return Estimate(mean)
    misses = (parts - weights.mul(values, axis=0)).to_numpy() / shuffles
    by_shuffle = (_student(shuffles - 1) * values.sem()) ** 2
    by_seed = _student(seeds - 1) ** 2 * (misses.sum(axis=0) ** 2).sum() * seeds / (seeds - 1)
    in_both = special.ndtri(TAIL) ** 2 * (misses**2).sum()  # Each run's own noise.
    reach = np.sqrt(by_shuffle + max(0, by_seed - in_both))
    return Estimate(mean, mean - reach, mean + reach)


def mean_over_seeds(runs: pd.DataFrame) -> Estimate:
    """The mean `score` of one config's runs, with Student's interval over seeds or shuffles.

    The folds of one shuffle share their rows, so they count as one.
    """
    runs = runs[runs["score"].notna()]
    shuffle, seed = (pd.factorize(runs[name])[0] for name in ("split", "seed"))
    scores = runs["score"].to_numpy()
    shape = shuffle.max(initial=-1) + 1, seed.max(initial=-1) + 1
    mean = scores.mean() if len(scores) else np.nan
    if max(shape) < MIN_BLOCKS:
        return Estimate(mean)
    if min(shape) >= MIN_BLOCKS:
        cell = shuffle * shape[1] + seed
        counts, sums = (
            np.bincount(cell, each, np.prod(shape)).reshape(shape) for each in (None, scores)
        )
        sizes = counts.sum(axis=1, keepdims=True)
        crossed = crossed_mean(pd.DataFrame(sums / sizes), pd.DataFrame(counts / sizes))
        reach = crossed.high - crossed.value
    else:
        block = shuffle if shape[0] >= MIN_BLOCKS else seed
        means = np.bincount(block, scores) / np.bincount(block)
        reach = _student(len(means) - 1) * means.std(ddof=1) / np.sqrt(len(means))
    return Estimate(mean, mean - reach, mean + reach)


def share_of(successes: int, trials: int) -> Estimate:
    """A share, with Clopper and Pearson's exact interval."""
    failures = trials - successes
    low = special.betaincinv(successes, failures + 1, TAIL) if successes else 0.0
    high = special.betaincinv(successes + 1, failures, 1 - TAIL) if failures else 1.0
    return Estimate(successes / trials, low, high)


def _student(freedom: float) -> float:
    return float(special.stdtrit(freedom, 1 - TAIL))
