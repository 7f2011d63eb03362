"""Opening a results file, and reading its groups as tables or as arrays."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import h5py
import numpy as np
import pandas as pd

from .errors import ResultsError
from .seal import is_damaged

FORMAT_VERSION = 2
ABSENT = "absent_"

PathLike = str | os.PathLike[str]


@contextmanager
def open_results(path: PathLike) -> Iterator[h5py.File]:
    """Opens a results file. What goes wrong in reading it is raised as a ResultsError."""
    try:
        if is_damaged(path):
            raise ResultsError(
                f"{path}: damaged or cut short; copy it again (its checksum is wrong)"
            )
        # No results file is ever changed in place, and locks fail on some cluster file systems.
        with h5py.File(path, "r", locking=False) as file:
            _check_version(path, file.attrs.get("format_version"))
            yield file
    except (OSError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise ResultsError(f"{path}: {_explain(path, error)}") from error


def _check_version(path: PathLike, version: Any) -> None:
    if not isinstance(version, np.integer):
        raise ResultsError(f"{path}: an HDF5 file, but not one that mlpsweep wrote")
    if version > FORMAT_VERSION:
        raise ResultsError(
            f"{path}: has format {version}, and this package reads format {FORMAT_VERSION}; "
            "update the package"
        )


def _explain(path: PathLike, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    if not h5py.is_hdf5(path):
        return "not a results file; give the file that `mlpsweep run -o` wrote"
    reason = " ".join(str(error).split())
    return f"damaged or cut short; copy it again ({reason})"


def read_column(dataset: h5py.Dataset) -> Any:
    """A column's values. Text and enums become categoricals, so each name is decoded once."""
    values = dataset[()]
    if members := h5py.check_enum_dtype(dataset.dtype):
        codes = pd.Index(list(members.values())).get_indexer(values)
        return pd.Categorical.from_codes(codes, list(members))
    if h5py.check_string_dtype(dataset.dtype):
        codes, distinct = pd.factorize(values.astype(object))
        return pd.Categorical([text.decode(errors="replace") for text in distinct])[codes]
    return values


def columns_in(group: h5py.Group) -> dict[str, h5py.Dataset]:
    """A table's own columns, which lie along its scale `row`. A user may have added others."""
    return {
        key: item
        for key, item in group.items()
        if isinstance(item, h5py.Dataset) and item.ndim == 1 and "DIMENSION_LIST" in item.attrs
    }


def read_table(file: h5py.File, name: str) -> dict[str, Any]:
    """The columns of a group by name; none if the file lacks the group."""
    columns = {key: read_column(item) for key, item in columns_in(file.get(name, {})).items()}
    if len({len(values) for values in columns.values()}) > 1:
        raise ValueError(f"the columns of /{name} differ in length")
    return columns


def read_absent(file: h5py.File, name: str) -> dict[str, Any]:
    """For each column of a table, what the program that wrote it takes its absence to mean."""
    declared = file[name].attrs.items() if name in file else ()
    return {key.removeprefix(ABSENT): value for key, value in declared if key.startswith(ABSENT)}


def read_arrays(group: h5py.Group) -> dict[str, Any]:
    """A group as nested dictionaries of arrays."""
    return {
        key: read_arrays(item) if isinstance(item, h5py.Group) else item[()]
        for key, item in group.items()
    }
