"""Shibata and Ikeda's claims, and their Figures 1 to 5."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from .. import plots
from ..papers import shibata, shibata_cases, shibata_grid
from ..papers.shibata import BALANCED, NARROW, TRACED, WIDE
from ..plots.shibata import MAXIMA
from ..plots.style import thin
from ..results import Sweep
from ..traces import details
from ..wording import listing
from .section import Figure, Panel, Section, by_statement, tally

MAX_RATES = 18  # Lines in a panel.


def sections(sweep: Sweep) -> Iterator[Section]:
    runs = shibata.select(sweep.runs)
    if runs.empty:
        return
    claims = [*shibata_grid.judge(runs), *shibata_cases.judge(runs)]
    figures = [*_grid_figures(runs), *_figure_2(runs), *_figure_5(runs)]
    if not claims and not figures:
        return
    failing = by_statement([claim for claim in claims if claim.verdict == "fails"])
    yield Section(
        title="Shibata and Ikeda",
        introduction=(
            "“Effect of number of hidden neurons on learning in large-scale layered neural "
            "networks”: plain backprop learns 20 random patterns, until every output is within "
            "0.01. A shape is written as its inputs by its outputs."
        ),
        answer=f"The paper's claims were put to {tally(claims)}." if claims else "",
        remarks=[
            f"Fails ({listing(claim.case for claim in cases)}): “{statement.text}”"
            for statement, cases in failing.items()
        ],
        claims=claims,
        figures=sorted(figures, key=lambda figure: figure.name),
    )


def _grid_figures(runs: pd.DataFrame) -> Iterator[Figure]:
    by_shape = {
        shibata.shape_name(inputs, outputs): shibata.plain(runs, inputs=inputs, outputs=outputs)
        for inputs, outputs in shibata.shapes(runs)
    }
    if not by_shape:
        return
    drawn = pd.concat(by_shape.values())
    working = drawn["effective_rate"][drawn["stop"] == "converged"]
    rates = thin(sorted(set(working)), MAX_RATES)

    def figure(place: int, caption: str, plot: Callable[..., Any], *arguments: str) -> Figure:
        panels = [
            Panel(f"({letter}) {name}", partial(plot, shape, *arguments, rates=rates))
            for letter, (name, shape) in zip("abcdef", by_shape.items(), strict=False)
        ]
        return Figure(f"shibata-{place}", f"Figure {place}", caption, panels, share_y=True)

    yield figure(
        1,
        "Epochs to converge against width, a line for each learning rate η at which any net "
        "converges. A hollow mark is a lower bound: some of its runs count as the cap.",
        plots.epochs_by_width,
    )
    captions = {
        3: "The largest output weight at the end of training, in the runs that converged.",
        4: "The largest hidden delta during training, in the runs that converged.",
    }
    for (place, caption), column in zip(captions.items(), MAXIMA, strict=True):
        if shibata.converged_runs(runs)[column].notna().any():
            yield figure(place, caption, plots.maximum_by_width, column)


def _figure_2(runs: pd.DataFrame) -> Iterator[Figure]:
    traced = shibata.plain(runs, **TRACED, hidden=BALANCED).query("trace_length > 0")
    if len(traced):
        shown = traced.nsmallest(5, "seed")
        yield Figure(
            "shibata-2",
            "Figure 2",
            "Output weights and hidden deltas as 10000-160-10 learns at η = 0.2.",
            [Panel("", partial(plots.maximum_over_time, shown, column)) for column in MAXIMA],
            panel_inches=(5.0, 2.9),
        )


def _figure_5(runs: pd.DataFrame) -> Iterator[Figure]:
    detailed = shibata.plain(runs, **TRACED).query("trace == 'full'").sort_values("seed")
    detailed = detailed[detailed["hidden"].isin([NARROW, BALANCED, WIDE])]
    chosen = detailed.drop_duplicates("hidden").sort_values("hidden")
    arrays = {run["hidden"]: details(run, "sample") for _, run in chosen.iterrows()}
    if arrays:
        yield Figure(
            "shibata-5",
            "Figure 5",
            "The outputs of 10 hidden and 4 output neurons for the first pattern, with 10,000 "
            "inputs, 10 outputs and η = 0.2, on the first seed.",
            [
                Panel(f"{width} hidden neurons", partial(plots.neuron_outputs, each, layer))
                for layer in ("hidden", "output")
                for width, each in arrays.items()
            ],
            columns=len(arrays),
            panel_inches=(3.6, 2.5),
        )
