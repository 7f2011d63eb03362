"""A user's table as the typed columns that the compiled part takes."""

import os
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError

NUMBERS, LABELS, DATES = range(3)  # FrameColumn::Type in data/frame.hpp.
NUMBER_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
LABEL_KINDS = ("string", "boolean", "categorical")
DATE_KINDS = ("datetime", "datetime64", "date")


class Block(NamedTuple):
    """Columns of one type. The compiled part reads the values in place."""

    name: str
    type: int
    values: NDArray[np.float64]  # Rows, or rows x columns. A label is its index, or -1 if missing.
    labels: list[bytes]


class Frame(NamedTuple):
    blocks: list[Block]
    has_names: bool


def is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def frame_of(data: Any) -> Frame:
    """A DataFrame, or anything that makes an array of rows x columns."""
    if isinstance(data, dict):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        _check_names(data.columns)
        return Frame([_block_of(name, column) for name, column in data.items()], has_names=True)
    array = _array_of(data)
    if array.ndim != 2:
        raise InputError(
            f"a table is a path, a DataFrame or an array of rows x columns, but this "
            f"{type(data).__name__} has the shape {array.shape}; one row is `[row]`"
        )
    if array.dtype.kind in "fiub":
        return Frame([Block("", NUMBERS, _doubles(array), [])], has_names=False)
    columns = enumerate(array.T, 1)
    return Frame([_block_of(str(place), pd.Series(each)) for place, each in columns], False)


def rows_of(frame: Frame) -> int:
    return len(frame.blocks[0].values) if frame.blocks else 0


def _width(frame: Frame) -> int:
    return sum(block.values.shape[1] if block.values.ndim == 2 else 1 for block in frame.blocks)


def names_columns(target: Any, frame: Frame | None) -> bool:
    """Whether a target gives columns' names or numbers, as opposed to a value for each row."""
    if isinstance(target, list | tuple | range | pd.Index):
        return frame is None or len(target) != rows_of(frame)
    return target is None or np.isscalar(target)


def with_targets(frame: Frame, targets: Any) -> tuple[Frame, list[str]]:
    """The frame with more columns at its end, and their names. Rows are matched by position."""
    if not isinstance(targets, pd.DataFrame | pd.Series | pd.Categorical):
        targets = _array_of(targets)
    if targets.ndim not in (1, 2):
        raise InputError("the target is a column's name, or has a value for each row")
    table = pd.DataFrame(targets)
    taken = {block.name for block in frame.blocks}
    width = _width(frame)
    blocks, names = [], []
    for place, (given, column) in enumerate(table.items(), 1):
        name = given if isinstance(given, str) else "target" + f"_{place}" * (table.shape[1] > 1)
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(name if frame.has_names else str(width + place))
        blocks.append(_block_of(names[-1], column))
    if (rows := rows_of(frame)) != len(table):
        raise InputError(f"the table has {rows:,} rows, but the target has {len(table):,}")
    return Frame([*frame.blocks, *blocks], frame.has_names), names


def _array_of(data: Any) -> NDArray[Any]:
    if type(data) is np.ndarray:
        return data
    if hasattr(data, "toarray"):
        raise InputError("a sparse matrix is not supported; pass its `.toarray()`")
    if isinstance(data, np.ma.MaskedArray):
        return np.where(data.mask, np.nan, data.data)
    array = np.asarray(data)
    # NumPy makes text of every number in a list that has some text.
    return np.asarray(data, dtype=object) if array.dtype.kind == "U" else array


def _doubles(array: NDArray[Any]) -> NDArray[np.float64]:
    """The array itself if it already holds aligned doubles, in whatever order."""
    doubles = array.astype(np.float64, copy=False)
    return doubles if doubles.flags.aligned else doubles.copy()


def _check_names(names: pd.Index) -> None:
    for name in names:
        if not isinstance(name, str):
            raise InputError(
                f"the column name {name!r} is not text; rename the columns, or pass `.to_numpy()`"
            )
    if names.has_duplicates:
        raise InputError(f'two columns are called "{names[names.duplicated()][0]}"; rename one')


def _block_of(name: str, column: pd.Series) -> Block:
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind in NUMBER_KINDS:
        plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu"
        values = column.to_numpy() if plain else column.astype(object).to_numpy(na_value=np.nan)
        return Block(name, NUMBERS, _doubles(values), [])
    if kind in LABEL_KINDS:
        codes, labels = pd.factorize(column)
        return Block(
            name, LABELS, _doubles(codes), [str(each).encode(errors="replace") for each in labels]
        )
    if kind in DATE_KINDS:
        times = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        return Block(name, DATES, _doubles(times.dt.total_seconds().to_numpy()), [])
    if kind.startswith("timedelta"):
        seconds = pd.to_timedelta(column).dt.total_seconds()
        return Block(name, NUMBERS, _doubles(seconds.to_numpy()), [])
    if column.isna().all():
        return Block(name, NUMBERS, np.full(len(column), np.nan), [])
    types = sorted({type(cell).__name__ for cell in column.dropna()})
    raise InputError(
        f'column "{name}" holds values of type {" and ".join(types)}, but a column must be all '
        "numbers, all text or all dates; convert it with `pd.to_numeric` or `.astype(str)`"
    )
