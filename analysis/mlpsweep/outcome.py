"""The measure by which configs are compared. It is never a test score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Outcome:
    """A column of the runs in which lower is better."""

    column: str
    label: str

    @property
    def mean(self) -> str:
        """The summary's column."""
        return f"{self.column}_mean"

    @property
    def censored(self) -> bool:
        """Whether a run that fails tells only that the outcome is above the cap."""
        return self.column == "epochs"

    def scores(self, runs: pd.DataFrame) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each run's score, and whether the run succeeded.

        Failures count, as the cap or as the worst score seen: leaving them out flatters large
        rates.
        """
        values = runs[self.column].to_numpy(float)
        if self.censored:
            usable = (runs["stop"] == "converged").to_numpy()
            return np.where(usable, values, runs["epoch_cap"]), usable
        usable = np.isfinite(values) & ~runs["stop"].isin(["diverged", "failed"]).to_numpy()
        return np.where(usable, values, values[usable].max(initial=0.0)), usable


EPOCHS = Outcome("epochs", "epochs to converge")
VALIDATION_LOSS = Outcome("validation_loss", "validation loss")
VALIDATION_ERROR = Outcome("validation_error", "validation error")
TRAIN_LOSS = Outcome("train_loss", "training loss")


def outcome_of(table: pd.DataFrame) -> Outcome:
    """The outcome for runs, or configs, that share their data and split."""
    if (table["tolerance"] > 0).all():
        return EPOCHS
    validation = table[VALIDATION_LOSS.mean if VALIDATION_LOSS.mean in table else "validation_loss"]
    if validation.isna().all():
        return TRAIN_LOSS
    # A loss has other units under another output function, or when targets are scaled otherwise.
    units = ["output", "scale"] if (table["task"] == "regress").any() else ["output"]
    return VALIDATION_ERROR if (table[units].nunique() > 1).any() else VALIDATION_LOSS
