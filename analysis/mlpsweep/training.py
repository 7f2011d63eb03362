"""`run` and `tune` in this process, on the same C++ as the command line."""

import logging
import os
import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from .compiled import as_typed, core, warn, watched
from .errors import InputError
from .frames import Frame, frame_of, is_path, names_columns, with_targets
from .hdf5 import PathLike
from .memory import runs_in_memory
from .model import Model
from .results import load

NAMING = {"target", "ignore", "categorical", "numeric", "group"}  # These settings name columns.

_log = logging.getLogger("mlpsweep")


def run(
    data: Any = None,
    target: Any = None,
    *,
    job: PathLike | None = None,
    out: PathLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """Trains a grid of nets, and returns a row for each run, as `load` does.

    `data` is a DataFrame, an array or a path. `target` names its columns to predict, or holds their
    values. Any other keyword is a setting, such as `hidden=[4, 8]`; those replace the settings of
    the file `job`. With `out`, the runs are saved there, and those that it has are not run again.
    """
    frame, typed, _ = _request(data, target, settings)
    watch = core.Watch()
    groups = watched(
        lambda watch: core.run(frame, typed, _path(job), _path(out), watch),
        watch,
        "units" if progress else "",
    )
    _log.info("%s", watch.reading())
    warn(watch, 2)
    return runs_in_memory(groups) if out is None else load(out)


def tune(
    data: Any = None,
    target: Any = None,
    *,
    effort: str = "normal",
    plain: bool = False,
    job: PathLike | None = None,
    out: PathLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> Model:
    """Finds the best model for a table. The arguments are those of `run` and `mlpsweep tune`."""
    frame, typed, targets = _request(data, target, settings)
    watch = core.Watch()
    found = watched(
        lambda watch: core.tune(frame, typed, _path(job), _path(out), effort, bool(plain), watch),
        watch,
        "nets" if progress else "",
    )
    _log.info("%s", watch.reading())
    if found is None:
        kept = "" if out is None else f"; the same call goes on from {out}"
        raise TimeoutError(f"the time limit came before the search had an answer{kept}")
    warn(watch, 2)
    return Model(found, reading=watch.reading(), targets=targets)


def _path(path: PathLike | None) -> bytes:
    return b"" if path is None else os.fsencode(path)


def _request(
    data: Any, target: Any, settings: dict[str, Any]
) -> tuple[Frame | None, dict[str, bytes], Any]:
    """The table if it is in memory, all the settings, and the target's values if they are known."""
    if isinstance(data, tuple) and len(data) == 2 and target is None and not is_path(data[0]):
        data, target = data
    if data is None or is_path(data) or _lists_paths(data):
        if not names_columns(target, None):
            raise InputError("with a path for the table, the target must name some of its columns")
        return None, as_typed(settings | {"data": data, "target": target}), None
    frame, values = frame_of(data), None
    if not names_columns(target, frame):
        values = target
        frame, target = with_targets(frame, values)
    elif isinstance(data, pd.DataFrame) and len(data.columns):
        named = data.columns[-1] if target is None else target
        values = data.get(named) if isinstance(named, str) else None
    settings = settings | {"target": target}
    for key in NAMING.intersection(settings):
        settings[key] = _spellable(settings[key], [block.name for block in frame.blocks])
    return frame, as_typed(settings), values


def _spellable(given: Any, names: list[str]) -> Any:
    """Gives by their numbers those columns whose names could not stand in a list in a job file."""
    if isinstance(given, str):
        is_awkward = given in names and re.search(r"[,#\r\n]|^\s|\s$", given)
        return names.index(given) + 1 if is_awkward else given
    return [_spellable(each, names) for each in given] if isinstance(given, Iterable) else given


def _lists_paths(data: Any) -> bool:
    return isinstance(data, list | tuple) and len(data) > 0 and all(map(is_path, data))
