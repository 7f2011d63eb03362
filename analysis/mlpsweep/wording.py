"""Numbers and settings as a reader wants them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from .results import RENAMED
from .stats import Estimate

TIMES = "\N{MULTIPLICATION SIGN}"
MINUS = "\N{MINUS SIGN}"
_JOB_KEYS = {ours: theirs for theirs, ours in RENAMED.items()}
ZERO_WORDS = {"batch": "full", "train_rows": "all", "keep_columns": "all"}
_AXIS_LABELS = {
    "hidden": "hidden neurons",
    "widths": "hidden neurons in each layer",
    "rate": "learning rate",
    "effective_rate": "learning rate",
    "train_rows": "training rows",
}


def number(value: float, digits: int = 3) -> str:
    """A number to `digits` significant digits. A longer one, below a billion, is written whole."""
    if math.isnan(value):
        return "n/a"
    whole = 10**digits - 0.5 <= abs(value) < 1e9
    text = f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}"
    return text.replace("e-0", "e-").replace("e+", "e").replace("-", MINUS).replace("inf", "∞")


def error(value: float, task: str) -> str:
    """An error as stored: a share misclassified, or an RMSE."""
    percent = task == "classify" and not math.isnan(value)
    return f"{number(100 * value)}%" if percent else number(value)


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(items: Iterable[Any], most: int = 8) -> str:
    """The items as "a, b and c"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def interval(estimate: Estimate, digits: int = 3) -> str:
    low, high = number(estimate.low, digits), number(estimate.high, digits)
    if math.isinf(estimate.high):
        return "no interval" if math.isinf(estimate.low) else f"{low} or more"
    return f"{high} or less" if math.isinf(estimate.low) else f"{low} to {high}"


def job_key(setting: str) -> str:
    """A setting's name as a job file spells it."""
    return (_JOB_KEYS | {"widths": "hidden"}).get(setting, setting).replace("_", "-")


def setting_label(table: pd.DataFrame, setting: str) -> str:
    """For an axis along a setting of these runs or configs."""
    if setting == "rate" and table["rate_exponent"].nunique() == 1:
        return rate_label(table["rate_exponent"].max())
    return _AXIS_LABELS.get(setting, job_key(setting))


def setting_value(setting: str, value: Any) -> str:
    if pd.isna(value):
        return "n/a"
    if isinstance(value, str):
        return value or "n/a"
    if isinstance(value, np.int8):  # A file holds a switch as one byte.
        return "true" if value else "false"
    if value == 0 and setting in ZERO_WORDS:
        return ZERO_WORDS[setting]
    return "n/a" if value == -1 and isinstance(value, int | np.integer) else f"{value:.6g}"


def setting_labels(values: pd.Series) -> list[str]:
    """Each distinct value in order, in as few digits as tell them apart."""
    distinct = values.drop_duplicates().sort_values(key=natural_order).to_numpy()
    if distinct.dtype.kind == "f":
        short = [number(value) for value in distinct]
        if len(set(short)) == len(short):
            return short
    return [setting_value(str(values.name), value) for value in distinct]


def natural_order(values: pd.Series) -> pd.Series:
    """A key for sorting a setting: `8-4` comes before `16-4`, and a full batch after any other."""
    if not pd.api.types.is_numeric_dtype(values):
        return values.astype(str).str.replace(
            r"\d+", lambda digits: digits[0].zfill(12), regex=True
        )
    return values.astype(float).mask(values == 0, np.inf) if values.name in ZERO_WORDS else values


def describe(config: pd.Series, settings: Iterable[str]) -> str:
    """These settings of a config, without those that do not apply to it."""
    values = {job_key(name): setting_value(name, config[name]) for name in settings}
    return ", ".join(f"{key} = {value}" for key, value in values.items() if value != "n/a")


def rate_label(exponent: float) -> str:
    """What the `rate` setting means under a rate exponent."""
    if exponent == 0 or math.isnan(exponent):
        return "learning rate"
    return f"learning rate {TIMES} hidden" + ("" if exponent == 1 else f"^{exponent:g}")
