"""For any sweep: the best config of each problem, its maps, its curves and its spread."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from .. import plots
from ..outcome import error_outcome
from ..plots.style import thin
from ..problems import Problem, find_problems
from ..results import Sweep
from ..wording import count, describe, error, job_key, listing, number, setting_value
from .section import Figure, Panel, Section, Table

MAX_PROBLEMS = 12
MAX_PANELS = 6  # In a figure;
PANEL_BUDGET = 18  # and in all problems' figures of one kind.
MAX_VALUES = 14  # Of a setting, in a panel.
MAX_ROWS = 10


def sections(sweep: Sweep) -> Iterator[Section]:
    problems, total = find_problems(sweep, MAX_PROBLEMS)
    for place, problem in enumerate(problems, 1):
        panels = min(MAX_PANELS, PANEL_BUDGET // len(problems))
        figures = [
            *maps(problem, f"map-{place}", panels),
            *_spread(problem, f"spread-{place}", panels),
            *_curves(problem, f"curves-{place}", panels),
        ]
        left_out = f"Of {total:,} data sets and splits, the {place} with the most runs are shown."
        yield Section(
            title=problem.name,
            introduction=_introduction(problem),
            answer=_answer(problem),
            remarks=list(_remarks(problem)),
            warnings=[left_out] if place == len(problems) < total else [],
            figures=figures,
            tables=[_ranking(problem)],
        )


def _introduction(problem: Problem) -> str:
    configs = problem.configs
    fixed = [name for name in problem.sweep.settings if configs[name].nunique() == 1]
    return (
        f"{count(len(configs), 'config')} and {count(configs['runs'].sum(), 'run')}, ranked by "
        f"mean {problem.outcome.name}. Throughout: {describe(configs.iloc[0], fixed)}."
    )


def _outcome(problem: Problem, config: pd.Series) -> str:
    mean = config[f"{problem.outcome.column}_mean"]
    return error(mean, config["task"]) if problem.outcome.percent else number(mean)


def _test_name(config: pd.Series) -> str:
    return error_outcome("test_error", "test", config["task"]).name


def _answer(problem: Problem) -> str:
    if problem.working.empty:
        return "No config converged." if problem.outcome.censored else "No config trained."
    best = problem.working.iloc[0]
    if len(problem.configs) == 1:
        answer = "The one config has"
    else:
        answer = (
            f"The best of {len(problem.configs):,} configs is {describe(best, problem.varied)}."
        )
        answer += " It has"
    if problem.outcome.censored:
        return (
            f"{answer} a mean of {_outcome(problem, best)} epochs; {best['converged']:,} of "
            f"{count(best['runs'], 'run')} converged."
        )
    answer += f" a mean {problem.outcome.name} of {_outcome(problem, best)}"
    if not np.isnan(best["test_error_mean"]):
        answer += f" and a {_test_name(best)} of {error(best['test_error_mean'], best['task'])}"
    return f"{answer}, over {count(best['runs'], 'run')}."


def _remarks(problem: Problem) -> Iterator[str]:
    if len(problem.working):
        yield from _close_rivals(problem)
        if edges := [job_key(name) for name in problem.edges()]:
            yield f"The best config is on the grid's edge in {listing(edges)}: look beyond it."
        if len(problem.working) > 1 and problem.runs["split"].max() == 0:
            yield "All runs share one shuffle of the rows, and another may favour another config."
    causes = problem.configs["cause"].astype(object).value_counts().drop("", errors="ignore")
    if len(causes):
        failures = listing(f"{amount:,} {cause}" for cause, amount in causes.items())
        yield f"Configs that fail: {failures}."


def _close_rivals(problem: Problem) -> Iterator[str]:
    ranked = problem.working
    scores, _ = problem.outcome.scores(problem.runs_of(ranked.head(1)))
    if len(ranked) == 1 or len(scores) == 0:
        return
    if len(scores) == 1:
        yield "With one run a config, chance may have picked the winner: add seeds."
        return
    reach = scores.std(ddof=1) / np.sqrt(len(scores))
    means = problem.outcome.means(ranked)
    close = ranked[means <= means.iloc[0] + reach]
    if len(close) > 1:
        remark = f"Within one standard error of it: {count(len(close) - 1, 'other config')}"
        narrowest = close.loc[close["hidden"].idxmin()]
        if narrowest["hidden"] < close["hidden"].iloc[0]:
            remark += f", the narrowest with {describe(narrowest, problem.varied)}"
        yield f"{remark}."


def maps(
    problem: Problem, name: str, most: int, framed: int | None = None, remark: str = ""
) -> Iterator[Figure]:
    grids, total = problem.grids(widths=2, rates=2, most=most)
    if not grids:
        return
    caption = (
        f"Darker is better, and the {'best' if framed is None else 'recommended'} config is "
        "framed. Where most of a config's runs fail, a mark gives the cause. White cells have no "
        f"runs.{remark}"
    )
    if total > len(grids):
        caption += f" These are the largest, then the best, {len(grids)} of {total:,} such grids."
    among = pd.concat([grid.configs for grid in grids])
    draw = partial(plots.outcome_map, outcome=problem.outcome, framed=framed, among=among)
    panels = [Panel(grid.name, partial(draw, grid.configs)) for grid in grids]
    inches = (5.4, 3.8) if len(panels) > 1 else (6.6, 3.8)
    yield Figure(name, "Width by rate", caption, panels, columns=2, panel_inches=inches)


def _profile_runs(problem: Problem, setting: str, most: int) -> pd.DataFrame:
    """The runs of the best config at some values of a setting, the very best included."""
    profile = problem.profile(setting)
    shown = profile.index.isin([*thin(profile.index, most), problem.configs.index[0]])
    return problem.runs_of(profile[shown])


def _spread(problem: Problem, name: str, most: int) -> Iterator[Figure]:
    panels = [
        Panel("", partial(plots.spread, runs, setting, outcome=problem.outcome))
        for setting in problem.varied[:most] or ["hidden"]
        if len(runs := _profile_runs(problem, setting, MAX_VALUES))
    ]
    caption = "The runs of the best config at each value of a setting: up to 100 of them."
    if panels and len(problem.working):
        columns = 2 if len(panels) in (2, 4) else 3
        yield Figure(name, "Spread over seeds", caption, panels, columns, (10 / columns, 3.1))


def _curves(problem: Problem, name: str, most: int) -> Iterator[Figure]:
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


def _ranking(problem: Problem) -> Table:
    shown = problem.configs.head(MAX_ROWS)
    columns = {
        job_key(name): [setting_value(name, value) for value in shown[name]]
        for name in problem.varied
    }
    rows = [config for _, config in shown.iterrows()]
    columns["runs"] = [f"{config['runs']:,}" for config in rows]
    if problem.outcome.censored:
        columns["converged"] = [f"{config['converged']:,}" for config in rows]
    columns[problem.outcome.name] = [_outcome(problem, config) for config in rows]
    errors = {_test_name(rows[0]): "test_error_mean", "its standard deviation": "test_error_sd"}
    for title, column in errors.items():
        if shown[column].notna().any():
            columns[title] = [error(config[column], config["task"]) for config in rows]
    if (shown["cause"] != "").any():
        columns["cause of failure"] = list(shown["cause"])
    title = "The best configs" if len(problem.configs) > MAX_ROWS else "All configs"
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)))
