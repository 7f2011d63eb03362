"""Read the results files of mlpsweep. Figures are in `mlpsweep.plots`, which is imported apart."""

from .hdf5 import ResultsError
from .results import Sweep, load, read
from .traces import curves, details

__all__ = ["ResultsError", "Sweep", "curves", "details", "load", "read"]
