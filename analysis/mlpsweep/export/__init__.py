"""A model as a file that runs without mlpsweep: ONNX, or C99."""

import os
import uuid
from pathlib import Path

from ..errors import InputError
from ..hdf5 import PathLike
from ..stored import StoredModel, read_model
from ..tuned import open_tuned


def export_file(results: PathLike, path: PathLike) -> None:
    """Exports the model of a results file."""
    with open_tuned(results) as file:
        model = read_model(file)
    export(model, path, results)


def export(model: StoredModel, path: PathLike, source: PathLike | None = None) -> None:
    """Writes the format that the path's ending names. It is no more public than the `source`."""
    target = Path(path)
    if target.suffix == ".c":
        from .c99 import c_source

        content = c_source(model, target.stem).encode()
    elif target.suffix == ".onnx":
        from .graph import onnx_model  # Only this format needs the onnx package.

        content = onnx_model(model).SerializeToString()
    else:
        raise InputError(f"{path}: the name must end in .onnx or .c")
    _replace(target.resolve(), content, source)


def _replace(path: Path, content: bytes, source: PathLike | None) -> None:
    """Writes the whole file or none of it."""
    mode = 0o666
    for earlier in (source, path):
        if earlier is not None and os.path.exists(earlier):
            mode &= os.stat(earlier).st_mode | 0o600
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
