"""One or more results files as pandas tables, with each config and each unit counted once."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .hdf5 import PathLike, open_results, read_absent, read_table

Columns = Any  # A DataFrame, or a dictionary of arrays, which is far quicker for a few rows.

# These columns of /configs share their name with one of /runs.
RENAMED = {"id": "config_id", "split": "split_scheme", "epochs": "epoch_cap"}

# Columns of /configs that follow from the data or from other settings.
DERIVED = ("config_id", "dataset", "inputs", "outputs", "effective_rate")
RANDOM = "random:"
# Columns that a config takes from its row of /datasets, and their names there.
DESCRIBED = {"data": "name", "path": "path", "task": "task", "rows": "rows"}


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
    absent: dict[str, Any]  # The value of each setting in a file that is too old to have it.


def load(path: PathLike, *more: PathLike) -> pd.DataFrame:
    """Every run of the files, a row each, joined to its config."""
    return read(path, *more).runs


def read(path: PathLike, *more: PathLike) -> Sweep:
    """All tables of the files."""
    paths = tuple(dict.fromkeys(os.path.abspath(each) for each in (path, *more)))
    files = [_read_file(each) for each in paths]
    # A newer file says what its new settings were in an older one.
    absent = {name: value for file in files for name, value in file.absent.items()}
    names = dict.fromkeys(
        [*(name for file in files for name in file.settings), *absent, "patterns"]
    )
    settings = tuple(name for name in names if name not in DERIVED)

    datasets, dataset_rows = _unite([file.datasets for file in files], "digest")
    datasets["name"] = short_names(datasets["path"], datasets["digest"])
    tables = []
    for file, rows in zip(files, dataset_rows, strict=True):
        table = _frame(file.settings | {"dataset": rows[file.settings["dataset"]]}, absent)
        tables.append(table.reindex(columns=[*DERIVED, *settings]).join(file.summary))
    configs, config_rows = _unite(tables, "config_id", fullest="runs")
    add_descriptions(configs, datasets)
    for file, rows in zip(files, config_rows, strict=True):
        file.runs["config"] = rows[file.runs["config"]]

    runs = joined_runs(_distinct_runs([file.runs for file in files]), configs, settings)
    launches = _stack([file.launches for file in files])
    selections = _stack([file.selection for file in files])
    return Sweep(paths, runs, configs, datasets, launches, selections, settings, absent)


def add_descriptions(configs: Columns, datasets: Columns) -> None:
    """Adds the columns that describe each config's data, and completes `patterns` and `widths`."""
    rows = np.asarray(configs["dataset"])
    for name, column in DESCRIBED.items():
        configs[name] = _take(datasets[column], rows)
    is_random = np.array([path.startswith(RANDOM) for path in datasets["path"]], dtype=bool)
    configs["patterns"] = np.where(is_random, datasets["rows"], -1).astype(np.int32)[rows]
    if "widths" in configs and any(configs["widths"].unique()):
        nets = zip(configs["widths"], configs["hidden"], configs["layers"], strict=True)
        configs["widths"] = pd.Categorical(
            [text or "-".join([str(width)] * depth) or "0" for text, width, depth in nets]
        )


def joined_runs(runs: Columns, configs: Columns, settings: Iterable[str]) -> pd.DataFrame:
    """Each run with the columns of its config."""
    rows = np.asarray(runs["config"])
    names = dict.fromkeys(["ranked_by", *DESCRIBED, *DERIVED, *settings])
    taken = {name: _take(configs[name], rows) for name in names if name in configs}
    return pd.DataFrame({name: runs[name] for name in runs} | taken, copy=False)


@dataclass(frozen=True)
class _File:
    datasets: pd.DataFrame
    settings: dict[str, Any]  # The columns of /configs.
    absent: dict[str, Any]
    summary: pd.DataFrame
    runs: pd.DataFrame
    launches: pd.DataFrame
    selection: pd.DataFrame


def _read_file(path: str) -> _File:
    with open_results(path) as file:
        datasets = _frame(_required(file, "datasets", "digest", "path", "task", "rows"), {})
        configs = _required(file, "configs", "id", "dataset")
        summary = _required(file, "summary", "runs")
        runs = _required(file, "runs", "id", "config")
        _check_rows("/configs/dataset", configs["dataset"], len(datasets))
        _check_rows("/runs/config", runs["config"], len(configs["id"]))
        return _File(
            datasets=datasets,
            settings=renamed(configs),
            absent=renamed(read_absent(file, "configs")),
            summary=_frame({"runs": summary["runs"]} | summary, {"file": path}),
            runs=_frame(runs, read_absent(file, "runs") | {"file": path}),
            launches=_frame(read_table(file, "launches"), {"file": path, "held": len(runs["id"])}),
            selection=_frame(read_table(file, "selection"), {"file": path}),
        )


def renamed(configs: dict[str, Any]) -> dict[str, Any]:
    return {RENAMED.get(name, name): values for name, values in configs.items()}


def _required(file: h5py.File, name: str, *columns: str) -> dict[str, Any]:
    """A table that is of no use without some of its columns."""
    table = read_table(file, name)
    for column in columns:
        if column not in table:
            raise ValueError(f"/{name}/{column} is missing")
    return table


def _check_rows(column: str, rows: NDArray[Any], existing: int) -> None:
    if ((rows < 0) | (rows >= existing)).any():
        raise ValueError(f"{column} names a row that does not exist")


def _frame(columns: dict[str, Any], constants: dict[str, Any]) -> pd.DataFrame:
    """A table of the columns, and of those constants that it has no column for."""
    first = np.zeros(len(next(iter(columns.values()), ())), dtype=np.int8)
    filled = {
        name: _take(pd.Series([value]), first)
        for name, value in constants.items()
        if name not in columns
    }
    return pd.DataFrame(columns | filled, copy=False)


def _take(column: Any, rows: NDArray[Any]) -> Any:
    """The column's values at the rows. Text is categorical: a million rows share a few names."""
    if isinstance(column, pd.Series):
        is_number = pd.api.types.is_numeric_dtype(column)
        column = column.to_numpy() if is_number else column.astype("category").array
    return column[rows]


def _stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """The tables' rows. An empty table is left out, lest it change the others' types."""
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)


def _unite(
    tables: list[pd.DataFrame], identity: str, fullest: str | None = None
) -> tuple[pd.DataFrame, list[NDArray[Any]]]:
    """The tables' distinct rows, and where each table's rows went.

    Of rows with the same `identity`, it keeps the one whose column `fullest` is largest.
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
    """Each unit once: a copy that did not fail, then the one with the fullest trace."""
    if len(tables) == 1:
        return tables[0]
    runs = _stack(tables)
    # A short run's curve is as long with `curves` as with `full`, but only `full` has details.
    preferred = np.lexsort(
        (-runs["trace_length"], runs["trace"] != "full", runs["stop"] == "failed")
    )
    first = ~pd.Index(runs["id"].to_numpy()[preferred]).duplicated()
    runs = runs.take(np.sort(preferred[first])).reset_index(drop=True)
    return runs.astype({"file": "category", "stop": "category"})


def short_names(paths: Iterable[str], digests: Iterable[str]) -> list[str]:
    """Each data set's file name, with the start of its digest where two would be alike.

    Random data of one shape keeps one name, since its number of patterns is an axis.
    """
    names = [os.path.basename(path) for path in paths]
    uses = Counter(names)
    return [
        f"{name} ({digest[:6]})" if uses[name] > 1 and not name.startswith(RANDOM) else name
        for name, digest in zip(names, digests, strict=True)
    ]
