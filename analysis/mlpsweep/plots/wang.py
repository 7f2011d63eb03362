"""Wang et al.'s figures, from runs that `papers.wang` selects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..claims import Claim
from ..outcome import error_outcome
from ..papers.wang import MARGIN, WIDTHS
from . import style
from .style import BLUE, GREY, INK, PALE, VERMILION, WIDTH_LABEL


def error_by_width(runs: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """One of Figures 2 to 13, from the runs of one trainer and one validation error."""
    ax = style.axes(ax)
    ax.set(xlabel=WIDTH_LABEL, ylabel="test error (%)")
    # The paper's widths are always in view, so that its panels line up.
    ax.update_datalim([(width, 0) for width in WIDTHS], updatey=False)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    if runs.empty:
        ax.text(0.5, 0.5, "no run ended here", color=GREY, ha="center", transform=ax.transAxes)
        return ax
    outcome = error_outcome("test_error", "test", runs["task"].iloc[0])
    errors = outcome.scaled(runs["test_error"]).rename("error")
    ax.set_ylabel(outcome.label)
    fits = errors.groupby([runs["hidden"], errors]).size().rename("fits").reset_index()
    area = fits["fits"] * min(5, 150 / fits["fits"].max())
    ax.scatter(fits["hidden"], fits["error"], area.clip(lower=2), BLUE, alpha=0.5, linewidths=0,
               label="fits (area shows how many)")  # fmt: skip
    means = errors.groupby(runs["hidden"]).mean()
    ax.plot(means.index, means, "o-", color=VERMILION, markerfacecolor="white", markersize=4,
            linewidth=1, label="mean")  # fmt: skip
    style.legend(ax)
    return ax


def size_effects(claims: Sequence[Claim], ax: Axes | None = None) -> Axes:
    """The slopes that `papers.wang.judge` found, their intervals, and the margin."""
    ax = style.axes(ax)
    ax.axvspan(MARGIN.low, MARGIN.high, color=PALE, zorder=0, label="margin of equivalence")
    ax.axvline(0, color=INK, linewidth=0.8)
    rows = np.arange(len(claims))
    slopes = [claim.estimate for claim in claims]
    for row, slope in enumerate(slopes):
        ax.plot([slope.low, slope.high], [row, row], color=BLUE)
    ax.plot([each.value for each in slopes], rows, "o", color=BLUE, label="slope, 95% interval")
    ax.set_yticks(rows, [style.literal(claim.case) for claim in claims])
    ax.set(xlabel="points of test error per 10 hidden neurons", ylim=(len(claims) - 0.5, -0.5))
    ax.grid(False, axis="y")
    style.legend(ax)
    return ax
