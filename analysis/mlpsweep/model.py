"""A model from `tune` or `fit`: its answer, its predictions, and its nets as arrays."""

import contextlib
import html
import os
import tempfile
import warnings
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import InputError
from .frames import frame_of, is_path, rows_of
from .hdf5 import PathLike
from .stored import Member, StoredModel, read_model
from .tuned import open_tuned

if TYPE_CHECKING:
    from . import _core

LONG_CALL_ROWS = 1000  # With this many rows a call gets a thread, so that Ctrl-C can stop it.


class Answer(dict[str, Any]):
    """The keys of `mlpsweep tune --json`, also as attributes. It prints as the command does."""

    text = ""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]

    def __repr__(self) -> str:
        return self.text.strip()

    def _repr_html_(self) -> str:
        return _as_html(self)


class Model:
    """A weighted mean of nets that takes raw tables. `tune` and `load_model` make these."""

    def __init__(self, compiled: "_core.Model | None", reading: str = "", targets: Any = None):
        if compiled is not None:
            self._compiled = compiled
        self.reading = reading  # What `tune` understood of its table, column by column.
        self._source: PathLike | None = None  # The file that it was loaded from.
        self._examples: list[Any] = []  # The training labels in their own types, if they are known.
        if targets is not None and self.task == "classify":
            self._examples = list(pd.DataFrame(targets).iloc[:, 0].dropna().unique())

    @cached_property
    def _compiled(self) -> "_core.Model":
        """Raises an ImportError. A model that has the compiled part sets this attribute instead."""
        # The import normally fails, with a message that says how to install the compiled part.
        from . import compiled

        raise ImportError(f"load the model again, now that {compiled.core.__name__} is there")

    @cached_property
    def answer(self) -> Answer:
        answer = Answer(self._compiled.answer())
        answer.text = self._compiled.text()
        return answer

    @cached_property
    def task(self) -> str:
        """`classify` or `regress`."""
        return self.stored.task if "stored" in vars(self) else str(self.answer["task"])

    @cached_property
    def names(self) -> list[str]:
        """Of the classes, or of a regression's targets, in the order of the outputs."""
        return self.stored.names if "stored" in vars(self) else self._compiled.names()

    @cached_property
    def classes(self) -> NDArray[Any]:
        """The classes in the order of `predict_proba`'s columns, in the target's own type."""
        if self.task != "classify":
            raise InputError("this model is a regression, and has no classes")
        return _typed_labels(self.names, self._examples)

    def predict(
        self, data: Any, *, threshold: float | None = None, **spelling: Any
    ) -> NDArray[Any]:
        """For each row its class or its value; for several targets, rows x targets.

        `data` is a DataFrame, an array or a path. For a path, keywords such as `separator` say how
        the file is spelt. With a `threshold`, the second of two classes is chosen wherever its
        probability reaches that.
        """
        outputs = self._outputs(data, spelling)
        if threshold is not None:
            chosen = self._compiled.choose(outputs.ravel().tolist(), threshold)
            return np.asarray(self.classes.take(np.asarray(chosen)))
        if self.task == "classify":
            return np.asarray(self.classes.take(outputs.argmax(axis=1)))
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict_proba(self, data: Any, **spelling: Any) -> NDArray[np.float64]:
        """Rows x `classes`. From nets with no softmax, these are scores that need not sum to 1."""
        if self.task != "classify":
            raise InputError("this model is a regression, and has no probabilities; use `predict`")
        return self._outputs(data, spelling)

    def predict_interval(
        self, data: Any, coverage: float = 0.9, **spelling: Any
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The low and the high ends, each shaped as `predict`'s values, for a regression."""
        ends = self._outputs(data, spelling, coverage)[:, len(self.names) :]
        return (ends[:, 0], ends[:, 1]) if len(self.names) == 1 else (ends[:, ::2], ends[:, 1::2])

    def score(self, data: Any, **spelling: Any) -> dict[str, Any]:
        """The keys of `mlpsweep score --json`, for new rows that have their targets."""
        data = self._needed(data, with_targets=True)
        return dict(self._call(self._compiled.score, data, spelling))

    def _outputs(
        self, data: Any, spelling: dict[str, Any], coverage: float | None = None
    ) -> NDArray[np.float64]:
        values = self._call(self._compiled.predict, self._needed(data), spelling, coverage)
        return np.asarray(values).reshape(-1, len(self.names) * (1 if coverage is None else 3))

    def _needed(self, data: Any, with_targets: bool = False) -> Any:
        """A DataFrame less the columns that the model does not read, which may hold anything."""
        if not isinstance(data, pd.DataFrame):
            return data
        names = set(self._compiled.columns(with_targets))
        needed = [name in names for name in data.columns]
        return data.loc[:, needed] if names and names < set(data.columns) else data

    def _call(self, method: Any, data: Any, spelling: dict[str, Any], *more: Any) -> Any:
        from .compiled import as_typed, core, warn, watched

        frame, path = (None, os.fsencode(data)) if is_path(data) else (frame_of(data), b"")
        arguments, watch = (frame, path, as_typed(spelling), *more), core.Watch()
        if frame and rows_of(frame) < LONG_CALL_ROWS:
            result = method(*arguments, watch)
        else:
            result = watched(partial(method, *arguments), watch, "rows")
        warn(watch, 4)
        return result

    def save(self, path: PathLike) -> None:
        """Writes an ordinary results file. An existing one keeps its units and takes this model."""
        self._compiled.save(os.fsencode(path), True)

    def export(self, path: PathLike) -> None:
        """Writes the model as ONNX or as C99, as the path's ending `.onnx` or `.c` says."""
        from .export import export

        export(self.stored, path, self._source)

    @cached_property
    def stored(self) -> StoredModel:
        """Every net and its encoding, as arrays."""
        with tempfile.TemporaryDirectory() as folder, open_tuned(self._saved_in(folder)) as file:
            return read_model(file)

    def _saved_in(self, folder: str) -> Path:
        path = Path(folder, "model.h5")
        self._compiled.save(os.fsencode(path), False)
        return path

    # A pickle holds a results file, since every later version reads that.
    def __getstate__(self) -> dict[str, Any]:
        if "_compiled" not in vars(self):
            return vars(self)
        with tempfile.TemporaryDirectory() as folder:
            file = self._saved_in(folder).read_bytes()
        return {"file": file, "reading": self.reading, "_examples": self._examples, "_source": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if file := vars(self).pop("file", None):
            from .compiled import core

            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "model.h5").write_bytes(file)
                self._compiled = core.Model(os.fsencode(Path(folder, "model.h5")))

    def __repr__(self) -> str:
        if "_compiled" in vars(self):
            return repr(self.answer)
        return f"<mlpsweep.Model to {self.task}, of {len(self.stored.members)} nets>"

    def _repr_html_(self) -> str:
        return _as_html(self)

    @property
    def _net(self) -> Member:
        return self.stored.members[0]

    @property
    def weights(self) -> list[NDArray[Any]]:
        """For each layer, outputs x inputs. This and the next five describe only the first net."""
        net = self._net
        is_plain = not (len(net.inputs.knot_from) or len(net.embedding.inputs))
        if len(self.stored.members) > 1 or not is_plain:
            warnings.warn(
                "these weights alone do not give this model's predictions: it is a mean of nets, "
                "or has a rank scale or an embedding; use `predict`, `export` or `stored.members`",
                stacklevel=2,
            )
        return net.weights

    @property
    def biases(self) -> list[NDArray[Any]]:
        return self._net.biases

    @property
    def activation(self) -> str:
        return self._net.activation

    @property
    def output_activation(self) -> str:
        return self._net.output_activation

    @property
    def inputs(self) -> pd.DataFrame:
        return self._net.input_table

    @property
    def outputs(self) -> pd.DataFrame:
        return self._net.output_table


def load_model(path: PathLike) -> Model:
    """The model in a file from `tune` or `fit`. Its arrays need no compiled part."""
    model = Model(None)
    model._source = path
    with open_tuned(path) as file:
        model.stored = read_model(file)
    with contextlib.suppress(ImportError):
        from .compiled import core

        model._compiled = core.Model(os.fsencode(path))
    return model


def _as_html(value: object) -> str:
    return f'<pre style="white-space: pre-wrap">{html.escape(repr(value))}</pre>'


def _typed_labels(names: list[str], examples: list[Any]) -> NDArray[Any]:
    """The classes' names, which a model holds as text, in the type that the user's target had.

    `examples` are that target's values, if they are known. Without them, names that are all plain
    numbers become numbers.
    """
    spelt = {str(each): each for each in examples}
    if examples and all(isinstance(each, str) for each in examples):
        return np.array(names, dtype=object)
    if set(names) <= set(spelt):
        return pd.Series([spelt[name] for name in names]).to_numpy()  # type: ignore[no-any-return]
    if set(names) == {"False", "True"}:
        return np.array([name == "True" for name in names])
    numbers = pd.to_numeric(np.array(names, dtype=object), errors="coerce")
    # A code such as 007 is not the number 7.
    if examples or all(
        name == str(each).removesuffix(".0") for name, each in zip(names, numbers, strict=True)
    ):
        return np.asarray(
            numbers, float if any(isinstance(each, float) for each in examples) else None
        )
    return np.array(names, dtype=object)
