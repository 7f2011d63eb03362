"""Any result over any axes of a sweep, and two configs side by side."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..axes import column_of, group_numbers
from ..comparing import Comparison, Names, columns_of, profile, result_of
from ..wording import (
    ZERO_WORDS,
    count,
    describe,
    interval,
    job_key,
    listing,
    natural_order,
    number,
    setting_label,
)
from . import style
from .cells import Cells, side_of
from .style import BLUE, GREY, INK

STATISTICS = ["config_id", "mean", "low", "high"]
MAX_LEGEND = 16


def curve(
    runs: pd.DataFrame,
    x: str,
    y: str = "",
    ax: Axes | None = None,
    *,
    by: Names = (),
    best_over: Names | None = None,
) -> Axes:
    """The mean of the result `y` against the setting `x`, with 95% intervals over seeds.

    Each point is the best config over the axes `best_over`; see `mlpsweep.profile`. Each value of
    `by`, and of any other axis that remains, has a line of its own.
    """
    x, y = column_of(runs, x), result_of(runs, y)
    points = profile(runs, [x, *columns_of(runs, by)], y, best_over=best_over)
    keys = [name for name in points if name not in (x, *STATISTICS)]
    if runs[y].min() >= 0:
        points["low"] = points["low"].mask(points["low"].between(-np.inf, 0, "neither"), 0)
    ax = style.axes(ax)
    points = points.assign(place=_lay_out_x(ax, points[x]))
    points = points.sort_values([*keys, "place"], key=natural_order)
    lines = [line for _, line in points.groupby(group_numbers(points, keys))]
    ordered = len(keys) == 1 and pd.api.types.is_numeric_dtype(points[keys[0]])
    named = style.thin(range(len(lines)), MAX_LEGEND)
    for place, looks in enumerate(style.line_styles(len(lines), ordered=ordered)):
        line = lines[place]
        label = style.literal(describe(line.iloc[0], keys)) if place in named else None
        if pd.api.types.is_numeric_dtype(line[x]):
            _draw_line(ax, line, label, looks)
        else:
            _draw_dots(ax, line, label, looks, shift=0.5 * (place + 0.5) / len(lines) - 0.25)

    label, unit = _result_label(runs, y)
    ax.set(xlabel=setting_label(runs, x), ylabel=label)
    if unit == 1 and 0 < 20 * points["mean"].min() < points["mean"].max():
        style.log_y(ax, label)
    style.show_times(ax.yaxis, unit)
    style.legend(ax, **(style.ABOVE | {"ncol": 2} if len(lines) > 3 else {}))
    return ax


def _lay_out_x(ax: Axes, values: pd.Series) -> Any:
    """Gives the x axis a scale that suits a setting, and returns where each value goes."""
    if values.dtype.kind not in "if" or (values.name in ZERO_WORDS and not values.all()):
        side = side_of(values)
        style.name_x_ticks(ax, [style.literal(each) for each in side.labels] or [""])
        ax.set_xlim(-0.5, max(1, len(side.labels)) - 0.5)
        ax.grid(False, axis="x")
        return side.places
    distinct = np.unique(values)
    positive = distinct[distinct > 0]
    steps = np.diff(distinct)
    if len(steps) > 1 and len(positive) and distinct[0] >= 0 and steps.max() > 2.5 * steps.min():
        style.log_x(ax, "", distinct)
    elif len(distinct) <= 10:
        ax.set_xticks(distinct, side_of(values).labels)
    return values


def _draw_line(ax: Axes, line: pd.DataFrame, label: str | None, looks: dict[str, Any]) -> None:
    ax.plot(line["place"], line["mean"], label=label, **looks)
    known = line[np.isfinite(line["low"])]
    if len(known) == 1:
        ax.vlines(known["place"], known["low"], known["high"], looks["color"], alpha=0.5)
    elif len(known):
        bounds = known["place"], known["low"], known["high"]
        ax.fill_between(*bounds, color=looks["color"], alpha=0.16, linewidth=0)


def _draw_dots(
    ax: Axes, line: pd.DataFrame, label: str | None, looks: dict[str, Any], shift: float
) -> None:
    ax.plot(line["place"] + shift, line["mean"], label=label, **looks | {"linestyle": ""})
    known = line[np.isfinite(line["low"])]
    ax.vlines(known["place"] + shift, known["low"], known["high"], looks["color"], alpha=0.6)


def map(
    runs: pd.DataFrame,
    x: str,
    y: str,
    value: str = "",
    ax: Axes | None = None,
    *,
    best_over: Names | None = None,
) -> Axes:
    """The mean of the result `value` over two settings. A cell shows half of its 95% interval.

    Each cell is the best config over the axes `best_over`; see `mlpsweep.profile`. It is the mean
    over any other axis that remains.
    """
    x, y, value = column_of(runs, x), column_of(runs, y), result_of(runs, value)
    points = profile(runs, [x, y], value, best_over=best_over)
    points = points.assign(reach=(points["high"] - points["low"]) / 2)
    label, unit = _result_label(runs, value)
    if others := [name for name in points if name not in (x, y, "reach", *STATISTICS)]:
        means = points.groupby(group_numbers(points, [x, y]))["mean"].transform("mean")
        points = points.assign(mean=means, reach=np.nan)
        label += f",\naveraged over {listing(job_key(name) for name in others)}"
    ax = style.axes(ax)
    cells = Cells(side_of(points[x]), side_of(points[y]))
    if points["mean"].notna().any():
        means, reach = cells.arrange(points["mean"]), cells.arrange(points["reach"])
        cells.colour(ax, means, label, spanned=means, reach=reach, unit=unit)
    cells.label(ax, setting_label(runs, x), setting_label(runs, y))
    return ax


def _result_label(runs: pd.DataFrame, value: str) -> tuple[str, float]:
    """An axis's label, and the factor by which its numbers are shown."""
    name, tasks = value.replace("_", " "), set(runs["task"].unique())
    if value.endswith("_error") and tasks == {"classify"}:
        return f"mean {name} (%)", 100
    return f"mean {name.replace('error', 'RMSE') if tasks == {'regress'} else name}", 1


def paired(comparison: Comparison, ax: Axes | None = None) -> Axes:
    """Each pair's difference in a `mlpsweep.compare`, and their mean with its interval."""
    ax = style.axes(ax)
    differences = comparison.pairs["first"] - comparison.pairs["second"]
    jitter = np.random.default_rng(0).uniform(0.3, 1, len(differences))
    ax.axvline(0, color=GREY, linewidth=0.8)
    ax.scatter(differences, jitter, 14, BLUE, alpha=0.55, linewidths=0,
               label=count(len(differences), "pair"))  # fmt: skip
    ax.plot([comparison.low, comparison.high], [0, 0], "|-", color=INK, markersize=8)
    label = f"mean {number(comparison.difference)} ({interval(comparison.estimate)})"
    ax.plot(comparison.difference, 0, "o", color=INK, label=label)
    name = comparison.value.replace("_", " ")
    ax.set(xlabel=f"{name} of the first config less the second", yticks=[], ylim=(-0.3, 1.6))
    style.legend(ax)
    return ax
