"""Plots of configs that differ only in width and rate."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from ..optimum import RateLaw
from ..outcome import BROKEN, Outcome, outcome_of, smooth_outcome_of
from ..wording import number, rate_label
from . import style
from .style import BLUE, GREY, INK, VERMILION, WIDTH_LABEL

# A cause has a shape as well as a colour.
CAUSES = {
    "saturated": ("s", style.PURPLE),
    "oscillating": ("D", style.ORANGE),
    "diverged": ("X", VERMILION),
    "too slow": ("o", GREY),
    "failed": ("v", INK),
}
UNSTABLE = ("saturated", "oscillating", "diverged")
MAP_COLOURS = ListedColormap(matplotlib.colormaps["YlGnBu_r"](np.linspace(0.05, 0.9, 256)))
MAX_NUMBERED = 10, 16  # Columns and rows up to which cells show their values.


def outcome_map(
    configs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    outcome: Outcome | None = None,
    framed: int | None = None,
    among: pd.DataFrame | None = None,
) -> Axes:
    """The mean outcome by width and rate, the stability boundary, and why configs fail.

    `framed` is the index of the config to pick out; by default, the best. The colours span the
    configs `among`, so that several maps can share a scale.
    """
    ax = style.axes(ax)
    outcome = outcome or outcome_of(configs)
    cells = configs.assign(
        mean=_shown_means(configs, outcome), cause=configs["cause"].astype(object)
    )
    means = cells.pivot(index="rate", columns="hidden", values="mean")
    causes = cells.pivot(index="rate", columns="hidden", values="cause")
    values = means.to_numpy(float)

    edges = np.arange(values.shape[1] + 1) - 0.5, np.arange(values.shape[0] + 1) - 0.5
    failing = np.where(causes.isin(list(CAUSES)), 1, np.nan)
    ax.pcolormesh(*edges, failing, cmap=ListedColormap(["#efefef"]))
    if np.isfinite(values).any():
        spanned = _shown_means(configs if among is None else among, outcome)
        _colour_cells(ax, edges, values, spanned, f"mean {outcome.label}")
        framed = outcome.rank(configs).index[0] if framed is None else framed
        if framed in configs.index:
            best = configs.loc[framed]
            _frame_cell(
                ax, means.columns.get_loc(best["hidden"]), means.index.get_loc(best["rate"])
            )
    size = min(45.0, (130 / max(values.shape)) ** 2)
    for cause, (marker, colour) in CAUSES.items():
        rows, columns = np.nonzero((causes == cause).to_numpy())
        if len(rows):
            ax.scatter(columns, rows, size, colour, marker=marker, linewidths=0, label=cause)
    # Above a rate that works, a rate is never too small: if it is too slow, it is unstable.
    unstable = causes.isin(UNSTABLE) | ((causes == "too slow") & (causes == "").cummax())
    _draw_boundary(ax, unstable.to_numpy(), causes.notna().to_numpy())

    for axis, labels, most in ((ax.xaxis, means.columns, 8), (ax.yaxis, means.index, 14)):
        places = style.thin(range(len(labels)), most)
        axis.set_ticks(places, [number(labels[place]) for place in places])
    ax.set(xlabel=WIDTH_LABEL, ylabel=rate_label(configs["rate_exponent"].iloc[0]))
    style.bare(ax)
    style.legend(ax)
    return ax


def _shown_means(configs: pd.DataFrame, outcome: Outcome) -> pd.Series:
    return outcome.means(configs).where(outcome.works(configs) & (configs["cause"] == ""))


def _colour_cells(
    ax: Axes,
    edges: tuple[NDArray[Any], NDArray[Any]],
    values: NDArray[Any],
    spanned: pd.Series,
    label: str,
) -> None:
    low, high = spanned.min(), spanned.max()
    high = min(high, 100 * low) if low > 0 else high  # One wild cell must not flatten the rest.
    high = high if high > low else low + (low or 1)
    logarithmic = 0 < 3 * low < high
    scale = LogNorm(low, high) if logarithmic else Normalize(low, high)
    mesh = ax.pcolormesh(
        *edges, values, cmap=MAP_COLOURS, norm=scale, rasterized=values.size > 1000
    )
    extend = "max" if high < np.nanmax(values) else "neither"
    bar = ax.figure.colorbar(mesh, ax=ax, label=label, extend=extend, aspect=30, pad=0.03)
    bar.outline.set_visible(False)
    if logarithmic:
        style.round_ticks(bar.ax.yaxis)

    if values.shape[1] <= MAX_NUMBERED[0] and values.shape[0] <= MAX_NUMBERED[1]:
        digits = 3 if high < 2 * low and values.shape[1] <= 8 else 2
        for row, column in np.argwhere(np.isfinite(values)):
            value = values[row, column]
            ax.text(
                column, row, number(value, digits), color="white" if scale(value) < 0.42 else INK,
                fontsize=7.5, ha="center", va="center", in_layout=False,
            )  # fmt: skip


def _frame_cell(ax: Axes, column: int, row: int) -> None:
    corner = column - 0.43, row - 0.4
    ax.add_patch(Rectangle(corner, 0.86, 0.8, fill=False, edgecolor=VERMILION, linewidth=1.6))


def _draw_boundary(ax: Axes, unstable: NDArray[Any], known: NDArray[Any]) -> None:
    """The edges between a stable cell and an unstable one."""
    above = np.argwhere((unstable[1:] != unstable[:-1]) & known[1:] & known[:-1])
    beside = np.argwhere((unstable[:, 1:] != unstable[:, :-1]) & known[:, 1:] & known[:, :-1])
    edges = [[(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in above]
    edges += [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in beside]
    if edges:
        width = min(2.0, 40 / max(unstable.shape))
        ax.add_collection(
            LineCollection(
                edges, colors=INK, linewidths=width, capstyle="round", label="stability boundary"
            ),
            autolim=False,
        )


def rate_curves(
    configs: pd.DataFrame, ax: Axes | None = None, *, widths: list[int] | None = None
) -> Axes:
    """The mean outcome against the rate, a line for each of `widths` (by default, a few)."""
    ax = style.axes(ax)
    outcome = smooth_outcome_of(configs)
    means = outcome.means(configs).mask(configs["cause"].isin(BROKEN) & (not outcome.censored))
    widths = widths or style.thin(sorted(set(configs["hidden"])), 8)
    for width, looks in style.series_styles(widths).items():
        rates = configs["rate"][configs["hidden"] == width].sort_values()
        if len(rates):
            ax.plot(rates, means[rates.index], label=f"{width} hidden", **looks)
    style.log_x(ax, rate_label(configs["rate_exponent"].iloc[0]))
    style.log_y(ax, f"mean {outcome.label}")
    style.legend(ax)
    return ax


def rate_law(law: RateLaw, ax: Axes | None = None) -> Axes:
    """The best rate at each width, the law fitted to it, and the widest net as its check."""
    ax = style.axes(ax)
    widths, rates = law.rates.cells["hidden"].to_numpy(), law.rates.draws[:, 0]
    fitted = widths < law.widest
    inside, beyond = widths[fitted][[0, -1]], np.array([widths[fitted][-1], law.widest])
    ax.plot(inside, law.predict(inside), color=BLUE, label="fitted law")
    ax.plot(beyond, law.predict(beyond), ":", color=BLUE)
    ax.plot(widths[fitted], rates[fitted], "o", color=BLUE, label="best rate")
    if not fitted.all():
        ax.plot(law.widest, rates[-1], "D", color=VERMILION, label="widest net, not in the fit")
    edges = {width: best.position[0] for width, best in law.minima.items() if not best.bracketed}
    if edges:
        ax.plot(*zip(*edges.items(), strict=True), "x", color=GREY, label="on the grid's edge")

    # At least a factor of 30, so that a flat law looks flat.
    middle = np.sqrt(rates.min() * rates.max())
    ax.update_datalim([(law.widest, middle / 5.5), (law.widest, middle * 5.5)])
    style.log_x(ax, WIDTH_LABEL, [*law.minima, law.widest])
    style.log_y(ax, "best learning rate")
    style.legend(ax)
    return ax
