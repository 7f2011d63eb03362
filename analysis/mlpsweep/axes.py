"""The axes of a sweep: which settings vary, and which of them set the task and not the net."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .results import DERIVED, RENAMED

# Configs that differ in any of these are scored on different rows, or in different ways.
PROBLEM_KEYS = ("data", "split_scheme", "stratify", "class_weights", "stop_on", "tolerance")
# These make a problem easier or harder, so configs that differ in them are not rivals.
CONDITIONS = ("patterns", "train_rows", "label_noise")


def column_of(table: pd.DataFrame, axis: str) -> str:
    """The column for a setting, which may be spelt as in a job file."""
    name = axis.replace("-", "_")
    name = RENAMED.get(name, name)
    if name == "hidden" and "widths" in table and applies(table["widths"]).any():
        return "widths"
    if name not in table:
        known = ", ".join(varied_settings(table, axes_of(table))) or "nothing"
        raise ValueError(f"there is no setting {axis!r}; this sweep varies {known}")
    return name


def axes_of(table: pd.DataFrame) -> list[str]:
    """The columns that hold settings, in a table of runs or configs from `load` or `read`."""
    # The loader puts the settings after the derived columns, and before a config's summary.
    following = table.columns[table.columns.get_loc(DERIVED[-1]) + 1 :]
    settings = list(takewhile(lambda name: name != "runs", following))
    first = [name for name in ("widths", "hidden", "rate", "trainer") if name in settings]
    return list(dict.fromkeys(["data", *first, *settings]))


def fixed_by_task(table: pd.DataFrame) -> list[str]:
    """The columns in which configs must agree for one to be better than another."""
    return [name for name in (*PROBLEM_KEYS, *CONDITIONS) if name in table]


def applies(values: pd.Series) -> pd.Series:
    """Which configs use a setting. The file has NaN, -1 or no text for those that do not."""
    blank = "" if not pd.api.types.is_numeric_dtype(values) else -1
    return values.notna() if values.dtype.kind == "f" else values.notna() & (values != blank)


def varied_settings(configs: pd.DataFrame, settings: Iterable[str]) -> list[str]:
    return [
        name
        for name in dict.fromkeys(settings)
        if name in configs and configs[name][applies(configs[name])].nunique() > 1
    ]


def distinguishing_settings(
    configs: pd.DataFrame, settings: Iterable[str], known: Sequence[str] = ()
) -> list[str]:
    """The settings that it takes to tell the configs apart, beside those that are `known`.

    A setting whose value follows from earlier ones is left out.
    """
    differing: list[str] = []
    groups = group_numbers(configs, known).max(initial=0)
    for name in varied_settings(configs, settings):
        finer = group_numbers(configs, [*known, *differing, name]).max()
        if finer > groups:
            differing.append(name)
            groups = finer
    return differing


def by_length(configs: pd.DataFrame, settings: Iterable[str]) -> list[str]:
    """The settings, those with the most values first."""
    return sorted(settings, key=lambda name: -int(configs[name].nunique()))


def first_of_each(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The first row for each combination of values in the columns."""
    return table[~pd.Index(group_numbers(table, columns)).duplicated()]


def group_numbers(table: pd.DataFrame, columns: Sequence[str]) -> NDArray[Any]:
    """Numbers the rows from 0 so that rows equal in the columns share a number. NaN equals NaN."""
    if not columns:
        return np.zeros(len(table), dtype=int)
    hashes = pd.util.hash_pandas_object(table[list(dict.fromkeys(columns))], index=False)
    return np.asarray(pd.factorize(hashes)[0])
