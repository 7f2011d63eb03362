"""The figures of a model from `tune`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from .. import plots
from ..plots.classes import MAX_CURVES
from ..plots.tuned import MAX_BARS, MAX_CLASSES, MAX_POINTS
from ..tuned import Predictions
from .figures import MAX_PANELS
from .section import Figure, Panel


def baselines(selection: pd.Series, rule: str, place: int) -> Figure:
    caption = (
        "The errors of the stored model and of the linear model are corrected for their having "
        f"been picked as the best. The rule gives {rule}."
    )
    panels = [Panel("", partial(plots.baselines, selection))]
    title = "Against simpler choices"
    return Figure(f"baselines-{place}", title, caption, panels, panel_inches=(7.0, 1.9))


def importance(columns: pd.DataFrame, place: int) -> Iterator[Figure]:
    if columns.empty:
        return
    caption = (
        "Each column was shuffled in turn, in rows that the nets never saw. Columns that repeat "
        "each other share their effect, so each may look small."
    )
    if len(columns) > MAX_BARS:
        caption += f" These are the first {MAX_BARS} of {len(columns):,}."
    panels = [Panel("", partial(plots.importance, columns))]
    inches = 7.0, 0.7 + 0.19 * min(len(columns), MAX_BARS)
    yield Figure(f"importance-{place}", "Which columns matter", caption, panels, 1, inches)


def classes(predictions: Predictions, place: int) -> Iterator[Figure]:
    side = 3.0 + 0.2 * min(len(predictions.names), MAX_CLASSES)
    yield Figure(
        f"confusion-{place}",
        "Confusion matrix",
        "Each row of the table, as classed by those of the model's nets that never saw it.",
        [Panel("", partial(plots.confusion, predictions))],
        panel_inches=(side + 2, side),
    )
    panels = [Panel("ROC curve", partial(plots.roc, predictions))]
    caption = "Of the same outputs, with no correction for selection."
    if len(predictions.names) > MAX_CURVES:
        caption += f" The {MAX_CURVES} commonest classes are shown."
    if np.allclose(predictions.outputs.sum(axis=1), 1, atol=1e-4):
        panels.append(Panel("Calibration", partial(plots.calibration, predictions)))
        caption += " True probabilities lie on the dotted line."
    title = "Ranking and probabilities"
    yield Figure(f"roc-{place}", title, caption, panels, 2, (4.6, 4.0), share_legend=False)


def residuals(predictions: Predictions, place: int) -> Iterator[Figure]:
    caption = "Each row, as predicted by those of the model's nets that never saw it."
    if len(predictions.outputs) > MAX_POINTS:
        caption += f" The extremes and a random {MAX_POINTS:,} rows are shown."
    targets = range(min(len(predictions.names), MAX_PANELS))
    if len(targets) < len(predictions.names):
        caption += f" These are the first {len(targets)} of {len(predictions.names):,} targets."
    panels = [Panel("", partial(plots.residuals, predictions, target)) for target in targets]
    yield Figure(f"residuals-{place}", "Residuals", caption, panels, 2, (5.0, 3.2))
