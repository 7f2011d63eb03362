"""Plots of what `mlpsweep tune` found."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from ..outcome import error_outcome
from ..tuned import Predictions
from ..wording import error
from . import style
from .style import BLUE, GREY, INK

MAX_CLASSES = 20
MAX_POINTS = 5000
MAX_BARS = 20


def baselines(selection: pd.Series, ax: Axes | None = None) -> Axes:
    """The error of the stored model, with its interval, and of what it has to beat."""
    ax = style.axes(ax)
    task = selection["task"]
    outcome = error_outcome("error", "expected", task)
    names = {
        "error": "the stored model",
        "linear_error": "a linear model",
        "rule_error": "Shibata and Ikeda's rule",
        "baseline_error": f"always {guess(task)}",
    }
    errors = selection[list(names)].astype(float)
    # A rule that diverged must not squeeze the other bars to nothing.
    lengths = outcome.scaled(errors.fillna(0).clip(upper=2 * errors.drop("rule_error").max()))
    low, high = outcome.scaled(selection[["error_low", "error_high"]].astype(float))
    ax.barh(list(names.values()), lengths, 0.6, color=[BLUE, *["#b5b5b5"] * 3])
    ax.plot([low, high], [0, 0], "|-", color=INK, markersize=8, label="95% interval")
    for row, (value, end) in enumerate(zip(errors, [high, *lengths.iloc[1:]], strict=True)):
        text = error(value, task) if np.isfinite(value) else "diverged"
        ax.annotate(text, (end, row), (5, 0), textcoords="offset points", va="center")
    ax.set(xlabel=outcome.label, xlim=(0, 1.15 * max(*lengths, high) or 1), ylim=(3.5, -0.5))
    ax.grid(False, axis="y")
    style.legend(ax)
    return ax


def guess(task: str) -> str:
    return "the commonest class" if task == "classify" else "the mean"


def confusion(predictions: Predictions, ax: Axes | None = None) -> Axes:
    """Rows by true and predicted class. Of many classes, the rarest are drawn as one."""
    ax = style.axes(ax)
    true, predicted = predictions.classes()
    kept = np.sort(np.argsort(-predictions.targets.sum(axis=0), kind="stable")[:MAX_CLASSES])
    labels = [style.shortened(predictions.names[each]) for each in kept]
    if others := len(predictions.names) - len(kept):
        labels.append(f"({others:,} more)")
    places = np.full(len(predictions.names), len(kept))
    places[kept] = range(len(kept))
    counts = np.zeros((len(labels), len(labels)), dtype=int)
    np.add.at(counts, (places[true], places[predicted]), 1)

    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    image = ax.imshow(shares, cmap="Blues", norm=PowerNorm(0.5, 0, 100), aspect="auto")
    bar = ax.figure.colorbar(image, ax=ax, label="share of the true class (%)", aspect=30, pad=0.03)
    bar.outline.set_visible(False)
    size = min(10, 400 / len(labels) / len(f"{counts.max():,}"), 150 / len(labels))
    for row, column in np.argwhere(counts):
        ax.text(
            column, row, f"{counts[row, column]:,}", fontsize=size, ha="center", va="center",
            color="white" if shares[row, column] > 40 else INK, in_layout=False,
        )  # fmt: skip
    style.name_x_ticks(ax, labels)
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel="predicted class", ylabel="true class")
    style.bare(ax)
    return ax


def residuals(predictions: Predictions, target: int = 0, ax: Axes | None = None) -> Axes:
    """True less predicted value against the predicted one, for a regression's target."""
    ax = style.axes(ax)
    predicted = predictions.outputs[:, target]
    misses = predictions.targets[:, target] - predicted
    extremes = [end(each) for end in (np.argmin, np.argmax) for each in (predicted, misses)]
    shown = np.union1d(np.random.default_rng(0).permutation(len(misses))[:MAX_POINTS], extremes)
    ax.axhline(0, color=GREY, linewidth=0.8)
    ax.scatter(predicted[shown], misses[shown], 10, BLUE, alpha=0.5, linewidths=0)
    name = style.shortened(predictions.names[target])
    ax.set(xlabel=f"predicted {name}", ylabel="true less predicted")
    return ax


def importance(columns: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """The columns that matter most, from a table or a list with `column` and `value`."""
    ax = style.axes(ax)
    shown = pd.DataFrame(columns).head(MAX_BARS)
    ax.barh(range(len(shown)), shown["value"].astype(float), 0.65, color=BLUE)
    ax.set_yticks(range(len(shown)), [style.shortened(name) for name in shown["column"]])
    ax.set(xlabel="rise in out-of-fold loss when shuffled", ylim=(len(shown) - 0.4, -0.6))
    ax.grid(False, axis="y")
    return ax
