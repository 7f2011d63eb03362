"""Where the results came from, and what is missing from them."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from ..results import Sweep
from ..wording import count, number
from .section import Section, Table

MAX_ROWS = 30
MAX_CHARACTERS = 20_000  # Of a listing.
DATA_COLUMNS = ("path", "task", "rows", "inputs", "outputs", "digest")
LAUNCH_COLUMNS = ("started", "host", "ranks", "workers", "units_run", "seconds", "version")
LAUNCH_TEXTS = ("command", "commit", "libraries", "kernels", "slurm_job", "failures", "job")


def sections(sweep: Sweep) -> Iterator[Section]:
    datasets, launches = sweep.datasets.head(MAX_ROWS), sweep.launches.tail(MAX_ROWS)
    launches = launches.assign(file=[os.path.basename(path) for path in launches["file"]])
    listings = {
        f"Columns of {row['name']}": row["columns"]
        for _, row in datasets.iterrows()
        if row["columns"]
    }
    for place, row in launches.iterrows():
        texts = [f"{name}: {row[name]}" for name in LAUNCH_TEXTS if _known(row.get(name))]
        listings[f"Launch {place + 1}, into {row['file']}"] = "\n".join(texts)
    tables = [
        _table("Data", datasets, len(sweep.datasets), *DATA_COLUMNS),
        _table("Launches", launches, len(sweep.launches), "file", *LAUNCH_COLUMNS),
    ]
    yield Section(
        title="Provenance",
        warnings=list(_gaps(sweep)),
        tables=[table for table in tables if table.rows],
        listings={title: _shortened(text) for title, text in listings.items()},
    )


def _gaps(sweep: Sweep) -> Iterator[str]:
    if sweep.runs.empty and sweep.selections.empty:
        yield "No run has finished yet."
    for _, last in sweep.launches.drop_duplicates("file", keep="last").iterrows():
        name = os.path.basename(last["file"])
        # Version 0.1 did not store how many units a launch left.
        if last.get("units_left", -1) != 0 and last["held"] < last["units_planned"]:
            yield (
                f"{name} is unfinished: it holds {last['held']:,} of the "
                f"{last['units_planned']:,} units that its last launch planned."
            )
        if any(Path(f"{os.path.realpath(last['file'])}.parts").glob("*.part")):
            yield (
                f"The job that writes {name} is running or was killed. Its newest runs are still "
                "in part files, and are not shown."
            )
    held = np.bincount(sweep.runs["config"], minlength=len(sweep.configs))
    if partial := int((sweep.configs["runs"] < held).sum()):
        yield (
            f"For {count(partial, 'config')}, no one file's summary covers every run, so rankings "
            "and maps use the fullest. `mlpsweep merge` makes one that covers them all."
        )


def _known(value: object) -> bool:
    return not pd.isna(value) and value not in ("", -1)


def _cell(value: object) -> str:
    if not _known(value):
        return ""
    return number(float(value)) if isinstance(value, int | float | np.number) else str(value)


def _table(title: str, shown: pd.DataFrame, total: int, *columns: str) -> Table:
    present = [name for name in columns if name in shown]
    rows = [[_cell(value) for value in row] for row in shown[present].itertuples(index=False)]
    if total > len(shown):
        title += f" ({len(shown)} of {total:,})"
    return Table(title, [name.replace("_", " ") for name in present], rows)


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_CHARACTERS else f"{text[:MAX_CHARACTERS]}\n…"
