"""Plots of a grid's stored summary: where training works, and how the best rate moves."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.patches import Rectangle
from numpy.typing import NDArray

from ..axes import axes_of, by_length, column_of, distinguishing_settings, first_of_each
from ..optimum import RateLaw
from ..outcome import BROKEN, Outcome, outcome_of, smooth_outcome_of
from ..wording import job_key, listing, rate_label, setting_label
from . import style
from .cells import Cells, side_of
from .style import BLUE, GREY, INK, VERMILION, WIDTH_LABEL

# A cause has a shape as well as a colour.
CAUSES = {
    "saturated": ("s", style.PURPLE),
    "oscillating": ("D", style.ORANGE),
    "diverged": ("X", VERMILION),
    "too slow": ("o", GREY),
    "failed": ("v", INK),
}
RATES = ("rate", "effective_rate")
UNSTABLE = ("saturated", "oscillating", "diverged")


def outcome_map(
    configs: pd.DataFrame,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    outcome: Outcome | None = None,
    framed: int | None = None,
    among: pd.DataFrame | None = None,
) -> Axes:
    """The mean outcome over two settings, the stability boundary, and why configs fail.

    The settings are by default width and rate, or else those that vary most. A cell shows the best
    of its configs. `framed` is the index of the config to pick out; by default, the best. The
    colours span the configs `among`, so that several maps can share a scale.
    """
    if "cause" not in configs:
        raise ValueError("this takes `read(path).configs`; `plots.map` takes runs")
    ax = style.axes(ax)
    outcome = outcome or outcome_of(configs)
    x, y = map_axes(configs, x, y)
    shown = first_of_each(outcome.rank(configs), [x, y])
    cells = Cells(side_of(shown[x]), side_of(shown[y]))
    means = cells.arrange(_shown_means(shown, outcome))
    causes = pd.DataFrame(cells.arrange(shown["cause"].astype(object), None))

    cells.fill(ax, np.where(causes.isin(list(CAUSES)), 1, np.nan), cmap=ListedColormap(["#efefef"]))
    if np.isfinite(means).any():
        label = f"mean {outcome.label}"
        if others := distinguishing_settings(configs, axes_of(configs), [x, y]):
            label += f",\nbest over {listing(map(job_key, others), 3)}"
        cells.colour(
            ax, means, label, spanned=_shown_means(shown if among is None else among, outcome)
        )
        for place in np.flatnonzero(shown.index == (shown.index[0] if framed is None else framed)):
            _frame_cell(ax, cells.x.places[place], cells.y.places[place])
    size = min(45.0, (130 / max(cells.shape)) ** 2)
    for cause, (marker, colour) in CAUSES.items():
        rows, columns = np.nonzero((causes == cause).to_numpy())
        if len(rows):
            ax.scatter(columns, rows, size, colour, marker=marker, linewidths=0, label=cause)
    unstable = causes.isin(UNSTABLE)
    if y in RATES:
        # A rate above one that works cannot be too small, so there `too slow` means unstable.
        unstable |= (causes == "too slow") & (causes == "").cummax()
    _draw_boundary(ax, unstable.to_numpy(), causes.notna().to_numpy())
    cells.label(ax, setting_label(configs, x), setting_label(configs, y))
    style.legend(ax, ncol=3, **style.ABOVE)
    return ax


def map_axes(configs: pd.DataFrame, x: str | None = None, y: str | None = None) -> tuple[str, str]:
    """The columns for a map's two sides, where those that are not given are chosen."""
    x, y = (name and column_of(configs, name) for name in (x, y))
    width = column_of(configs, "hidden")
    varied = by_length(configs, distinguishing_settings(configs, axes_of(configs)))
    varied.sort(key=lambda name: name not in (width, "rate"))
    spare = [name for name in dict.fromkeys([*varied, width, "rate"]) if name not in (x, y)]
    if x or y:
        return x or spare[0], y or spare[0]
    # The width goes along the page and the rate up it.
    x, y = sorted(spare[:2], key=lambda name: (name == "rate") - (name == width))
    return x, y


def _shown_means(configs: pd.DataFrame, outcome: Outcome) -> pd.Series:
    return outcome.means(configs).where(outcome.works(configs) & (configs["cause"] == ""))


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
