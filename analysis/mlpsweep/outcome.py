"""The measure by which a sweep's configs are compared: the one that `mlpsweep summary` shows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BROKEN = ("diverged", "failed")  # Stops and causes under which scores say nothing.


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
        """Whether a run that fails tells only that the outcome is above the cap."""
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
        """The configs, best first. Errors are counts and often tie, so the loss decides then."""
        # Single precision makes ties of means that differ only in the order of their sums.
        with np.errstate(over="ignore"):
            keys = configs[["validation_loss_mean", f"{self.column}_mean"]].to_numpy(np.float32).T
        return configs.iloc[np.lexsort(np.vstack([keys, ~self.works(configs)]))]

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
    if (table["tolerance"] > 0).all():
        return EPOCHS
    if table.filter(["validation_error", "validation_error_mean"]).isna().all(axis=None):
        return TRAIN_LOSS
    return error_outcome("validation_error", "validation", table["task"].iloc[0])


def smooth_outcome_of(table: pd.DataFrame) -> Outcome:
    """For locating a minimum. An error moves in steps, and is flat where the loss still dips."""
    outcome = outcome_of(table)
    return VALIDATION_LOSS if outcome.column == "validation_error" else outcome
