"""Every plot of the report. Each draws on the axes given, or on new ones, and returns them."""

from .axes import curve, map, paired
from .grid import outcome_map, rate_curves, rate_law
from .layers import layers
from .runs import learning_curves, spread
from .shibata import epochs_by_width, maximum_by_width, maximum_over_time, neuron_outputs
from .tuned import baselines, confusion, residuals
from .wang import error_by_width, size_effects

__all__ = [
    "baselines",
    "confusion",
    "curve",
    "epochs_by_width",
    "error_by_width",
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
    "size_effects",
    "spread",
]
