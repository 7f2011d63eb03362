"""For a file from `tune`: its answer, what it had to beat, where it errs, and the search."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..plots.tuned import guess
from ..results import Sweep
from ..tuned import Predictions, load_predictions, load_table
from ..wording import count, error, number
from . import tuned_figures
from .search import search_map, search_table, searched_beside
from .section import Section, Table

MAX_ROWS = 50
# The columns of /selection that version 0.1 did not store.
NEWER = ("members", "is_linear", "leaks", "widths", "smallest_widths")


def sections(sweep: Sweep) -> Iterator[Section]:
    for place, (_, row) in enumerate(sweep.selections.iterrows(), 1):
        # Beside a newer file, an older one has NaN for what its version did not store.
        selection = row.drop([name for name in NEWER if name in row and pd.isna(row[name])])
        path = selection["file"]
        predictions, columns = load_predictions(path), load_table(path, "importance")
        search = searched_beside(sweep, selection)
        classifies = selection["task"] == "classify"
        yield Section(
            title=f"A model for {Path(selection['data']).name}",
            introduction=_introduction(selection),
            answer=_answer(selection, search),
            remarks=list(_remarks(selection)),
            warnings=selection.get("leaks", "").splitlines(),
            command=selection["flags"],
            figures=[
                tuned_figures.baselines(selection, _net(selection, "rule_"), place),
                *tuned_figures.importance(columns, place),
                *(tuned_figures.classes if classifies else tuned_figures.residuals)(
                    predictions, place
                ),
                *search_map(sweep, search, f"search-{place}"),
            ],
            tables=[
                _scores(selection),
                *([_classes(predictions)] if classifies else _targets(load_table(path, "targets"))),
                *_importance(columns),
                *search_table(search),
            ],
        )


def _introduction(selection: pd.Series) -> str:
    model = (
        f"The stored model is the mean of {count(int(selection['members']), 'scored net')}."
        if "members" in selection
        else f"The stored net was refitted on every row, for {selection['refit_epochs']:,} epochs."
    )
    return (
        f"From {count(selection['units'], 'unit')} of {count(selection['configs'], 'config')}, "
        f"scored on {count(selection['rows'], 'row')} in all. {model} The best net's settings:"
    )


def _net(selection: pd.Series, prefix: str = "") -> str:
    width, rate = selection[f"{prefix}hidden"], selection[f"{prefix}rate"]
    widths = selection.get(f"{prefix}widths", "")
    net = f"hidden layers of {widths}" if "-" in widths else count(width, "hidden neuron")
    net = net if width else "a linear model"
    return net if math.isnan(rate) else f"{net} at rate {number(rate)}"


def _answer(selection: pd.Series, search: pd.DataFrame) -> str:
    task = selection["task"]
    expected, low, high = (error(selection[f"error{end}"], task) for end in ("", "_low", "_high"))
    layers = search["layers"].iloc[0] if len(search) and "widths" not in selection else 1
    depth = f"{layers} layers of " if layers > 1 else ""
    net = f"{depth}{_net(selection)}, trained by {selection['trainer']}"
    if not selection["learnt"]:
        advice = f"Nothing was learnt: no model clearly beats always guessing {guess(task)}."
    elif selection.get("is_linear") and selection["hidden"]:
        advice = f"A linear model did best, and is the one stored. The best net has {net}."
    else:
        advice = f"Use {net}."
    kind = "error" if task == "classify" else "RMSE"
    return f"{advice} On new data, expect an {kind} of {expected} (95% interval {low} to {high})."


def _remarks(selection: pd.Series) -> Iterator[str]:
    if (row := selection["outlier_row"]) >= 0:
        yield f"Row {row + 1:,} makes over half of the squared error: check its values."
    if not selection["learnt"]:
        return
    rivals = {
        "baseline": f"always guessing {guess(selection['task'])}",
        "linear": "a linear model",
        "rule": "the net from Shibata and Ikeda's rule",
    }
    for key, rival in rivals.items():
        score = selection[f"{key}_error"]
        if not math.isfinite(score) or (key == "linear" and selection.get("is_linear")):
            continue
        worse = score <= selection["error"] and not selection["weighted"]
        short = "does no better than" if worse else "does not clearly beat"
        beats = "clearly beats" if selection[f"beats_{key}"] else short
        yield f"It {beats} {rival} ({error(score, selection['task'])})."
    if selection["weighted"]:
        each = "class" if selection["task"] == "classify" else "target"
        yield f"Those verdicts count each {each} alike, which the errors beside them do not."
    if selection["smallest_flags"] != selection["flags"]:
        yield f"The smallest net that does about as well has {_net(selection, 'smallest_')}."
    if bound := selection["at_bound"]:
        yield f"The best {bound} is on the search's bound, so a better one may lie beyond it."


def _scores(selection: pd.Series) -> Table:
    task = selection["task"]
    headline = (
        {"accuracy": 1 - selection["error"], "balanced accuracy": selection["balanced_accuracy"]}
        if task == "classify"
        else {"RMSE": selection["error"], "R squared": selection["r_squared"]}
    )
    rows = [(name, error(value, task)) for name, value in headline.items()]
    plain = {"AUC": "auc", "log loss": "log_loss", "mean absolute error": "mae"}
    rows += [(name, number(selection.get(key, math.nan))) for name, key in plain.items()]
    of_best_net = {
        "the best net's own error, before the correction for selection": "uncorrected_error",
        "noise in one fold's error from the seed (sd)": "seed_sd",
        "noise in one fold's error from the split (sd)": "split_sd",
    }
    rows += [(name, error(selection[key], task)) for name, key in of_best_net.items()]
    return Table("Scores", ["score", "value"], [row for row in rows if row[1] != "n/a"])


def _targets(targets: pd.DataFrame) -> Iterator[Table]:
    if len(targets) > 1:
        shown = targets.head(MAX_ROWS)[["name", "error", "r_squared"]].itertuples(index=False)
        rows = [(name, number(rmse), number(explained, 6)) for name, rmse, explained in shown]
        title = "Targets" if len(targets) <= MAX_ROWS else f"The first {MAX_ROWS} targets"
        yield Table(title, ["target", "RMSE", "R squared"], rows)


def _importance(columns: pd.DataFrame) -> Iterator[Table]:
    if len(columns):
        shown = columns.head(MAX_ROWS)[["column", "value"]].itertuples(index=False)
        rows = [(name, number(value)) for name, value in shown]
        yield Table("The columns that matter most", ["column", "rise in loss when shuffled"], rows)


def _classes(predictions: Predictions) -> Table:
    """The labels in full: a figure cuts long ones, and its font lacks many scripts."""
    true, predicted = predictions.classes()
    sizes = np.bincount(true, minlength=len(predictions.names))
    rows = []
    for each in np.argsort(-sizes, kind="stable")[: min(MAX_ROWS, np.count_nonzero(sizes))]:
        wrong = predicted[(true == each) & (predicted != each)]
        rival = predictions.names[np.bincount(wrong).argmax()] if len(wrong) else ""
        missed = error(len(wrong) / sizes[each], "classify")
        rows.append((predictions.names[each], f"{sizes[each]:,}", missed, rival))
    title = "Classes" if len(sizes) <= MAX_ROWS else "The commonest classes"
    return Table(title, ["class", "rows", "missed", "most often taken for"], rows)
