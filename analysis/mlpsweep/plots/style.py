"""Colours, scales and labels that all plots share."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from ..wording import number

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY = "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#1a1a1a", "#707070", "#e6e6e6"
DISTINCT = BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, INK, GREY
MARKERS = "osD^v"

FARTHEST = 1e30  # Beyond this, an axis's margins could overflow: a diverging loss nears 1e308.
LABEL_CHARACTERS = 26
ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
WIDTH_LABEL = "hidden neurons"


def axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Choosing a window system is left to those who want a window.

    return pyplot.subplots(layout="constrained")[1]


def literal(text: str) -> str:
    """Text that matplotlib shows as typed, not as mathematics."""
    return text.replace("$", r"\$")


def shortened(label: str) -> str:
    """A user's label, cut in the middle, since long labels often differ only at one end."""
    half = LABEL_CHARACTERS // 2
    return literal(
        label if len(label) <= LABEL_CHARACTERS else f"{label[:half]}…{label[1 - half :]}"
    )


def series_styles(values: Sequence[Any]) -> dict[Any, dict[str, Any]]:
    """A colour from dark to light for each of some ordered values, and a marker as a second cue."""
    colours = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(values)))
    return {
        value: {"color": colour, "marker": MARKERS[place % len(MARKERS)], "markersize": 4}
        for place, (value, colour) in enumerate(zip(values, colours, strict=True))
    }


def line_styles(lines: int, *, ordered: bool) -> list[dict[str, Any]]:
    """The looks of some lines: shades for the values of a number, and else distinct colours."""
    styles = list(series_styles(range(lines)).values())
    if lines > len(DISTINCT) or (ordered and lines > 3):
        return styles
    return [looks | {"color": colour} for looks, colour in zip(styles, DISTINCT, strict=False)]


def thin(values: Any, most: int) -> list[Any]:
    """At most `most` of the values, evenly spaced."""
    return list(values)[:: max(1, math.ceil(len(values) / most))]


def legend(ax: Axes, **place: Any) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize="small", **place)


def name_x_ticks(ax: Axes, labels: list[str]) -> None:
    """Labels at 0, 1, 2 and so on, slanted if they would touch."""
    ax.set_xticks(range(len(labels)), labels)
    slant_if_crowded(ax)


def slant_if_crowded(ax: Axes) -> None:
    labels = ax.get_xticklabels()
    if len(labels) * max((len(label.get_text()) for label in labels), default=0) > 40:
        for label in labels:
            label.set(rotation=45, ha="right", rotation_mode="anchor")


def show_times(axis: Any, unit: float) -> None:
    """Labels an axis with its values times a factor, such as 100 for percentages."""
    if unit != 1:
        axis.set_major_formatter(lambda value, _: number(unit * value, 5))


def bare(ax: Axes) -> None:
    """No grid, tick marks or frame: for a plot of cells."""
    ax.grid(False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


class RoundLogLocator(ticker.Locator):  # type: ignore[misc]  # matplotlib 3.6 has no types.
    """A handful of round ticks on a logarithmic axis, however much or little it spans."""

    def __call__(self) -> Any:
        return self.tick_values(*sorted(self.axis.get_view_interval()))

    def tick_values(self, vmin: float, vmax: float) -> Any:
        if vmin <= 0:  # Nothing was drawn.
            return []
        decades = math.log10(vmax) - math.log10(vmin)
        if decades < 0.8:
            return ticker.MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(vmin, vmax)
        steps = (1, 2, 5) if decades < 2 else (1, 3) if decades < 3.5 else (1,)
        powers = thin(range(math.floor(math.log10(vmin)), math.ceil(math.log10(vmax))), 7)
        return [step * 10.0**power for power in powers for step in steps]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        if not 0 < v1 < math.inf:
            return 1.0, 10.0
        v0 = v0 if v0 > 0 else self.axis.get_minpos()
        return (v0 / 2, v1 * 2) if math.isclose(v0, v1) else (v0, v1)


def round_ticks(axis: Any, at: Any = None) -> None:
    """Plain numbers on a logarithmic axis: round ones, or the grid's own values."""
    locator = RoundLogLocator() if at is None else ticker.FixedLocator(thin(sorted(set(at)), 8))
    axis.set_major_locator(locator)
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: number(value, 3 if at is not None else 5))


def log_x(ax: Axes, label: str, at: Any = None) -> None:
    """A logarithmic axis. If its values `at` include zero, a short linear stretch leads to it."""
    if at is not None and 0 in set(at) and max(at) > 0:
        ax.set_xscale("symlog", linthresh=min(each for each in at if each > 0), linscale=0.5)
    else:
        ax.set_xscale("log")
    ax.set_xlabel(label)
    round_ticks(ax.xaxis, at)


def log_y(ax: Axes, label: str) -> None:
    """A logarithmic axis for what has been drawn. If that reaches zero, so does the axis."""
    ax.set_ylabel(label)
    low, high = ax.dataLim.minposy, ax.dataLim.y1
    if ax.dataLim.y0 <= 0:
        if high > 0:
            ax.set_yscale("symlog", linthresh=10.0 ** math.floor(math.log10(max(low, 1e-300))))
        return
    if high > FARTHEST or low < 1 / FARTHEST:
        ax.set_ylim(low / 2, max(high, low))
    ax.set_yscale("log", nonpositive="clip")
    round_ticks(ax.yaxis)
