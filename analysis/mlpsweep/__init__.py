"""Read the results files of mlpsweep. Figures are in `mlpsweep.plots`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .comparing import compare, profile
    from .hdf5 import ResultsError
    from .results import Sweep, load, read
    from .traces import curves, details
    from .tuned import load_model, load_predictions

__all__ = [
    "ResultsError",
    "Sweep",
    "compare",
    "curves",
    "details",
    "load",
    "load_model",
    "load_predictions",
    "profile",
    "read",
]

# Imported on first use, so that `mlpsweep-report --help` does not wait for pandas.
_MODULES = {
    "ResultsError": "hdf5",
    "Sweep": "results",
    "load": "results",
    "read": "results",
    "compare": "comparing",
    "profile": "comparing",
    "curves": "traces",
    "details": "traces",
    "load_model": "tuned",
    "load_predictions": "tuned",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
