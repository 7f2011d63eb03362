"""The results of a `run` that wrote no file."""

import uuid
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from .results import add_descriptions, joined_runs, renamed, short_names

FEW_ROWS = 100


class Unsaved(str):
    """Takes the place of a path in the column `file`. It holds what `curves` and `details` read."""

    groups: dict[str, Any]


def runs_in_memory(groups: dict[str, dict[str, Any]]) -> pd.DataFrame:
    """What `load` would give, from the groups as the compiled part hands them over."""
    runs, configs, traces = (_table(groups[name]) for name in ("runs", "configs", "traces"))
    datasets = groups["datasets"]
    datasets["name"] = short_names(datasets["path"], datasets["digest"])
    configs = renamed(configs)
    settings = list(configs)
    runs["config"], configs["dataset"] = runs["config"].astype(int), configs["dataset"].astype(int)
    add_descriptions(configs, _table(datasets, ("name", "path", "task", "rows")))
    configs["ranked_by"] = _column(groups["summary"]["ranked_by"])

    details = {
        path: np.asarray(values, np.int64 if whole else float).reshape(shape)
        for path, (values, shape, whole) in groups["details"].items()
    }
    place = Unsaved(f"(unsaved {uuid.uuid4().hex[:12]})")
    place.groups = {"runs": dict(runs), "traces": traces, "details": details}
    places = pd.CategoricalDtype(pd.Index([place], dtype=object))
    runs["file"] = pd.Categorical.from_codes(np.zeros(len(runs["id"]), np.int8), dtype=places)
    return joined_runs(runs, configs, settings)


def unsaved_details(place: Unsaved, prefix: str) -> dict[str, Any]:
    """The arrays whose paths start with a prefix, as nested dictionaries."""
    found: dict[str, Any] = {}
    for path, values in place.groups["details"].items():
        if path.startswith(prefix):
            *folders, name = path.removeprefix(prefix).split("/")
            group = found
            for folder in folders:
                group = group.setdefault(folder, {})
            group[name] = values
    return found


def _table(columns: dict[str, Any], names: tuple[str, ...] = ()) -> dict[str, Any]:
    return {name: _column(columns[name]) for name in names or sorted(columns)}


def _column(values: Any) -> Any:
    if isinstance(values, memoryview):
        return np.asarray(values)
    if isinstance(values, tuple):
        return pd.Categorical.from_codes(np.asarray(values[0]), dtype=_names(tuple(values[1])))
    return _few_texts(tuple(values)) if len(values) <= FEW_ROWS else pd.Categorical(values)


# These two are cached, since building a categorical takes much of a short call's time. Sharing the
# second is safe because `joined_runs` copies it.
@lru_cache(maxsize=16)
def _names(names: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(names)


@lru_cache(maxsize=256)
def _few_texts(texts: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical(texts)
