"""What `mlpsweep tune` adds to a results file: the chosen net, and its out-of-fold predictions."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import h5py
import pandas as pd
from numpy.typing import NDArray

from .hdf5 import PathLike, ResultsError, open_results, read_table


@dataclass(frozen=True)
class Model:
    """A net with its encoding and scaling, as stored."""

    task: str
    activation: str
    output_activation: str
    weights: list[NDArray[Any]]  # For each layer, outputs x inputs.
    biases: list[NDArray[Any]]
    inputs: pd.DataFrame  # A row for each of the net's, as in /model/inputs.
    outputs: pd.DataFrame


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


def load_model(path: PathLike) -> Model:
    """The net that `tune` chose and refitted."""
    with _open_tuned(path) as file:
        group = file["model"]
        layers = list(takewhile(lambda layer: f"w{layer}" in group, count()))
        return Model(
            task=group.attrs["task"],
            activation=group.attrs["activation"],
            output_activation=group.attrs["output_activation"],
            weights=[group[f"w{layer}"][()] for layer in layers],
            biases=[group[f"b{layer}"][()] for layer in layers],
            inputs=_features(file, "inputs"),
            outputs=_features(file, "outputs"),
        )


def load_predictions(path: PathLike) -> Predictions:
    """The out-of-fold predictions of the config that `tune` chose."""
    with _open_tuned(path) as file:
        naming = "level" if file["model"].attrs["task"] == "classify" else "column"
        arrays = (file["predictions"][name][()] for name in ("table_row", "outputs", "targets"))
        return Predictions(list(_features(file, "outputs")[naming]), *arrays)


def _features(file: h5py.File, side: str) -> pd.DataFrame:
    return pd.DataFrame(read_table(file, f"model/{side}")).astype({"column": str, "level": str})


@contextmanager
def _open_tuned(path: PathLike) -> Iterator[h5py.File]:
    with open_results(path) as file:
        if "model" not in file:
            raise ResultsError(f"{path}: holds no model; a finished `mlpsweep tune` stores one")
        yield file
