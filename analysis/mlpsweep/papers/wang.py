"""Wang, Quek, Tee, Zhou and Wan: at equal validation error, does the size of a net matter?"""

import pandas as pd

from ..claims import Claim, Range, Statement
from ..stats import Estimate, crossed_mean, matches
from ..wording import count
from . import has_no_extras

SOURCE = "Wang et al."
PROTOCOL = {
    "task": "classify",
    "split_scheme": "50/25/25",
    "layers": 1,
    "activation": "tanh",
    "init": "nguyen-widrow",
}
TRAINERS = ("lm", "gdx")
WIDTHS = (2, 15)
SHUFFLES, SEEDS = 3, 100
IRIS = {"rows": 150, "inputs": 4, "outputs": 3}
VALIDATION_ROWS = 37

# One point per ten neurons is half a test flower between the paper's smallest net and its largest.
MARGIN = Range(-1.0, 1.0)
NO_SIZE_EFFECT = Statement(
    SOURCE,
    "size-effect",
    "At equal validation error, test error does not depend on width.",
    "points of test error per 10 hidden neurons, within one shuffle and one validation error",
)


def select(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs that follow the paper's protocol, on any data."""
    chosen = matches(runs, PROTOCOL) & has_no_extras(runs) & runs["trainer"].isin(TRAINERS)
    scored = runs["validation_error"].notna() & runs["test_error"].notna()
    return runs[chosen & scored & runs["hidden"].between(*WIDTHS)]


def papers_design(runs: pd.DataFrame) -> pd.DataFrame:
    """The paper's 3 shuffles of Iris with 100 initialisations each; none if they were not run."""
    design = runs[matches(runs, IRIS) & (runs["split"] < SHUFFLES) & (runs["seed"] < SEEDS)]
    return design if design["seed"].nunique() == SEEDS else design.iloc[:0]


def size_effect(runs: pd.DataFrame) -> Estimate:
    """The slope of test error on width, in points per 10 neurons: the mean of the shuffles' slopes.

    Nets are compared only within a shuffle and a validation error: a shuffle that puts the hard
    rows into the validation set takes them out of the test set.
    """
    strata = runs.groupby([runs["split"], runs["validation_error"].round(9)])
    x = (runs["hidden"] - strata["hidden"].transform("mean")) / 10
    y = (runs["test_error"] - strata["test_error"].transform("mean")) * 100
    cells = pd.DataFrame({"xy": x * y, "xx": x * x}).groupby([runs["split"], runs["seed"]]).sum()
    cells = cells.div(cells["xx"].groupby("split").transform("sum"), axis=0).dropna()
    return crossed_mean(cells["xy"].unstack(fill_value=0), cells["xx"].unstack(fill_value=0))


def judge(runs: pd.DataFrame, case: str) -> Claim:
    """The equivalence test on runs that differ only in width, shuffle and seed."""
    slope = size_effect(runs)
    note = f"{count(len(runs), 'fit')}."
    if slope.low > 0 or slope.high < 0:
        note += f" The slope is not zero: wider nets test {'worse' if slope.low > 0 else 'better'}."
    shuffles = count(runs["split"].nunique(), "shuffle")
    return Claim(NO_SIZE_EFFECT, f"{case}, {shuffles}", slope, MARGIN, note)
