"""The configs that a `tune` tried."""

from collections.abc import Iterator

import pandas as pd

from ..axes import PROBLEM_KEYS, axes_of, distinguishing_settings
from ..outcome import Outcome, error_outcome
from ..problems import Problem, searched_configs
from ..results import Sweep
from ..wording import error, job_key, setting_value
from .figures import MAX_PANELS, maps
from .section import Figure, Table

MAX_ROWS = 20
FIRST_FOLDS = "These are the first folds, which every config ran."


def searched_beside(sweep: Sweep, selection: pd.Series) -> pd.DataFrame:
    """The recommended config, and then its rivals by their error on the folds that all ran.

    After `tune --skip`, the file may have none of them.
    """
    configs = searched_configs(sweep)
    winners = configs[configs["config_id"] == selection["config_id"]]
    if winners.empty:
        return winners
    # All of a search's configs are scored on the same folds, whichever rows stop them.
    alike = ["file", *(name for name in PROBLEM_KEYS if name != "stop_on")]
    configs = configs[(configs[alike] == winners.iloc[0][alike]).all(axis=1)]
    runs = sweep.runs[sweep.runs["config"].isin(configs.index)]
    shared = runs.groupby(["split", "fold", "seed"])["config"].transform("size") == len(configs)
    if shared.any():
        configs = configs.assign(
            test_error_mean=runs[shared].groupby("config")["test_error"].mean()
        )
    return configs.loc[
        list(dict.fromkeys([winners.index[0], *_outcome(configs).rank(configs).index]))
    ]


def _outcome(configs: pd.DataFrame) -> Outcome:
    return error_outcome("test_error", "out-of-fold", configs["task"].iloc[0])


def search_map(sweep: Sweep, configs: pd.DataFrame, name: str) -> Iterator[Figure]:
    """A map of the search, if it crossed widths with rates."""
    if configs.empty:
        return
    problem = Problem(sweep, configs, "", _outcome(configs))
    remark = (
        f" {FIRST_FOLDS} The choice rests on all folds, so the frame need not hold the least error."
    )
    if problem.grids({"hidden": 2, "rate": 2}, 1)[1]:
        yield from maps(problem, name, MAX_PANELS, configs.index[0], remark)


def search_table(configs: pd.DataFrame) -> Iterator[Table]:
    if len(configs) < 2:
        return
    shown = configs.head(MAX_ROWS)
    settings = [name for name in ("trainer", "hidden", "layers") if shown[name].nunique() > 1]
    settings += distinguishing_settings(shown, axes_of(shown), settings)
    columns = [
        [setting_value(name, value) for value in shown[name].to_numpy()] for name in settings
    ]
    columns.append([f"{runs:,}" for runs in shown["runs"]])
    columns.append([error(mean, shown["task"].iloc[0]) for mean in shown["test_error_mean"]])
    header = [*map(job_key, settings), "runs", f"{_outcome(shown).name} on the first folds"]
    title = "The recommended config, and " + (
        "the others" if len(configs) <= MAX_ROWS else "the best others"
    )
    yield Table(title, header, list(zip(*columns, strict=True)))
