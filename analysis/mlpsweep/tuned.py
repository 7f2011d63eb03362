"""What `mlpsweep tune` adds to a results file: its model's out-of-fold predictions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import h5py
import pandas as pd
from numpy.typing import NDArray

from .errors import ResultsError
from .hdf5 import PathLike, open_results, read_column, read_table


@dataclass(frozen=True)
class Predictions:
    """For each row of the table, the outputs of a net that did not train on it."""

    names: list[str]  # Of the classes, or of a regression's targets.
    table_row: NDArray[Any]  # Its place among the rows that have a target.
    outputs: NDArray[Any]  # Rows x names.
    targets: NDArray[Any]

    def classes(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each row's true and predicted class, as places in `names`."""
        return self.targets.argmax(axis=1), self.outputs.argmax(axis=1)


def load_predictions(path: PathLike) -> Predictions:
    """The out-of-fold predictions of the model that `tune` chose."""
    with open_tuned(path) as file:
        table_row, outputs, targets = (
            file["predictions"][name][()] for name in ("table_row", "outputs", "targets")
        )
        naming = "level" if file["model"].attrs["task"] == "classify" else "column"
        names = read_column(file["model/outputs"][naming])[: outputs.shape[1]]
        return Predictions(list(names), table_row, outputs, targets)


def load_table(path: PathLike, name: str) -> pd.DataFrame:
    """The table `importance` or `targets`. It is empty in a file of version 0.1."""
    with open_tuned(path) as file:
        return pd.DataFrame(read_table(file, name))


@contextmanager
def open_tuned(path: PathLike) -> Iterator[h5py.File]:
    with open_results(path) as file:
        if "model" not in file:
            raise ResultsError(
                f"{path}: holds no model; `mlpsweep tune` and `mlpsweep fit` store one"
            )
        yield file
