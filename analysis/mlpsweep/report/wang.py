"""Wang et al.'s claim, and their Figures 2 to 13."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from .. import plots
from ..axes import group_numbers, varied_settings
from ..claims import Claim
from ..papers import wang
from ..results import Sweep
from ..stats import matches
from ..wording import describe
from .section import Figure, Panel, Section, tally

MAX_CASES = 16
MISTAKES = range(1, 7)  # The paper's validation errors of 3% to 16%.


def sections(sweep: Sweep) -> Iterator[Section]:
    cases = _cases(sweep)
    if not cases:
        return
    claims = [claim for name, runs in cases.items() for claim in _claims(name, runs)]
    slopes = Figure(
        "wang-slopes",
        "The effect of size",
        "Left of zero, wider nets test better. The claim holds where an interval is in the band.",
        [Panel("", partial(plots.size_effects, claims))],
        panel_inches=(7.5, 0.7 + 0.27 * len(claims)),
    )
    yield Section(
        title="Wang et al.",
        introduction=(
            "“Optimal size of a feedforward neural network: how much does it matter?” compares "
            "nets of 2 to 15 hidden neurons that reach the same validation error."
        ),
        answer=f"“{wang.NO_SIZE_EFFECT.text}” That was put to {tally(claims)}.",
        remarks=list(_trends(claims)),
        claims=claims,
        figures=[slopes, *_papers_figures(list(cases.values()))],
    )


def _trends(claims: list[Claim]) -> Iterator[str]:
    cases = {
        "worse": [claim.case for claim in claims if claim.estimate.low > 0],
        "better": [claim.case for claim in claims if claim.estimate.high < 0],
    }
    for trend, names in cases.items():
        if names:
            yield f"Wider nets test {trend} on {'; '.join(names)}."


def _cases(sweep: Sweep) -> dict[str, pd.DataFrame]:
    """By name, the sets of runs that differ only in width, shuffle and seed."""
    runs = wang.select(sweep.runs)
    configs = sweep.configs.loc[runs["config"].unique()].sort_index()
    others = [name for name in sweep.settings if name != "hidden"]
    numbers = group_numbers(configs, ["dataset", *others])
    differing = [name for name in varied_settings(configs, others) if name != "trainer"]
    cases = {}
    for number in np.flatnonzero(np.bincount(numbers) >= 3)[:MAX_CASES]:
        members = configs[numbers == number]
        first = members.iloc[0]
        name = ", ".join(
            filter(None, [first["data"], first["trainer"], describe(first, differing)])
        )
        cases[name] = runs[runs["config"].isin(members.index)]
    return dict(sorted(cases.items()))


def _claims(name: str, runs: pd.DataFrame) -> Iterator[Claim]:
    design = wang.papers_design(runs)
    if 0 < len(design) < len(runs):
        yield wang.judge(design, name)
    yield wang.judge(runs, name)


def _papers_figures(cases: list[pd.DataFrame]) -> Iterator[Figure]:
    for trainer, first in zip(wang.TRAINERS, (2, 8), strict=True):
        iris = [runs for runs in cases if matches(runs, wang.IRIS | {"trainer": trainer}).all()]
        if not iris:
            continue
        runs = max(iris, key=len)
        runs = design if len(design := wang.papers_design(runs)) else runs
        mistakes = (runs["validation_error"] * wang.VALIDATION_ROWS).round()
        panels = [
            Panel(
                f"Figure {place}: {wrong / wang.VALIDATION_ROWS:.1%} validation error",
                partial(plots.error_by_width, runs[mistakes == wrong]),
            )
            for place, wrong in enumerate(MISTAKES, first)
        ]
        caption = (
            f"Test error against width on Iris with {trainer}: {mistakes.isin(MISTAKES).sum():,} "
            f"of {len(runs):,} fits made 1 to 6 mistakes on the validation rows. As in the paper, "
            "the shuffles are pooled; the slopes above compare only within a shuffle."
        )
        title = f"Figures {first} to {first + len(MISTAKES) - 1}"
        yield Figure(f"wang-{first}-{first + 5}", title, caption, panels, panel_inches=(3.6, 2.6))
