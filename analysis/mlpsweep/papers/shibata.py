"""Shibata and Ikeda's task: which runs repeat it, and their means."""

from typing import Any

import pandas as pd

from ..outcome import EPOCHS
from ..results import RANDOM
from ..stats import Means, matches, resample_means
from . import has_no_extras

SOURCE = "Shibata and Ikeda"
PROTOCOL = {
    "rows": 20, "layers": 1, "output": "logistic", "init": "shibata", "scale": "none",
    "trainer": "sgd", "batch": 1, "shuffle": 0, "momentum": 0, "decay": 0, "tolerance": 0.01,
    "parametrization": "standard", "split_scheme": "none",
}  # fmt: skip
# The paper's own net. Its side experiments each change one of these.
PLAIN: dict[str, Any] = {
    "activation": "logistic", "copies": 1, "init_scale": 1, "hidden_rate_factor": 1,
}  # fmt: skip
CELL = ["inputs", "outputs", *PLAIN, "hidden", "effective_rate"]

RATE_TIMES_WIDTH = 32  # Eq. (13).
INITIAL_RANGE = 0.5  # At 1,000 inputs.
PANELS = [(1000, 10), (10000, 10), (100000, 10), (1000, 100), (1000, 1000)]  # Figure 1, (a) to (e).
MAX_SHAPES = 6
TRACED: dict[str, Any] = {"inputs": 10000, "outputs": 10, "effective_rate": 0.2}  # Figures 2 and 5.
NARROW, BALANCED, WIDE = 20, 160, 320


def output_weight_rule(hidden: Any) -> Any:
    return 10 / hidden ** (2 / 3)


def select(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs on the paper's task, under the largest cap on epochs that any of them had."""
    runs = runs[matches(runs, PROTOCOL) & has_no_extras(runs)]
    runs = runs[runs["path"].astype(str).str.startswith(RANDOM)]
    runs = runs[(runs["epoch_cap"] == runs["epoch_cap"].max()) & (runs["stop"] != "failed")]
    runs = runs.assign(
        effective_rate=runs["effective_rate"].round(12), activation=runs["activation"].astype(str)
    )
    # A rate of 0.2 and one of 32 / 160 are two configs, but the same run.
    return runs.sort_values("trace_length", kind="stable").drop_duplicates(
        [*CELL, "seed"], keep="last"
    )


def plain(runs: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    """The runs of the paper's own net that have these values."""
    return runs[matches(runs, PLAIN | keys)]


def shapes(runs: pd.DataFrame) -> list[tuple[int, int]]:
    """The (inputs, outputs) that were run at several widths and rates, the paper's first."""
    spans = plain(runs).groupby(["inputs", "outputs"])[["hidden", "rate"]].nunique()
    found = list(spans.index[(spans >= 3).all(axis=1)])
    ordered = dict.fromkeys([*(shape for shape in PANELS if shape in found), *found])
    return list(ordered)[:MAX_SHAPES]


def shape_name(inputs: int, outputs: int) -> str:
    return f"{inputs:,} inputs, {outputs:,} outputs"


def epoch_means(runs: pd.DataFrame) -> Means:
    """Mean epochs in each cell. As in the paper, a run that fails counts as the cap."""
    return resample_means(runs, CELL, *EPOCHS.scores(runs))


def converged_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that converged, from the cells in which at least half did."""
    converged = runs["stop"] == "converged"
    share = converged.groupby([runs[key] for key in CELL]).transform("mean")
    return runs[converged & (share >= 0.5)]
