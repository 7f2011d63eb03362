"""Train and tune small nets, and read the results. Figures are in `mlpsweep.plots`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import plots as plots
    from .comparing import compare as compare
    from .comparing import profile as profile
    from .errors import InputError as InputError
    from .errors import ResultsError as ResultsError
    from .estimators import TunedClassifier as TunedClassifier
    from .estimators import TunedRegressor as TunedRegressor
    from .model import Model as Model
    from .model import load_model as load_model
    from .results import Sweep as Sweep
    from .results import load as load
    from .results import read as read
    from .traces import curves as curves
    from .traces import details as details
    from .training import run as run
    from .training import tune as tune
    from .tuned import load_predictions as load_predictions

# Imported on first use: pandas takes a while, and scikit-learn or the compiled part may be absent.
_NAMES = {
    "comparing": ["compare", "profile"],
    "errors": ["InputError", "ResultsError"],
    "estimators": ["TunedClassifier", "TunedRegressor"],
    "model": ["Model", "load_model"],
    "results": ["Sweep", "load", "read"],
    "traces": ["curves", "details"],
    "training": ["run", "tune"],
    "tuned": ["load_predictions"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    # `import *` and `help` fetch every name that is listed, which must work without scikit-learn.
    __all__ = sorted(set(_MODULES) - set(_NAMES["estimators"]))


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module(".plots", __name__)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(set(_MODULES) - set(_NAMES["estimators"]))
