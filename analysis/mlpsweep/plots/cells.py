"""A grid of coloured cells over two settings, which every map is drawn on."""

from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from numpy.typing import NDArray

from ..axes import applies
from ..wording import natural_order, number, setting_labels
from . import style
from .style import INK

COLOURS = ListedColormap(matplotlib.colormaps["YlGnBu_r"](np.linspace(0.05, 0.9, 256)))
MAX_NUMBERED = 10, 16  # Columns and rows up to which cells show their values.


@dataclass(frozen=True)
class Side:
    """One side of a grid: its labels in order, and the place of each row of a table."""

    labels: list[str]
    places: NDArray[Any]


def side_of(values: pd.Series) -> Side:
    """A setting's values in order. Configs that do not use the setting come first."""
    used = applies(values).to_numpy()
    distinct = values[used].drop_duplicates().sort_values(key=natural_order)
    places = pd.Index(distinct.to_numpy()).get_indexer(values.to_numpy())
    blank = [] if used.all() else ["n/a"]
    return Side([*blank, *setting_labels(distinct)], places + len(blank))


@dataclass(frozen=True)
class Cells:
    """Where each row of a table lies on a grid."""

    x: Side
    y: Side

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y.labels), len(self.x.labels)

    def arrange(self, values: Any, empty: Any = np.nan) -> NDArray[Any]:
        """A value for each row of the table, as rows x columns of the grid."""
        values = np.asarray(values)
        grid = np.full(self.shape, empty, dtype=values.dtype)
        grid[self.y.places, self.x.places] = values
        return grid

    def fill(self, ax: Axes, grid: NDArray[Any], **looks: Any) -> Any:
        rows, columns = (np.arange(length + 1) - 0.5 for length in self.shape)
        return ax.pcolormesh(columns, rows, grid, rasterized=grid.size > 1000, **looks)

    def colour(
        self,
        ax: Axes,
        grid: NDArray[Any],
        label: str,
        *,
        spanned: Any,
        reach: NDArray[Any] | None = None,
        unit: float = 1,
    ) -> None:
        """Colours the cells on a scale that covers `spanned`, and numbers them if they are few.

        `reach` is half of each cell's interval. Numbers are shown times `unit`.
        """
        low, high = np.nanmin(spanned), np.nanmax(spanned)
        high = min(high, 100 * low) if low > 0 else high  # One wild cell must not flatten the rest.
        high = high if high > low else low + (abs(low) or 1)
        logarithmic = 0 < 3 * low < high
        scale = LogNorm(low, high) if logarithmic else Normalize(low, high)
        mesh = self.fill(ax, grid, cmap=COLOURS, norm=scale)
        extend = "max" if high < np.nanmax(grid) else "neither"
        bar = ax.figure.colorbar(mesh, ax=ax, label=label, extend=extend, aspect=30, pad=0.03)
        bar.outline.set_visible(False)
        if logarithmic:
            style.round_ticks(bar.ax.yaxis)
        style.show_times(bar.ax.yaxis, unit)

        rows, columns = self.shape
        if columns > MAX_NUMBERED[0] or rows > MAX_NUMBERED[1]:
            return
        digits = 3 if high < 2 * low and columns <= 8 else 2
        for row, column in np.argwhere(np.isfinite(grid)):
            text = number(unit * grid[row, column], digits)
            if reach is not None and np.isfinite(reach[row, column]):
                text += ("\n" if rows <= 8 else " ") + f"±{number(unit * reach[row, column], 2)}"
            colour = "white" if scale(grid[row, column]) < 0.42 else INK
            ax.text(
                column, row, text, color=colour, fontsize=7.5, ha="center", va="center",
                in_layout=False,
            )  # fmt: skip

    def label(self, ax: Axes, x: str, y: str) -> None:
        for axis, labels, most in ((ax.xaxis, self.x.labels, 10), (ax.yaxis, self.y.labels, 14)):
            places = style.thin(range(len(labels)), most)
            axis.set_ticks(places, [style.literal(labels[place]) for place in places])
        style.slant_if_crowded(ax)
        rows, columns = self.shape
        ax.set(xlabel=x, ylabel=y, xlim=(-0.5, columns - 0.5), ylim=(-0.5, rows - 0.5))
        style.bare(ax)
