"""How well a classifier's outputs rank rows, and whether they are true probabilities."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from ..stats import share_of
from ..tuned import Predictions
from . import style
from .style import BLUE, GREY

MAX_CURVES = len(style.DISTINCT)
MAX_BINS = 10
LEAST_BIN_ROWS = 20


def roc(predictions: Predictions, ax: Axes | None = None) -> Axes:
    """The ROC curve of the second of two classes, or of each common class against the rest."""
    ax = style.axes(ax)
    sizes = predictions.targets.sum(axis=0)
    commonest = sorted(np.argsort(-sizes, kind="stable")[:MAX_CURVES])
    shown = [
        each for each in ([1] if len(sizes) == 2 else commonest) if 0 < sizes[each] < sizes.sum()
    ]
    for each, colour in zip(shown, style.DISTINCT, strict=False):
        false, true = _roc_points(predictions.outputs[:, each], predictions.targets[:, each])
        area = np.diff(false) @ (true[1:] + true[:-1]) / 2
        # A legend passes over a label that starts with an underscore, as a class's name may.
        label = f"AUC {area:.3f}: {style.shortened(predictions.names[each])}"
        ax.plot(false, true, color=colour, label=label)
    _square(ax, "share of the other rows taken for the class", "share of the class that is found")
    style.legend(ax, loc="lower right")
    return ax


def _roc_points(scores: NDArray[Any], truth: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The false and true positive rates as the threshold falls past each distinct score."""
    place = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(place, each).cumsum()] for each in (1 - truth, truth))
    return false / false[-1], true / true[-1]


def calibration(predictions: Predictions, ax: Axes | None = None) -> Axes:
    """How often a class was the true one, against the probability that it was given.

    The class is the second of two, or else the one that was predicted. Bins have equal rows.
    """
    ax = style.axes(ax)
    true, predicted = predictions.classes()
    is_binary = len(predictions.names) == 2
    judged = np.ones_like(true) if is_binary else predicted
    given, right = predictions.outputs[np.arange(len(true)), judged], true == judged
    count = np.clip(len(true) // LEAST_BIN_ROWS, 1, MAX_BINS)
    edges = np.quantile(given, np.arange(1, count) / count)
    places = np.searchsorted(edges, given)
    bins = [places == each for each in np.unique(places)]
    means = [given[rows].mean() for rows in bins]
    shares = [share_of(right[rows].sum(), rows.sum()) for rows in bins]
    ax.plot(means, [each.value for each in shares], "o-", color=BLUE, label="with 95% interval")
    ax.vlines(means, [each.low for each in shares], [each.high for each in shares], BLUE, alpha=0.5)
    name = style.shortened(predictions.names[1]) if is_binary else "the predicted class"
    _square(ax, f"probability given to {name}", "share of rows where it was true")
    style.legend(ax, loc="upper left")
    return ax


def _square(ax: Axes, x: str, y: str) -> None:
    ax.plot([0, 1], [0, 1], ":", color=GREY, linewidth=1, zorder=1)
    ax.set(xlabel=x, ylabel=y)
