"""The measure by which a sweep's configs are compared: the one that `mlpsweep summary` shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BROKEN = ("diverged", "failed")  # Stops and causes under which scores say nothing.
CONTEST = ["file", "contest"]


@dataclass(frozen=True)
class Outcome:
    """A column of the runs in which lower is better."""

    column: str
    name: str
    percent: bool = False

    @property
    def label(self) -> str:
        """For an axis that shows `scores` or `means`."""
        return f"{self.name} (%)" if self.percent else self.name

    @property
    def censored(self) -> bool:
        """Whether the outcome is epochs, of which a run that hits its cap gives a lower bound."""
        return self.column == "epochs"

    def scores(self, runs: pd.DataFrame) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each run's score, and whether the run succeeded.

        Failures count, as the cap or as the worst score seen: leaving them out flatters large
        rates.
        """
        values = self.scaled(runs[self.column]).to_numpy(float)
        if self.censored:
            usable = (runs["stop"] == "converged").to_numpy()
            return np.where(usable, values, runs["epoch_cap"]), usable
        usable = np.isfinite(values) & ~runs["stop"].isin(BROKEN).to_numpy()
        return np.where(usable, values, values[usable].max(initial=0.0)), usable

    def means(self, configs: pd.DataFrame) -> pd.Series:
        """Each config's mean, as stored."""
        return self.scaled(configs[f"{self.column}_mean"])

    def works(self, configs: pd.DataFrame) -> pd.Series:
        """Which configs have a mean that is worth ranking."""
        works = np.isfinite(self.means(configs)) & ~configs["cause"].isin(BROKEN)
        return works & (configs["converged"] > 0) if self.censored else works

    def rank(self, configs: pd.DataFrame) -> pd.DataFrame:
        """The configs, best first: in their file's order, if it ranks them against each other."""
        if (
            stored_measure(configs) == self.column
            and len(configs.groupby(CONTEST, observed=True)) == 1
        ):
            return configs.sort_values("rank")
        # No file ranks across files or data sets, and those of version 0.1 have no ranks at all.
        means = self.means(configs).where(self.works(configs))
        return configs.iloc[least_first(means, configs["validation_loss_mean"])]

    def scaled(self, values: pd.Series) -> pd.Series:
        """Stored values in the units of `label`."""
        return 100 * values if self.percent else values


EPOCHS = Outcome("epochs", "epochs to converge")
VALIDATION_LOSS = Outcome("validation_loss", "validation loss")
TRAIN_LOSS = Outcome("train_loss", "training loss")


def error_outcome(column: str, rows: str, task: str) -> Outcome:
    """The share misclassified or the RMSE, on rows that have this name."""
    classifies = task == "classify"
    return Outcome(column, f"{rows} {'error' if classifies else 'RMSE'}", percent=classifies)


def outcome_of(table: pd.DataFrame) -> Outcome:
    """The outcome for runs, or configs, that share their data and split. Never a test score."""
    task = table["task"].iloc[0] if "task" in table else ""
    validation = error_outcome("validation_error", "validation", task)
    for outcome in (EPOCHS, validation, VALIDATION_LOSS, TRAIN_LOSS):
        if outcome.column == stored_measure(table):
            return outcome
    if (table["tolerance"] > 0).all():
        return EPOCHS
    unvalidated = table.filter(["validation_error", "validation_error_mean"]).isna().all(axis=None)
    return TRAIN_LOSS if unvalidated else validation


def stored_measure(table: pd.DataFrame) -> str:
    """The result by which the file ranks these runs or configs; empty unless there is just one."""
    measures = table["ranked_by"].unique() if "ranked_by" in table else []
    return measures[0] if len(measures) == 1 and isinstance(measures[0], str) else ""


def least_first(means: pd.Series, losses: pd.Series) -> NDArray[Any]:
    """The order of some means, with NaN last. Errors often tie, and the loss decides then."""
    # Single precision makes ties of means that differ only in the order of their sums.
    with np.errstate(over="ignore"):
        return np.asarray(np.lexsort((losses.to_numpy(), means.to_numpy(np.float32))))


def smooth_outcome_of(table: pd.DataFrame) -> Outcome:
    """The outcome to use for locating a minimum: the loss, since an error moves only in steps."""
    outcome = outcome_of(table)
    return VALIDATION_LOSS if outcome.column == "validation_error" else outcome
