"""The group /model of a results file, as arrays. Reading it needs no compiled part."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .hdf5 import read_table

ACTIVATIONS = ("linear", "logistic", "symmetric", "tanh", "relu", "softmax")
AS_NUMBER = -1  # The `level` of an input that takes its cell as a number.
NO_LEVEL = -2  # That of an input that marks gaps. No cell matches it, and a gap is filled with 1.


@dataclass(frozen=True)
class Column:
    """An input column of the table."""

    name: str
    slot: int
    labels: list[str] | None  # None for numbers.
    no_reading: float  # A number that stands for a missing cell, or NaN.


@dataclass(frozen=True)
class Scaling:
    """A net's value is (raw - centre) / spread, and raw values lie between `low` and `high`."""

    low: NDArray[Any]
    high: NDArray[Any]
    centre: NDArray[Any]
    spread: NDArray[Any]


@dataclass(frozen=True)
class Inputs:
    """How each input of a net comes from one cell; see `Feature` in encode/encoding.hpp."""

    column: NDArray[Any]  # A place in `StoredModel.columns`.
    level: NDArray[Any]  # The index of the label that makes the raw value 1.
    fill: NDArray[Any]  # The raw value of a missing cell.
    scaling: Scaling
    first_knot: NDArray[Any]  # An input's knots, if any, end where the next input's begin.
    knot_from: NDArray[Any]
    knot_to: NDArray[Any]


@dataclass(frozen=True)
class Embedding:
    """Waves of some inputs, mixed into more inputs; see `PlainNet` in net/plain_net.hpp."""

    inputs: NDArray[Any]
    frequencies: NDArray[Any]  # Inputs x waves.
    phases: NDArray[Any]
    mixing: NDArray[Any]  # Inputs x mixtures x waves.


@dataclass(frozen=True)
class Member:
    """One net, with its encoding."""

    share: float
    activation: str
    output_activation: str
    weights: list[NDArray[Any]]  # For each layer, outputs x inputs.
    biases: list[NDArray[Any]]
    embedding: Embedding
    inputs: Inputs
    outputs: Scaling
    input_table: pd.DataFrame  # Its rows of /model/inputs,
    output_table: pd.DataFrame  # and of /model/outputs.

    @property
    def activations(self) -> list[str]:
        return [self.activation] * (len(self.weights) - 1) + [self.output_activation]


@dataclass(frozen=True)
class StoredModel:
    """The outputs are the sum of the members', each times its share."""

    task: str
    columns: list[Column]
    missing_cells: list[str]  # What training was told means a missing cell.
    names: list[str]  # Of the classes, or of a regression's targets.
    members: list[Member]


def read_model(file: h5py.File) -> StoredModel:
    """Raises a ValueError if the parts do not fit together."""
    group = file["model"]
    inputs, outputs = (_features(file, side) for side in ("inputs", "outputs"))
    columns = _columns(file, inputs)
    knots = read_table(file, "model/knots") or {"from": np.zeros(0), "to": np.zeros(0)}
    # The model of version 0.1 is one net, and has no table of members.
    listed = read_table(file, "model/members") or {"encoding": [0], "weight": [1.0]}
    shares = np.divide(listed["weight"], np.sum(listed["weight"]))
    encodings: dict[int, Any] = {}
    for number in set(listed["encoding"]):
        tables = [
            table[table["encoding"] == number].reset_index(drop=True)
            if "encoding" in table
            else table
            for table in (inputs, outputs)
        ]
        encodings[number] = _inputs(tables[0], columns, knots), _scaling(tables[1]), *tables
    members = [
        _member(group if len(shares) == 1 else group[f"nets/{place}"], share, encodings[number])
        for place, (number, share) in enumerate(zip(listed["encoding"], shares, strict=True))
    ]
    task = group.attrs["task"]
    missing = [cell.strip() for cell in group.attrs.get("missing", "").split(",")]
    names = list(members[0].output_table["level" if task == "classify" else "column"])
    return StoredModel(task, columns, list(filter(None, missing)), names, members)


def _features(file: h5py.File, side: str) -> pd.DataFrame:
    return pd.DataFrame(read_table(file, f"model/{side}")).astype({"column": str, "level": str})


def _columns(file: h5py.File, inputs: pd.DataFrame) -> list[Column]:
    labels = pd.DataFrame(read_table(file, "model/labels") or inputs)
    levels = {slot: list(own) for slot, own in labels.groupby("slot")["level"]}
    return [
        Column(
            column["name"],
            column["slot"],
            levels.get(column["slot"], []) if column["kind"] == "category" else None,
            column.get("no_reading", np.nan),
        )
        for column in pd.DataFrame(read_table(file, "model/columns")).to_dict("records")
        if column["role"] == "input"
    ]


def _scaling(table: pd.DataFrame) -> Scaling:
    whole = table.assign(low=table.get("low", -np.inf), high=table.get("high", np.inf))
    return Scaling(*(whole[name].to_numpy() for name in ("low", "high", "centre", "spread")))


def _inputs(table: pd.DataFrame, columns: list[Column], knots: dict[str, Any]) -> Inputs:
    places = {column.slot: place for place, column in enumerate(columns)}
    indices = {
        (column.slot, label): index
        for column in columns
        for index, label in enumerate(column.labels or [])
    }
    gaps, starts, lengths = (
        np.asarray(table.get(name, np.zeros(len(table))), dtype=int)
        for name in ("marks_gap", "knot_start", "knot_length")
    )
    levels = [
        indices.get(key, AS_NUMBER) for key in zip(table["slot"], table["level"], strict=True)
    ]
    if (np.minimum(starts, lengths) < 0).any() or (starts + lengths > len(knots["from"])).any():
        raise ValueError("an input of /model has knots that are not there")
    first_knot = np.r_[0, lengths.cumsum()]
    own_knots = np.arange(first_knot[-1]) + np.repeat(starts - first_knot[:-1], lengths)
    return Inputs(
        column=np.array([places[slot] for slot in table["slot"]]),
        level=np.where(gaps, NO_LEVEL, levels),
        fill=np.where(gaps, 1.0, table["fill"]),
        scaling=_scaling(table),
        first_knot=first_knot,
        knot_from=knots["from"][own_knots],
        knot_to=knots["to"][own_knots],
    )


def _member(
    net: h5py.Group, share: float, encoding: tuple[Inputs, Scaling, pd.DataFrame, pd.DataFrame]
) -> Member:
    layers = list(takewhile(lambda layer: f"w{layer}" in net, count()))
    embedding = Embedding(np.zeros(0, int), np.zeros((0, 0)), np.zeros((0, 0)), np.zeros((0, 0, 0)))
    if "embedded" in net:
        parts = "embedded", "frequencies", "phases", "mixing"
        embedding = Embedding(*(net[name][()] for name in parts))
    member = Member(
        share,
        net.attrs["activation"],
        net.attrs["output_activation"],
        [net[f"w{layer}"][()] for layer in layers],
        [net[f"b{layer}"][()] for layer in layers],
        embedding,
        *encoding,
    )
    _check(member)
    return member


def _check(member: Member) -> None:
    """An exported model indexes its arrays unchecked, so their sizes must agree."""
    embedding, inputs = member.embedding, len(member.input_table)
    embedded, mixtures, waves = embedding.mixing.shape
    sizes = [inputs + embedded * mixtures, *map(len, member.biases)]
    fits = (
        [weights.shape for weights in member.weights] == list(zip(sizes[1:], sizes, strict=False))
        and sizes[-1] == len(member.output_table)
        and embedding.frequencies.shape == embedding.phases.shape == (len(embedding.inputs), waves)
        and len(embedding.inputs) == embedded
        and all(0 <= each < inputs for each in embedding.inputs)
        and set(member.activations) <= set(ACTIVATIONS)
    )
    if not fits:
        raise ValueError("the parts of /model do not fit together")
