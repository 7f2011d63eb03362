"""What a file holds about single runs, read on demand."""

from contextlib import nullcontext
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .hdf5 import columns_in, open_results, read_arrays
from .memory import Unsaved, unsaved_details


def curves(runs: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """The learning curves of a row of `load`, or of several: a row for each `id` and `epoch`.

    Runs with `trace = none` add no rows.
    """
    if isinstance(runs, pd.Series):
        runs = pd.DataFrame({"id": [runs["id"]], "file": pd.Series([runs["file"]], dtype=object)})
    tables = []
    for path in runs["file"].unique():
        with nullcontext(path.groups) if isinstance(path, Unsaved) else open_results(path) as file:
            tables.append(_read_curves(file, runs["id"][runs["file"] == path].to_numpy()))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame({"id": [], "epoch": []})


def _read_curves(file: h5py.File, ids: NDArray[Any]) -> pd.DataFrame:
    if "traces" not in file:
        return pd.DataFrame({"id": ids[:0], "epoch": ids[:0]})
    # A running job replaces its file and so moves the curves: find them by id, not by old offset.
    stored = file["runs"]["id"][()]
    rows = np.flatnonzero(pd.Index(stored).isin(ids))
    starts, lengths = (file["runs"][name][()][rows] for name in ("trace_start", "trace_length"))
    rows, starts, lengths = rows[lengths > 0], starts[lengths > 0], lengths[lengths > 0]
    spans, traces = _spans(starts, starts + lengths), file["traces"]
    columns = {
        name: np.concatenate([column[:0], *(column[span] for span in spans)])
        for name, column in (traces if isinstance(traces, dict) else columns_in(traces)).items()
    }
    return pd.DataFrame({"id": np.repeat(stored[rows], lengths), **columns})


def _spans(starts: NDArray[Any], ends: NDArray[Any]) -> list[slice]:
    """The ranges as slices, with those that touch joined into one read."""
    if not len(starts):
        return []
    gap = starts[1:] != ends[:-1]
    return list(map(slice, starts[np.r_[True, gap]], ends[np.r_[gap, True]]))


def details(run: pd.Series, part: str = "") -> dict[str, Any]:
    """The arrays of a run made with `trace = full`, nested as in the file.

    `part` picks one group: `initial`, `final`, `layers` or `sample`.
    """
    if isinstance(run["file"], Unsaved):
        if arrays := unsaved_details(run["file"], f"{run['id']}/{part}".rstrip("/") + "/"):
            return arrays
        raise LookupError(f'run {run["id"]} has no details; `trace="full"` keeps them')
    with open_results(run["file"]) as file:
        if (group := file.get(f"details/{run['id']}/{part}")) is not None:
            return read_arrays(group)
    raise LookupError(
        f"run {run['id']} has no {f'details of its {part}' if part else 'details'}; "
        f"`mlpsweep replay {run['file']} --id {run['id']} -o one.h5` makes them"
    )
