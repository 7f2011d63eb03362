"""For a file from `tune`: its answer, what it had to beat, where it errs, and the search."""

import math
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .. import plots
from ..axes import PROBLEM_KEYS
from ..outcome import error_outcome
from ..plots.tuned import MAX_CLASSES, MAX_POINTS, guess
from ..problems import Problem, searched_configs
from ..results import Sweep
from ..tuned import Predictions, load_model, load_predictions
from ..wording import count, error, number
from .figures import MAX_PANELS, maps
from .section import Figure, Panel, Section, Table

MAX_CLASS_ROWS = 50


def sections(sweep: Sweep) -> Iterator[Section]:
    for place, (_, selection) in enumerate(sweep.selections.iterrows(), 1):
        predictions = load_predictions(selection["file"])
        classifies = selection["task"] == "classify"
        # After `tune --skip`, the winner's runs may all be in another file.
        winners = sweep.configs[sweep.configs["config_id"] == selection["config_id"]]
        layers = len(load_model(selection["file"]).weights) - 1
        yield Section(
            title=f"A net for {_data_name(winners, selection)}",
            introduction=(
                f"From {count(selection['units'], 'net')} of {selection['configs']:,} configs, "
                f"scored on {count(selection['rows'], 'row')} in all. The stored net was refitted "
                f"on every row, for {count(selection['refit_epochs'], 'epoch')}. Its settings:"
            ),
            answer=_answer(selection, layers),
            remarks=list(_remarks(selection)),
            command=selection["flags"],
            figures=[
                _baselines(selection, f"baselines-{place}"),
                (_confusion if classifies else _residuals)(predictions, place),
                *(_search(sweep, winners.iloc[0], f"search-{place}") if len(winners) else ()),
            ],
            tables=[_scores(selection), *([_classes(predictions)] if classifies else [])],
        )


def _data_name(winners: pd.DataFrame, selection: pd.Series) -> str:
    return (
        str(winners["data"].iloc[0])
        if len(winners)
        else f"the table of {Path(selection['file']).name}"
    )


def _net(selection: pd.Series, prefix: str = "") -> str:
    width, rate = count(selection[f"{prefix}hidden"], "hidden neuron"), selection[f"{prefix}rate"]
    width = width if selection[f"{prefix}hidden"] else "a linear model"
    return width if math.isnan(rate) else f"{width} at rate {number(rate)}"


def _answer(selection: pd.Series, layers: int) -> str:
    task = selection["task"]
    expected, low, high = (error(selection[f"error{end}"], task) for end in ("", "_low", "_high"))
    depth = f"{layers} layers of " if layers > 1 else ""
    advice = (
        f"Use {depth}{_net(selection)}, trained by {selection['trainer']}."
        if selection["learnt"]
        else f"Nothing was learnt: no net clearly beats always guessing {guess(task)}."
    )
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
        beside = error(score, selection["task"]) if math.isfinite(score) else "diverged"
        worse = score <= selection["error"] and not selection["weighted"]
        short = "does no better than" if worse else "does not clearly beat"
        beats = "clearly beats" if selection[f"beats_{key}"] else short
        yield f"It {beats} {rival} ({beside})."
    if selection["weighted"]:
        each = "class" if selection["task"] == "classify" else "target"
        yield f"Those verdicts count each {each} alike, which the errors beside them do not."
    if selection["smallest_hidden"] < selection["hidden"]:
        yield f"The smallest net that does about as well has {_net(selection, 'smallest_')}."
    if bound := selection["at_bound"]:
        yield f"The best {bound} is on the search's bound, so a better one may lie beyond it."


def _baselines(selection: pd.Series, name: str) -> Figure:
    caption = (
        "The errors of the recommended net and of the linear model are corrected for their having "
        f"been picked as the best. The rule gives {_net(selection, 'rule_')}."
    )
    panels = [Panel("", partial(plots.baselines, selection))]
    return Figure(name, "Against simpler choices", caption, panels, panel_inches=(7.0, 1.9))


def _confusion(predictions: Predictions, place: int) -> Figure:
    side = 3.0 + 0.2 * min(len(predictions.names), MAX_CLASSES)
    return Figure(
        f"confusion-{place}",
        "Confusion matrix",
        "Each row of the table, as classed by a net of the recommended config that never saw it.",
        [Panel("", partial(plots.confusion, predictions))],
        panel_inches=(side + 2, side),
    )


def _residuals(predictions: Predictions, place: int) -> Figure:
    caption = "Each row, as predicted by a net of the recommended config that never saw it."
    if len(predictions.outputs) > MAX_POINTS:
        caption += f" A random {MAX_POINTS:,} rows are shown."
    targets = range(min(len(predictions.names), MAX_PANELS))
    if len(targets) < len(predictions.names):
        caption += f" These are the first {len(targets)} of {len(predictions.names):,} targets."
    panels = [Panel("", partial(plots.residuals, predictions, target)) for target in targets]
    return Figure(f"residuals-{place}", "Residuals", caption, panels, 2, (5.0, 3.2))


def _search(sweep: Sweep, chosen: pd.Series, name: str) -> Iterator[Figure]:
    configs = searched_configs(sweep)
    alike = ["file", *PROBLEM_KEYS]
    configs = configs[(configs[alike] == chosen[alike]).all(axis=1)]
    runs = sweep.runs[sweep.runs["config"].isin(configs.index)]
    shared = runs.groupby(["split", "fold", "seed"])["config"].transform("size") == len(configs)
    errors = runs[shared].groupby("config")["test_error"].mean()
    configs = configs.assign(test_error_mean=errors) if shared.any() else configs
    outcome = error_outcome("test_error", "out-of-fold", chosen["task"])
    # The winner goes first, so that its grid is always drawn.
    ranked = configs.loc[list(dict.fromkeys([chosen.name, *outcome.rank(configs).index]))]
    remark = (
        " These are the first folds, which every config ran. The choice rests on a smooth loss "
        "over all folds, so the frame need not hold the least error."
    )
    return maps(Problem(sweep, ranked, "", outcome), name, MAX_PANELS, chosen.name, remark)


def _scores(selection: pd.Series) -> Table:
    task = selection["task"]
    headline = (
        {"accuracy": 1 - selection["error"], "balanced accuracy": selection["balanced_accuracy"]}
        if task == "classify"
        else {"RMSE": selection["error"], "R squared": selection["r_squared"]}
    )
    scores = headline | {
        "its own error, before the correction for selection": selection["uncorrected_error"],
        "noise in one fold's error from the seed (sd)": selection["seed_sd"],
        "noise in one fold's error from the split (sd)": selection["split_sd"],
    }
    rows = [(name, error(value, task)) for name, value in scores.items()]
    return Table("The recommended net's scores", ["score", "value"], rows)


def _classes(predictions: Predictions) -> Table:
    """The labels in full: a figure cuts long ones, and its font lacks many scripts."""
    true, predicted = predictions.classes()
    sizes = np.bincount(true, minlength=len(predictions.names))
    rows = []
    for each in np.argsort(-sizes, kind="stable")[: min(MAX_CLASS_ROWS, np.count_nonzero(sizes))]:
        wrong = predicted[(true == each) & (predicted != each)]
        rival = predictions.names[np.bincount(wrong).argmax()] if len(wrong) else ""
        missed = error(len(wrong) / sizes[each], "classify")
        rows.append((predictions.names[each], f"{sizes[each]:,}", missed, rival))
    title = "Classes" if len(sizes) <= MAX_CLASS_ROWS else "The commonest classes"
    return Table(title, ["class", "rows", "missed", "most often taken for"], rows)
