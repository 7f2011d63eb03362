"""For any data: how the best rate scales with width, checked on the widest net."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, zip_longest

from .. import plots
from ..claims import Claim, Statement, near_exponent, near_level
from ..optimum import MIN_WIDTHS, RateLaw, fit_rate_law
from ..plots.style import thin
from ..problems import ConfigSet, find_problems
from ..results import Sweep
from ..wording import interval, number
from .problems import MAX_PROBLEMS
from .section import Figure, Panel, Section

MAX_LAWS = 8
ACCEPTED_MISS = near_level(1)

PREDICTS = Statement(
    "mlpsweep",
    "rate-law",
    "A power law fitted to the narrower nets predicts the widest net's best rate.",
    "the widest net's best rate over the predicted one",
)
TRANSFERS = Statement(
    "Yang et al.",
    "mup-transfer",
    "Under mup the best rate does not depend on width.",
    "exponent of the best rate in width",
)


def sections(sweep: Sweep) -> Iterator[Section]:
    found = [(grid, fit_rate_law(grid.runs)) for grid in _grids(sweep)]
    laws = [(grid, law) for grid, law in found if law]
    if not laws:
        return
    yield Section(
        title="Best rate against width",
        introduction=(
            "Each width's best rate is the vertex of a parabola through its best cell and that "
            "cell's neighbours. A width whose best cell is on the grid's edge has none."
        ),
        answer=_describe(*laws[0]),
        remarks=[_describe(*each) for each in laws[1:]],
        claims=[claim for each in laws for claim in _claims(*each)],
        figures=_figures(laws),
    )


def _grids(sweep: Sweep) -> list[ConfigSet]:
    """The grids that are large enough for a law: each problem's first, then their second, ..."""
    by_problem = [
        [
            ConfigSet(sweep, grid.configs, ", ".join(filter(None, [problem.name, grid.name])))
            for grid in problem.grids({"hidden": MIN_WIDTHS + 1, "rate": 3}, MAX_LAWS)[0]
        ]
        for problem in find_problems(sweep, MAX_PROBLEMS)[0]
    ]
    return list(islice(filter(None, chain(*zip_longest(*by_problem))), MAX_LAWS))


def _describe(grid: ConfigSet, law: RateLaw) -> str:
    text = (
        f"On {grid.name}, the best rate goes as width to the power {number(law.exponent.value, 2)} "
        f"({interval(law.exponent, 2)})."
    )
    if math.isnan(law.miss.value):
        return f"{text} The grid does not bracket the best rate at width {law.widest}, to check it."
    refuted = ", so the law does not carry over" if ACCEPTED_MISS.judge(law.miss) == "fails" else ""
    return (
        f"{text} For width {law.widest} that predicts {number(float(law.predict(law.widest)), 2)}; "
        f"the best was {number(law.rates.draws[-1, 0], 2)}{refuted}."
    )


def _claims(grid: ConfigSet, law: RateLaw) -> Iterator[Claim]:
    note = f"Exponent {number(law.exponent.value)} ({interval(law.exponent)})."
    yield Claim(PREDICTS, grid.name, law.miss, ACCEPTED_MISS, note)
    first = grid.configs.iloc[0]
    if first["parametrization"] == "mup":
        yield Claim(TRANSFERS, grid.name, law.exponent, near_exponent(0))


def _figures(laws: list[tuple[ConfigSet, RateLaw]]) -> list[Figure]:
    widths = sorted(
        {width for grid, _ in laws for width in thin(sorted(set(grid.configs["hidden"])), 8)}
    )
    curves = [
        Panel(grid.name, partial(plots.rate_curves, grid.configs, widths=widths))
        for grid, _ in laws
    ]
    fits = [
        Panel(
            f"{grid.name}: exponent {number(law.exponent.value, 2)}", partial(plots.rate_law, law)
        )
        for grid, law in laws
    ]
    columns = 2 if len(laws) in (2, 4) else 3
    inches = (10.5 / columns, 3.1)
    return [
        Figure(
            "rate-curves",
            "The outcome against the rate",
            "Where the lines' minima lie above one another, one setting serves every width.",
            curves, columns, inches,
        ),
        Figure(
            "rate-law",
            "The fitted law",
            "The dotted part is the prediction for the widest net.",
            fits, columns, inches,
        ),
    ]  # fmt: skip
