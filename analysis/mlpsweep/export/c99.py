"""A model as one C99 file. The code is in net.c.j2, and this gives it its tables."""

import math
import re
import textwrap
from collections.abc import Iterable

import jinja2
import numpy as np
from numpy.typing import ArrayLike

from ..stored import StoredModel

PLAIN_CHARACTER = re.compile(rb"[A-Za-z0-9 _.,:;()+=<>%-]")


def c_source(model: StoredModel, name: str) -> str:
    """The file's text. Each name that it exports starts with `name`, made into an identifier."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters.update(number=_number, numbers=_numbers, strings=_strings)
    prefix = re.sub(r"\W", "_", name, flags=re.ASCII)
    layers = [weights for member in model.members for weights in member.weights]
    return templates.get_template("net.c.j2").render(
        model=model,
        name=prefix if prefix[:1].isalpha() else f"net_{prefix}",
        widest=max(1, *(max(weights.shape) for weights in layers)),
    )


def _number(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))  # The shortest text that reads back as the same bits.
    return "NAN" if math.isnan(value) else "HUGE_VAL" if value > 0 else "-HUGE_VAL"


def _numbers(values: ArrayLike) -> str:
    flat = np.ravel(values)
    items = map(_number, flat.tolist()) if flat.dtype.kind == "f" else map(str, flat.tolist())
    # C has no empty arrays.
    return textwrap.fill(
        ", ".join(items) or "0", 100, initial_indent="  ", subsequent_indent="  ",
        break_on_hyphens=False,
    )  # fmt: skip


def _strings(texts: Iterable[str]) -> str:
    """String literals, then a null pointer. No byte of a user's text can end its literal."""

    def escaped(byte: int) -> str:
        return chr(byte) if PLAIN_CHARACTER.match(bytes([byte])) else f"\\{byte:03o}"

    return "".join(f'  "{"".join(map(escaped, text.encode()))}",\n' for text in texts) + "  0"
