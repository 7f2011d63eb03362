"""The figures of any sweep, along the axes that it varied."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from .. import plots
from ..axes import by_length, distinguishing_settings
from ..plots.grid import map_axes
from ..plots.layers import has_layers
from ..plots.style import thin
from ..problems import ConfigSet, Problem
from ..wording import describe, job_key
from .section import Figure, Panel

MAX_PANELS = 6  # In a figure.
MAX_VALUES = 14  # Of a setting, in a panel.
MAX_POINTS = 300  # Of all the lines in a panel.
MAX_LINES = 8


def maps(
    problem: Problem, name: str, most: int, framed: int | None = None, remark: str = ""
) -> Iterator[Figure]:
    if len(distinguishing_settings(problem.configs, problem.varied)) < 2:
        return
    x, y = map_axes(problem.configs)
    grids, total = problem.grids({x: 2, y: 2}, most)
    caption = (
        f"Darker is better, and the {'best' if framed is None else 'recommended'} config is "
        "framed. Where most of a config's runs fail, a mark gives the cause. White cells have no "
        f"runs.{remark}"
    )
    if total > len(grids):
        caption += f" These are the largest, then the best, {len(grids)} of {total:,} such grids."
    # A sample of a grid has no two settings fully crossed.
    grids = grids or [ConfigSet(problem.sweep, problem.configs, "")]
    among = pd.concat([grid.configs for grid in grids])
    draw = partial(plots.outcome_map, x=x, y=y, outcome=problem.outcome, framed=framed, among=among)
    panels = [Panel(grid.name, partial(draw, grid.configs)) for grid in grids]
    inches = (5.4, 3.8) if len(panels) > 1 else (6.6, 3.8)
    title = f"{job_key(x).replace('hidden', 'width').capitalize()} by {job_key(y)}"
    yield Figure(name, title, caption, panels, columns=2, panel_inches=inches)


def axis_curves(problem: Problem, name: str, most: int) -> Iterator[Figure]:
    """A curve along each varied setting. The conditions, or else the trainers, have a line each."""
    if problem.working.empty:
        return
    tested = problem.configs["test_error_mean"].notna().any() and not problem.outcome.censored
    value = "test_error" if tested else problem.outcome.column
    apart = problem.conditions or [each for each in problem.varied if each == "trainer"]
    panels = []
    # A setting that merely follows from the trainer is no axis.
    axes = [
        each
        for each in dict.fromkeys([*problem.conditions, *problem.varied])
        if each in apart or distinguishing_settings(problem.configs, [each], apart)
    ]
    for setting in axes[:most]:
        by = [each for each in apart if each != setting]
        points = problem.profile(setting, *by)
        for other in by:
            points = points[points[other].isin(thin(points[other].unique(), MAX_LINES // len(by)))]
        values = points[setting].unique()
        points = points[
            points[setting].isin(thin(values, MAX_POINTS * len(values) // len(points) or 1))
        ]
        panels.append(
            Panel("", partial(plots.curve, problem.runs_of(points), setting, value, by=by))
        )
    caption = (
        f"Each point is the config with the best {problem.outcome.name} over the other settings. "
        "Bands and bars are 95% intervals over seeds and shuffles, of which they need three."
    )
    if panels:
        yield Figure(name, "Along each axis", caption, panels, 2, (5.2, 3.3), share_legend=False)


def _profile_runs(problem: Problem, setting: str, most: int) -> pd.DataFrame:
    """The runs of the best config at some values of a setting, the very best included."""
    profile = problem.profile(setting)
    shown = profile.index.isin([*thin(profile.index, most), problem.configs.index[0]])
    return problem.runs_of(profile[shown])


def spread(problem: Problem, name: str, most: int) -> Iterator[Figure]:
    panels = [
        Panel("", partial(plots.spread, runs, setting, outcome=problem.outcome))
        for setting in by_length(problem.configs, problem.varied)[: min(most, 2)] or ["hidden"]
        if len(runs := _profile_runs(problem, setting, MAX_VALUES))
    ]
    caption = "The runs of the best config at each value of a setting: up to 100 of them."
    if panels and len(problem.working):
        yield Figure(name, "Spread over seeds", caption, panels, 2, (5.0, 3.1))


def learning(problem: Problem, name: str, most: int) -> Iterator[Figure]:
    best = problem.runs_of(problem.configs.head(1))
    if not (best["trace_length"] > 0).any():
        return
    title = "The best config" if len(problem.working) else "The first config"
    panels = [Panel(f"{title}, a line a run", partial(plots.learning_curves, best))]
    if problem.varied and most > 1:
        setting = problem.varied[0]
        draw = partial(plots.learning_curves, _profile_runs(problem, setting, 7), by=setting)
        panels.append(
            Panel(f"One run of the best config for each value of {job_key(setting)}", draw)
        )
    caption = "A curve ends where its run stopped."
    yield Figure(name, "Learning curves", caption, panels, 2, (5.0, 3.1), share_legend=False)


def inside(problem: Problem, name: str) -> Iterator[Figure]:
    """The layers of one run: of the best config among those with the fullest trace."""
    runs = problem.runs
    traced = runs[runs["trace"] == "full"]
    traced = traced if len(traced) else runs[runs["trace_length"] > 0]
    configs = problem.configs[problem.configs.index.isin(traced["config"])]
    if configs.empty:
        return
    run = traced[traced["config"] == configs.index[0]].iloc[0]
    caption = f"Unit {run['id']}: {describe(run, [*problem.varied, 'seed'])}."
    quantities = ["weights", "deltas"]
    if has_layers(run):
        quantities += ["weight_change", "saturation"]
    else:
        caption += " `mlpsweep replay` traces every layer of a unit, and its saturation too."
    panels = [Panel("", partial(plots.layers, run, quantity)) for quantity in quantities]
    yield Figure(name, "Weights and deltas", caption, panels, 2, (5.0, 2.7), share_legend=False)
