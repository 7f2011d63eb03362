"""Shibata and Ikeda's figures, from runs that `papers.shibata` selects."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..outcome import EPOCHS
from ..papers.shibata import RATE_TIMES_WIDTH, converged_runs, output_weight_rule
from ..traces import curves
from ..wording import TIMES
from . import style
from .style import DISTINCT, INK, VERMILION, WIDTH_LABEL

MAXIMA = {"max_output_weight": "largest output weight", "max_hidden_delta": "largest hidden delta"}


def _lines_by_rate(ax: Axes, means: pd.Series, rates: list[float] | None) -> dict[float, Any]:
    """Draws means indexed by rate and width, and returns each rate's looks."""
    drawn = set(means.index.get_level_values("effective_rate"))
    styles = style.series_styles(rates or sorted(drawn))
    for rate, looks in styles.items():
        if rate in drawn:
            ax.plot(
                means.loc[rate].index,
                means.loc[rate],
                linewidth=1,
                label=f"η = {rate:.3g}",
                **looks,
            )
    return styles


def epochs_by_width(
    runs: pd.DataFrame, ax: Axes | None = None, *, rates: list[float] | None = None
) -> Axes:
    """A panel of Figure 1, from the runs of one shape. `rates` keeps panels' colours alike."""
    ax = style.axes(ax)
    scores, usable = EPOCHS.scores(runs)
    cells = runs.assign(score=scores, usable=usable).groupby(["effective_rate", "hidden"])
    means = cells["score"].mean()
    styles = _lines_by_rate(ax, means, rates)
    for (rate, width), mean in means[~cells["usable"].all()].items():
        if rate in styles:
            ax.plot(width, mean, markerfacecolor="white", **styles[rate])

    table = means.reset_index()
    rule = table[np.isclose(table["effective_rate"] * table["hidden"], RATE_TIMES_WIDTH)][::-1]
    ax.plot(rule["hidden"], rule["score"], color=VERMILION, linewidth=5, alpha=0.45, zorder=1,
            label="η = 32 / hidden")  # fmt: skip
    width = np.sqrt(float(runs["inputs"].iloc[0]) * runs["outputs"].iloc[0])
    ax.axvline(width, color=INK, linestyle=":", linewidth=1, label=f"√(inputs {TIMES} outputs)")
    style.log_x(ax, WIDTH_LABEL, runs["hidden"])
    style.log_y(ax, f"mean {EPOCHS.label}")
    style.legend(ax)
    return ax


def maximum_over_time(runs: pd.DataFrame, column: str, ax: Axes | None = None) -> Axes:
    """A panel of Figure 2: `max_output_weight` or `max_hidden_delta` in each epoch of some runs."""
    ax = style.axes(ax)
    points = curves(runs)
    for run, seed, colour in zip(runs["id"], runs["seed"], cycle(DISTINCT), strict=False):
        curve = points[points["id"] == run]
        ax.plot(curve["epoch"], curve[column], color=colour, linewidth=1.2, label=f"seed {seed}")
    ax.set(xlabel="epoch", ylabel=MAXIMA[column], xlim=(0, None), ylim=(0, None))
    style.legend(ax)
    return ax


def maximum_by_width(
    runs: pd.DataFrame, column: str, ax: Axes | None = None, *, rates: list[float] | None = None
) -> Axes:
    """A panel of Figure 3 (`max_output_weight`) or 4 (`max_hidden_delta`), from one shape."""
    ax = style.axes(ax)
    means = converged_runs(runs).groupby(["effective_rate", "hidden"])[column].mean()
    _lines_by_rate(ax, means, rates)
    widths = np.array([runs["hidden"].min(), runs["hidden"].max()], dtype=float)
    if column == "max_output_weight":
        ax.plot(
            widths, output_weight_rule(widths), "--", color=VERMILION, label="10 / hidden^(2/3)"
        )
    elif len(means):
        level = np.exp(np.log(means * np.sqrt(means.index.get_level_values("hidden"))).mean())
        ax.plot(
            widths, level / np.sqrt(widths), "--", color=VERMILION, label="slope of 1 / √hidden"
        )
    style.log_x(ax, WIDTH_LABEL, runs["hidden"])
    style.log_y(ax, MAXIMA[column])
    style.legend(ax)
    return ax


def neuron_outputs(sample: dict[str, Any], layer: str, ax: Axes | None = None) -> Axes:
    """A panel of Figure 5: 10 `hidden` or 4 `output` neurons of `details(run, "sample")`."""
    ax = style.axes(ax)
    outputs = sample["hidden_output"][:, :10] if layer == "hidden" else sample["output"][:, :4]
    ax.set_prop_cycle(color=DISTINCT)
    ax.plot(sample["epoch"], outputs, linewidth=1)
    style.log_x(ax, "epoch")
    ax.update_datalim([(1, 0), (1, 1)], updatex=False)
    ax.set_ylabel(f"{layer} neurons' outputs")
    return ax
