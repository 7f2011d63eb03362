"""Numbers and settings as a reader wants them."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd

from .results import RENAMED
from .stats import Estimate

TIMES = "\N{MULTIPLICATION SIGN}"
MINUS = "\N{MINUS SIGN}"
_JOB_KEYS = {ours: theirs for theirs, ours in RENAMED.items()}
_SWITCHES = ("stratify", "project", "shuffle", "reduce")


def number(value: float, digits: int = 3) -> str:
    """A number to so many significant digits; whole, with commas, from there to a billion."""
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
    return _JOB_KEYS.get(setting, setting).replace("_", "-")


def setting_value(setting: str, value: Any) -> str:
    if pd.isna(value):
        return "n/a"
    if isinstance(value, str):
        return value or "n/a"
    if setting in _SWITCHES and value >= 0:
        return "true" if value else "false"
    if setting == "batch" and value == 0:
        return "full"
    return "n/a" if value == -1 else f"{value:.6g}"


def describe(config: pd.Series, settings: Iterable[str]) -> str:
    """These settings of a config, without those that do not apply to it."""
    values = {job_key(name): setting_value(name, config[name]) for name in settings}
    return ", ".join(f"{key} = {value}" for key, value in values.items() if value != "n/a")


def rate_label(exponent: float) -> str:
    """What the `rate` setting means under a rate exponent."""
    if exponent == 0 or math.isnan(exponent):
        return "learning rate"
    return f"learning rate {TIMES} hidden" + ("" if exponent == 1 else f"^{exponent:g}")
