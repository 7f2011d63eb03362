"""Every plot of the report. Each draws on the axes given, or on new ones, and returns them."""

from .axes import curve, map, paired
from .classes import calibration, roc
from .grid import outcome_map, rate_curves, rate_law
from .layers import layers
from .runs import learning_curves, spread
from .shibata import epochs_by_width, maximum_by_width, maximum_over_time, neuron_outputs
from .tuned import baselines, confusion, importance, residuals
from .wang import error_by_width, size_effects

__all__ = [
    "baselines",
    "calibration",
    "confusion",
    "curve",
    "epochs_by_width",
    "error_by_width",
    "importance",
    "layers",
    "learning_curves",
    "map",
    "maximum_by_width",
    "maximum_over_time",
    "neuron_outputs",
    "outcome_map",
    "paired",
    "rate_curves",
    "rate_law",
    "residuals",
    "roc",
    "size_effects",
    "spread",
]
