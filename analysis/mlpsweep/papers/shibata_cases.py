"""Shibata and Ikeda's claims about single nets, their side experiments and their open ideas."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..claims import LEVEL_MARGIN, Claim, Range, Statement, near_level
from ..optimum import Minimum, find_minimum
from ..stats import Estimate, Means, resample_means, share_of
from ..traces import details
from ..wording import listing, number
from . import shibata
from .shibata import BALANCED, INITIAL_RANGE, NARROW, PLAIN, SOURCE, TRACED, WIDE

NARROW_CONVERGES = Statement(
    SOURCE,
    "narrow-net",
    "10000-20-10 converges in all 20 runs at rate 0.1, but far more slowly than 10000-160-10.",
    "both nets at rate 0.1",
)
TRADE_OFF = Statement(
    SOURCE,
    "trade-off",
    "Narrow nets saturate their hidden neurons, and wide nets' outputs oscillate.",
    "excess over 10000-160-10 at the end of training, at rate 0.2",
)
COPIES = Statement(
    SOURCE,
    "copies",
    "Four copies of 320 neurons learn faster than 320, and almost as fast as 1280 distinct ones.",
    "the copies' epochs over the other net's",
)
BEST_RANGE = Statement(
    SOURCE,
    "initial-range",
    "With 1,000 inputs, initial weights within ±0.5 learn fastest.",
    "the fastest range",
)
SYMMETRIC = Statement(
    SOURCE,
    "symmetric",
    "Left open: a symmetric activation might help.",
    "epochs over the logistic net's, each at its best rate",
)
LAYER_RATES = Statement(
    SOURCE,
    "layer-rates",
    "Left open: a rate for each layer might help.",
    "epochs at the best hidden-layer rate over those with one rate for both layers",
)

FASTER = Range(high=1)
ALL_OF_TWENTY = Range(0.8, 1)  # The interval of 20 in 20 lies inside; that of 19 in 20 does not.
MAX_CASES = 8  # For each side experiment.


def judge(runs: pd.DataFrame) -> Iterator[Claim]:
    """The claims that the runs of `shibata.select` can test."""
    means = shibata.epoch_means(runs)
    yield from _narrow_net(runs, means)
    yield from _trade_off(runs)
    yield from _copies(means)
    yield from _initial_range(means)
    yield from _symmetric(means)
    yield from _layer_rates(means)


def _ratio(top: Means, bottom: Means) -> tuple[Estimate, str]:
    """One cell's mean epochs over another's, and a note that gives both.

    A mean with capped runs is only a lower bound, which leaves one end of the interval open.
    """
    both = Means(pd.concat([top.cells, bottom.cells]), np.vstack([top.draws, bottom.draws]))
    ratio = both.estimate(top.draws[0] / bottom.draws[0])
    capped = both.cells["usable"].to_numpy() < 1
    over, under = (
        f"{'at least ' if bound else ''}{number(mean)}"
        for mean, bound in zip(both.draws[:, 0], capped, strict=True)
    )
    low, high = -np.inf if capped[1] else ratio.low, np.inf if capped[0] else ratio.high
    return Estimate(ratio.value, low, high), f"Epochs: {over} against {under}."


def _best_cell(best: Minimum) -> Means:
    """A minimum as a cell, chosen afresh in each draw so that the interval pays for the choice."""
    return Means(best.line.cells.iloc[best.index[:1]], best.height[None])


def _variants(means: Means, setting: str, keys: list[str]) -> Iterator[dict[str, Any]]:
    """The keys, and the plain net's other settings, of the cells that change only `setting`."""
    others = {name: value for name, value in PLAIN.items() if name != setting}
    cells = means.where(**others).cells
    changed = cells[cells[setting] != PLAIN[setting]][["inputs", "outputs", *keys]]
    for found in islice(changed.drop_duplicates().to_dict("records"), MAX_CASES):
        yield others | found


def _net(keys: dict[str, Any]) -> str:
    rate = f" at rate {keys['effective_rate']:g}" if "effective_rate" in keys else ""
    return f"{keys['inputs']}-{keys['hidden']}-{keys['outputs']}{rate}"


def _narrow_net(runs: pd.DataFrame, means: Means) -> Iterator[Claim]:
    keys = PLAIN | TRACED | {"effective_rate": 0.1}
    stops = shibata.plain(runs, **keys, hidden=NARROW)["stop"]
    if stops.empty:
        return
    converged = int((stops == "converged").sum())
    share, note = share_of(converged, len(stops)), f"{converged} of {len(stops)}."
    yield Claim(NARROW_CONVERGES, "share that converge", share, ALL_OF_TWENTY, note)
    if balanced := means.where(**keys, hidden=BALANCED):
        ratio, note = _ratio(means.where(**keys, hidden=NARROW), balanced)
        yield Claim(NARROW_CONVERGES, "ratio of epochs", ratio, Range(low=LEVEL_MARGIN), note)


def _trade_off(runs: pd.DataFrame) -> Iterator[Claim]:
    for column, width in (("saturation", NARROW), ("oscillation", WIDE)):
        pair = shibata.plain(runs, **TRACED).dropna(subset=[column])
        pair = pair[pair["hidden"].isin([width, BALANCED])]
        if pair["hidden"].nunique() < 2:
            continue
        means = resample_means(pair, ["hidden"], pair[column], pair[column].notna())
        ours, balanced = (means.where(hidden=each).draws[0] for each in (width, BALANCED))
        note = f"{number(ours[0])} against {number(balanced[0])}."
        if column == "oscillation":
            note += _backtracking(runs)
        excess = means.estimate(ours - balanced)
        yield Claim(TRADE_OFF, f"{column} at width {width}", excess, Range(low=0), note)


def _backtracking(runs: pd.DataFrame) -> str:
    """A note on the whole course of training, since a run that converges always ends calm."""
    detailed = shibata.plain(runs, **TRACED, trace="full")
    lengths = []
    for width, of_width in detailed.groupby("hidden"):
        outputs = [details(run, "sample")["output"] for _, run in of_width.iterrows()]
        wasted = [abs(np.diff(y, axis=0)).sum(axis=0) - abs(y[-1] - y[0]) for y in outputs]
        lengths.append(f"{number(float(np.mean(wasted)) / 2, 2)} at width {width}")
    return f" Over a whole run, an output doubles back by {listing(lengths)}." if lengths else ""


def _copies(means: Means) -> Iterator[Claim]:
    copied = means.where(**PLAIN | {"copies": 4, "hidden": 1280})
    for row in range(min(len(copied), MAX_CASES)):
        cell = copied.take([row])
        keys = {name: cell.cells[name][0] for name in ("inputs", "outputs", "effective_rate")}
        for width, accepted in ((320, FASTER), (1280, Range(1, LEVEL_MARGIN))):
            if other := means.where(**PLAIN, **keys, hidden=width):
                ratio, note = _ratio(cell, other)
                case = f"against {_net(keys | {'hidden': width})}"
                yield Claim(COPIES, case, ratio, accepted, note)


def _initial_range(means: Means) -> Iterator[Claim]:
    for keys in _variants(means.where(inputs=1000), "init_scale", ["hidden", "effective_rate"]):
        line = means.where(**keys)
        line = Means(line.cells.assign(range=INITIAL_RANGE * line.cells["init_scale"]), line.draws)
        if best := find_minimum(line, "range"):
            epochs = zip(line.cells["range"], line.draws[:, 0], strict=True)
            note = "Epochs: " + ", ".join(f"{number(mean)} at {at:g}" for at, mean in epochs) + "."
            yield Claim(BEST_RANGE, _net(keys), best.estimate(), near_level(INITIAL_RANGE), note)


def _against_best_rate(best: Minimum, means: Means, keys: dict[str, Any]) -> tuple[Estimate, str]:
    """A variant's best against the plain net's, if the plain net's best rate is bracketed."""
    net = {name: keys[name] for name in ("inputs", "outputs", "hidden")}
    plain = find_minimum(means.where(**PLAIN, **net), "effective_rate")
    if not plain or not plain.bracketed:
        return Estimate(), "The plain net's best rate is not bracketed by these files."
    return _ratio(_best_cell(best), _best_cell(plain))


def _symmetric(means: Means) -> Iterator[Claim]:
    for keys in _variants(means.where(activation="symmetric"), "activation", ["hidden"]):
        if best := find_minimum(means.where(**keys, activation="symmetric"), "effective_rate"):
            ratio, note = _against_best_rate(best, means, keys)
            yield Claim(SYMMETRIC, _net(keys), ratio, FASTER, note)


def _layer_rates(means: Means) -> Iterator[Claim]:
    for keys in _variants(means, "hidden_rate_factor", ["hidden", "effective_rate"]):
        line = means.where(**keys)
        if not (best := find_minimum(line, "hidden_rate_factor")):
            continue
        if single := line.where(hidden_rate_factor=1):
            ratio, note = _ratio(_best_cell(best), single)
            edge = "" if best.bracketed else ", the grid's edge"
            note += f" Fastest factor: {best.position[0]:g}{edge}."
            yield Claim(LAYER_RATES, _net(keys), ratio, FASTER, note)
        ratio, note = _against_best_rate(best, means, keys)
        yield Claim(LAYER_RATES, f"{_net(keys)}, against the best single rate", ratio, FASTER, note)
