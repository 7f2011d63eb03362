"""One or more results files as pandas tables, with each config and each unit counted once."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .hdf5 import PathLike, open_results, read_table

# These columns of /configs share their name with one of /runs.
RENAMED = {"id": "config_id", "split": "split_scheme", "epochs": "epoch_cap"}

# What a column reads as when a file lacks it.
ABSENT_DATASET = {"path": "", "digest": "", "task": "", "rows": -1, "columns": ""}
ABSENT_SETTING = {
    "inputs": -1, "outputs": -1, "effective_rate": np.nan, "split_scheme": "", "stratify": 1,
    "class_weights": "none", "scale": "", "hidden": -1, "layers": 1, "activation": "", "output": "",
    "init": "", "init_scale": 1.0, "copies": 1, "trainer": "", "rate": np.nan, "rate_exponent": 0.0,
    "hidden_rate_factor": 1.0, "parametrization": "standard", "batch": -1, "shuffle": 0,
    "momentum": 0.0, "decay": 0.0, "epoch_cap": -1, "patience": 0, "tolerance": 0.0,
}  # fmt: skip
ABSENT_SUMMARY = {"runs": 0, "converged": 0, "cause": ""} | dict.fromkeys(
    ["epochs_mean", "train_loss_mean", "validation_loss_mean", "validation_error_mean",
     "test_error_mean", "test_error_sd"], np.nan
)  # fmt: skip
ABSENT_RUN = {
    "split": 0, "fold": 0, "seed": 0, "stop": "", "epochs": -1, "trace": "", "trace_length": 0,
    "output_length": 0,
} | dict.fromkeys(
    ["train_loss", "validation_loss", "validation_error", "test_error", "max_output_weight",
     "max_hidden_delta", "saturation", "oscillation", "seconds"], np.nan
)  # fmt: skip

# Columns of /configs that follow from the data or from other settings.
DERIVED = ("config_id", "dataset", "inputs", "outputs", "effective_rate")


@dataclass(frozen=True)
class Sweep:
    """The tables of one or more results files."""

    paths: tuple[str, ...]
    runs: pd.DataFrame  # A row a unit, with its config's settings. `config` indexes `configs`.
    configs: pd.DataFrame  # Settings and the stored summary. `dataset` indexes `datasets`.
    datasets: pd.DataFrame
    launches: pd.DataFrame
    selections: pd.DataFrame  # The answers of `tune`, a row for each file that has one.
    settings: tuple[str, ...]  # The columns of `configs` that a job chooses.


def load(path: PathLike, *more: PathLike) -> pd.DataFrame:
    """Every run of the files, a row each, joined to its config."""
    return read(path, *more).runs


def read(path: PathLike, *more: PathLike) -> Sweep:
    """All tables of the files."""
    paths = tuple(dict.fromkeys(os.path.abspath(each) for each in (path, *more)))
    files = [_read_file(each) for each in paths]

    datasets, dataset_rows = _unite([file.datasets for file in files], "digest")
    datasets["name"] = _short_names(datasets)
    for file, rows in zip(files, dataset_rows, strict=True):
        file.configs["dataset"] = rows[file.configs["dataset"]]

    names = dict.fromkeys(name for file in files for name in file.settings)
    settings = tuple(name for name in names if name not in DERIVED)
    configs, config_rows = _unite([file.configs for file in files], "config_id", fullest="runs")
    described = {"data": "name", "path": "path", "task": "task", "rows": "rows"}
    for name, column in described.items():
        configs[name] = _take(datasets[column], configs["dataset"].to_numpy())
    for file, rows in zip(files, config_rows, strict=True):
        file.runs["config"] = rows[file.runs["config"]]

    runs = _distinct_runs([file.runs for file in files])
    joined = {name: runs[name] for name in runs} | {
        name: _take(configs[name], runs["config"].to_numpy())
        for name in (*described, *DERIVED, *settings)
    }
    launches = _stack([file.launches for file in files])
    selections = _stack([file.selection for file in files])
    runs = pd.DataFrame(joined, copy=False)
    return Sweep(paths, runs, configs, datasets, launches, selections, settings)


def group_numbers(table: pd.DataFrame, columns: Sequence[str]) -> NDArray[Any]:
    """Numbers the rows from 0 so that rows equal in the columns share a number. NaN equals NaN."""
    if not columns:
        return np.zeros(len(table), dtype=int)
    hashes = pd.util.hash_pandas_object(table[list(columns)], index=False)
    return np.asarray(pd.factorize(hashes)[0])


@dataclass(frozen=True)
class _File:
    datasets: pd.DataFrame
    configs: pd.DataFrame
    runs: pd.DataFrame
    launches: pd.DataFrame
    selection: pd.DataFrame
    settings: list[str]


def _read_file(path: str) -> _File:
    with open_results(path) as file:
        datasets = _frame(read_table(file, "datasets"), ABSENT_DATASET)
        stored = _linked(file, "configs", "dataset", len(datasets))
        settings = _frame(
            {RENAMED.get(name, name): stored[name] for name in stored}, ABSENT_SETTING
        )
        summary = _frame(
            read_table(file, "summary"), ABSENT_SUMMARY | {"file": path}, len(settings)
        )
        runs = _linked(file, "runs", "config", len(settings))
        if "id" not in runs:
            raise ValueError("/runs/id is missing")
        return _File(
            datasets=datasets,
            configs=settings.join(summary),
            runs=_frame(runs, ABSENT_RUN | {"file": path}),
            launches=_frame(read_table(file, "launches"), {"file": path, "held": len(runs["id"])}),
            selection=_frame(read_table(file, "selection"), {"file": path}),
            settings=list(settings),
        )


def _linked(file: h5py.File, name: str, link: str, targets: int) -> dict[str, Any]:
    """A table whose column `link` holds rows of another table, which has `targets` rows."""
    table = read_table(file, name)
    if link not in table:
        raise ValueError(f"/{name}/{link} is missing")
    if ((table[link] < 0) | (table[link] >= targets)).any():
        raise ValueError(f"/{name}/{link} names a row that does not exist")
    return table


def _frame(columns: dict[str, Any], absent: dict[str, Any], rows: int = 0) -> pd.DataFrame:
    rows = len(next(iter(columns.values()), range(rows)))
    first = np.zeros(rows, dtype=np.int8)
    filled = {
        name: _take(pd.Series([value]), first)
        for name, value in absent.items()
        if name not in columns
    }
    return pd.DataFrame(columns | filled, copy=False)


def _take(column: pd.Series, rows: NDArray[Any]) -> Any:
    """The column's values at the rows. Text is categorical: a million rows share a few names."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()[rows]
    return column.astype("category").array.take(rows)


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The tables' rows. An empty table is left out, lest it change the others' types."""
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _unite(
    tables: list[pd.DataFrame], identity: str, fullest: str | None = None
) -> tuple[pd.DataFrame, list[NDArray[Any]]]:
    """The tables' distinct rows, and where each table's rows went.

    Of equal rows, the one with the largest `fullest` is kept.
    """
    if len(tables) == 1:
        return tables[0], [np.arange(len(tables[0]))]
    united = _stack(tables)
    united.index = numbers = pd.factorize(united[identity])[0]
    rows = np.split(numbers, np.cumsum([len(table) for table in tables])[:-1])
    if fullest:
        united = united.sort_values(fullest, ascending=False, kind="stable")
    return united[~united.index.duplicated()].sort_index(), rows


def _distinct_runs(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Each unit once: a copy that did not fail, then the one with the longest trace."""
    if len(tables) == 1:
        return tables[0]
    runs = _stack(tables)
    preferred = np.lexsort((-runs["trace_length"], runs["stop"] == "failed"))
    first = ~pd.Index(runs["id"].to_numpy()[preferred]).duplicated()
    runs = runs.take(np.sort(preferred[first])).reset_index(drop=True)
    return runs.astype({"file": "category", "stop": "category"})


def _short_names(datasets: pd.DataFrame) -> list[str]:
    """Each data set's file name, with the start of its digest where two would be alike."""
    names = pd.Index([os.path.basename(path) for path in datasets["path"]])
    return [
        f"{name} ({str(digest)[:6]})" if alike else name
        for name, digest, alike in zip(
            names, datasets["digest"], names.duplicated(keep=False), strict=True
        )
    ]
