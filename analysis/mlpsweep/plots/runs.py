"""Plots of single runs: learning curves, and the spread over seeds."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..outcome import Outcome, outcome_of
from ..traces import curves
from ..wording import job_key, setting_value
from . import style
from .cells import side_of
from .style import BLUE, GREEN, GREY, INK, ORANGE, VERMILION

LOSSES = {
    "training": ("train_loss", BLUE),
    "validation": ("validation_loss", ORANGE),
    "test": ("test_loss", GREEN),
}
MAX_CURVES = 10
MAX_DOTS = 100  # For each value of a setting.


def learning_curves(runs: pd.DataFrame, ax: Axes | None = None, *, by: str | None = None) -> Axes:
    """Loss against epoch for a few of the runs; or training loss, one run for each value `by`."""
    ax = style.axes(ax)
    runs = runs[runs["trace_length"] > 0]
    runs = (
        runs.drop_duplicates(by).sort_values(by)
        if by
        else runs.loc[style.thin(runs.index, MAX_CURVES)]
    )
    points = curves(runs)
    if by:
        for run, looks in style.series_styles(list(runs.index)).items():
            curve = points[points["id"] == runs["id"][run]]
            label = style.literal(f"{job_key(by)} = {setting_value(by, runs[by][run])}")
            ax.plot(curve["epoch"], curve["train_loss"], color=looks["color"], label=label)
    else:
        for label, (column, colour) in LOSSES.items():
            known = points.dropna(subset=[column]) if column in points else points.iloc[:0]
            for place, (_, curve) in enumerate(known.groupby("id")):
                ax.plot(
                    curve["epoch"], curve[column], color=colour, linewidth=1, alpha=0.75,
                    marker="." if len(curve) == 1 else "", label=None if place else label,
                )  # fmt: skip
    style.log_x(ax, "epoch")
    style.log_y(ax, "training loss" if by else "loss")
    style.legend(ax)
    return ax


def spread(
    runs: pd.DataFrame, setting: str, ax: Axes | None = None, *, outcome: Outcome | None = None
) -> Axes:
    """Each run's outcome, and the median, for each value of a setting."""
    ax = style.axes(ax)
    outcome = outcome or outcome_of(runs)
    scores, usable = outcome.scores(runs)
    side = side_of(runs[setting])
    places = side.places
    # The extremes and a random sample, since the first runs all come from the first shuffle.
    lots, jitter = np.random.default_rng(0).uniform(-0.2, 0.2, (2, len(places)))
    shown = pd.Series(lots).groupby(places).rank().to_numpy() <= MAX_DOTS
    for end in ("min", "max"):
        shown[pd.Series(scores).groupby(places).agg(f"idx{end}")] = True
    x = places + jitter

    good, bad = shown & usable, shown & ~usable
    if good.any():
        ax.scatter(x[good], scores[good], 12, BLUE, alpha=0.55, linewidths=0, label="one run")
    if bad.any():
        label = "did not converge" if outcome.censored else "diverged, drawn as the worst"
        ax.scatter(x[bad], scores[bad], 16, VERMILION, marker="^", linewidths=0, label=label)
    medians = pd.Series(scores).groupby(places).median()
    ax.plot(medians.index, medians, color=GREY, linewidth=0.8, zorder=1)
    ax.hlines(medians, medians.index - 0.3, medians.index + 0.3, INK, linewidth=1.5, label="median")

    labels = [style.literal(label) for label in side.labels]
    style.name_x_ticks(ax, labels)
    ax.set(xlabel=job_key(setting), ylabel=outcome.label, xlim=(-0.7, len(labels) - 0.3))
    ax.grid(False, axis="x")
    if 0 < 5 * scores.min() < scores.max():
        style.log_y(ax, outcome.label)
    style.legend(ax)
    return ax
