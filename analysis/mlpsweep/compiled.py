"""Calls into the compiled part: their settings, their progress, and Ctrl-C."""

import math
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import numpy as np

from .errors import InputError

try:
    from . import _core as core
except ImportError as error:
    raise ImportError(
        "training and predicting need mlpsweep's compiled part, which this installation lacks or "
        f"cannot load ({error}); `pip install` the project's top folder, as docs/install.md shows"
    ) from error

__all__ = ["as_typed", "core", "warn", "watched"]

POLL_SECONDS = 0.1
QUIET_SECONDS = 1.0  # Shorter work shows no progress.
LOG_SECONDS = 10.0  # Between lines of progress, where a line cannot be written over.
STOP_SECONDS = 0.7

T = TypeVar("T")


def as_typed(settings: Mapping[str, Any]) -> dict[str, bytes]:
    """Keywords as they would be typed on the command line. None leaves a setting alone."""
    return {
        key: os.fsencode(_text_of(key, value))
        for key, value in settings.items()
        if value is not None
    }


def _text_of(key: str, value: Any, separator: str = ",") -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if not isinstance(value, Iterable):
        return str(value)
    # A sequence within a list gives a width for each layer.
    if not (items := [_text_of(key, item, "-") for item in value]):
        raise InputError(f"{key}: needs a value")
    return separator.join(items)


def watched(call: Callable[[core.Watch], T], watch: core.Watch, noun: str = "") -> T:
    """Makes the call on a thread of its own, so that this one can take Ctrl-C at any moment.

    Given a `noun` for what the call counts, it shows the progress of long work.
    """
    result: Future[T] = Future()

    def work() -> None:
        try:
            result.set_result(call(watch))
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=work, name="mlpsweep")
    line = _ProgressLine(noun)
    try:
        thread.start()
        while not wait([result], POLL_SECONDS).done:
            line.show(*watch.progress())
        thread.join()
    except BaseException:
        # A step that cannot be cut short, such as reading a huge file, ends in the background.
        watch.stop()
        wait([result], STOP_SECONDS)
        raise
    finally:
        line.clear()
    return result.result()


def warn(watch: core.Watch, stacklevel: int) -> None:
    """Passes on what the command line would have said on stderr."""
    for text in watch.warnings():
        warnings.warn(text, stacklevel=stacklevel + 1)


class _ProgressLine:
    def __init__(self, noun: str) -> None:
        self._noun = noun
        self._due = time.monotonic() + QUIET_SECONDS if noun and sys.stderr else math.inf
        self._width = 0

    def show(self, done: int, total: int, seconds_left: float) -> None:
        if time.monotonic() < self._due:
            return
        text = f"mlpsweep: {done:,}{f' of {total:,}' if total else ''} {self._noun}"
        if math.isfinite(seconds_left) and done < total:
            text += f", about {math.ceil(seconds_left):,} s left"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)
            self._width = len(text)
        else:
            print(text, file=sys.stderr, flush=True)
            self._due = time.monotonic() + LOG_SECONDS

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)
