"""Lays out a figure's panels, and saves it as PNG and PDF."""

import base64
import math
import textwrap
import warnings
from dataclasses import dataclass
from pathlib import Path

import matplotlib.figure
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg

from ..plots.style import GREY, INK, PALE, literal
from .section import Figure

DPI = 160
CSS_PIXELS_PER_INCH = 96
LEGEND_ROW_INCHES = 0.2
LOOKS = {
    "font.size": 9,
    "text.color": INK,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.09,
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.3,
    "lines.markersize": 5,
}


@dataclass(frozen=True)
class Image:
    base64_png: str
    css_width: int


def save_figure(figure: Figure, directory: Path) -> Image:
    directory.mkdir(exist_ok=True)
    png = directory / f"{figure.name}.png"
    with matplotlib.style.context(["default", LOOKS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # The page shows the same names.
        sheet = _lay_out(figure)
        sheet.savefig(png, dpi=DPI)
        sheet.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    width = round(sheet.get_figwidth() * CSS_PIXELS_PER_INCH)
    return Image(base64.b64encode(png.read_bytes()).decode(), width)


def _lay_out(figure: Figure) -> matplotlib.figure.Figure:
    columns = min(figure.columns, len(figure.panels))
    rows = math.ceil(len(figure.panels) / columns)
    width, height = figure.panel_inches
    if len(figure.panels) == 1:
        width, height = max(width, 6.4), height * 1.15
    sheet = matplotlib.figure.Figure((columns * width, rows * height), layout="constrained")
    FigureCanvasAgg(sheet)
    cells = sheet.add_gridspec(rows, columns)
    panels: list[Axes] = []
    for place, panel in enumerate(figure.panels):
        ax = sheet.add_subplot(cells[place], sharey=panels[0] if figure.share_y and place else None)
        panel.draw(ax=ax)
        title = textwrap.fill(panel.title, int(width * 11), max_lines=3, placeholder=" …")
        ax.set_title(literal(title))
        panels.append(ax)
    if figure.share_legend:
        spare = cells[-1] if len(panels) < rows * columns else None
        _gather_legends(sheet, panels, spare)
    # Laying out costs as much as drawing, so do it once for both files.
    sheet.get_layout_engine().execute(sheet)
    sheet.set_layout_engine(None)
    return sheet


def _gather_legends(sheet: matplotlib.figure.Figure, panels: list[Axes], spare: object) -> None:
    """Replaces the panels' legends with one: in a spare cell, or else below them all."""
    entries: dict[str, object] = {}
    for ax in panels:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if ax.get_legend():
            ax.get_legend().remove()
    if not entries:
        return
    if spare is not None:
        ax = sheet.add_subplot(spare)
        ax.axis("off")
        columns = math.ceil(len(entries) / 10)
        ax.legend(entries.values(), entries, loc="center", ncol=columns, columnspacing=1)
        ax.get_legend().set_in_layout(False)
        return
    width, height = sheet.get_size_inches()
    entry_inches = 0.65 + 0.065 * max(len(label) for label in entries)
    rows = math.ceil(len(entries) / max(1, int(width / entry_inches)))
    strip = LEGEND_ROW_INCHES * rows + 0.12
    sheet.set_figheight(height + strip)
    sheet.get_layout_engine().set(rect=(0, strip / (height + strip), 1, height / (height + strip)))
    columns = math.ceil(len(entries) / rows)
    sheet.legend(entries.values(), entries, loc="lower center", ncol=columns)
