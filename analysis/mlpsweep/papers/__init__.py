"""The two papers: which runs repeat their experiments, and how their claims are judged."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

from ..stats import matches

# The values that turn off what neither paper uses. A file of version 0.1 lacks these columns.
NO_EXTRAS = {
    "label_noise": 0, "train_rows": 0, "dropout": 0, "gate": 0, "keep_columns": 0,
    "embedding": "none", "schedule": "constant", "stop_on": "validation",
}  # fmt: skip


def has_no_extras(runs: pd.DataFrame) -> NDArray[Any]:
    return matches(runs, {name: value for name, value in NO_EXTRAS.items() if name in runs})
