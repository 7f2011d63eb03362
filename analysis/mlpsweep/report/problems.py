"""For any sweep: the best config of each problem, its maps, its curves and its spread."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ..comparing import compare
from ..outcome import error_outcome
from ..problems import Problem, find_problems
from ..results import Sweep
from ..stats import Estimate
from ..wording import count, describe, error, interval, job_key, listing, number, setting_value
from .figures import MAX_PANELS, axis_curves, inside, learning, maps, spread
from .section import Section, Table

MAX_PROBLEMS = 12
PANEL_BUDGET = 18  # In all problems' figures of one kind.
MAX_CONDITIONS = 40
MAX_ROWS = 10


def sections(sweep: Sweep) -> Iterator[Section]:
    problems, total = find_problems(sweep, MAX_PROBLEMS)
    for place, problem in enumerate(problems, 1):
        panels = min(MAX_PANELS, PANEL_BUDGET // len(problems))
        figures = [
            *maps(problem, f"map-{place}", panels),
            *axis_curves(problem, f"axes-{place}", panels),
            *spread(problem.leading, f"spread-{place}", panels),
            *learning(problem.leading, f"curves-{place}", panels),
            *inside(problem.leading, f"layers-{place}"),
        ]
        left_out = f"Of {total:,} data sets and splits, the {place} with the most runs are shown."
        yield Section(
            title=problem.name,
            introduction=_introduction(problem),
            answer=_conditions(problem) + _answer(problem.leading),
            remarks=list(_remarks(problem.leading)),
            warnings=[left_out] if place == len(problems) < total else [],
            figures=figures,
            tables=list(_tables(problem)),
        )


def _introduction(problem: Problem) -> str:
    configs = problem.configs
    # Most settings are at the value that turns them off, and are not worth naming.
    fixed = [
        name
        for name in problem.sweep.settings
        if configs[name].nunique() == 1 and configs[name].iloc[0] != problem.sweep.absent.get(name)
    ]
    return (
        f"{count(len(configs), 'config')} and {count(configs['runs'].sum(), 'run')}, ranked by "
        f"mean {problem.outcome.name}. Throughout: {describe(configs.iloc[0], fixed)}."
    )


def _outcome(problem: Problem, config: pd.Series) -> str:
    mean = config[f"{problem.outcome.column}_mean"]
    return error(mean, config["task"]) if problem.outcome.percent else number(mean)


def _test_name(config: pd.Series) -> str:
    return error_outcome("test_error", "test", config["task"]).name


def _conditions(problem: Problem) -> str:
    if not problem.conditions:
        return ""
    return f"Results are best with {describe(problem.configs.iloc[0], problem.conditions)}. "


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
    if guessing := int(problem.configs.get("guessing", pd.Series([0])).sum()):
        yield f"No better than guessing: {count(guessing, 'config')}."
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


def _tables(problem: Problem) -> Iterator[Table]:
    leading = problem.leading
    shown = leading.configs.head(MAX_ROWS)
    title = "The best configs" if len(leading.configs) > MAX_ROWS else "All configs"
    if problem.conditions:
        title += f" with {describe(shown.iloc[0], problem.conditions)}"
    yield _table(title, _columns(leading, shown) | _differences(leading, shown))
    if problem.conditions:
        winners = problem.profile(*problem.conditions).head(MAX_CONDITIONS)
        title = f"The best config for each {listing(map(job_key, problem.conditions))}"
        yield _table(title, _columns(problem, winners))


def _table(title: str, columns: dict[str, list[str]]) -> Table:
    return Table(title, list(columns), list(zip(*columns.values(), strict=True)))


def _columns(problem: Problem, shown: pd.DataFrame) -> dict[str, list[str]]:
    columns = {
        job_key(name): [setting_value(name, value) for value in shown[name].to_numpy()]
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
    return columns


def _differences(problem: Problem, shown: pd.DataFrame) -> dict[str, list[str]]:
    """Each config beside the best, seed by seed. The test rows had no part in picking the best."""
    best, *others = shown["config_id"]
    first = shown.iloc[0]
    tested = not np.isnan(first["test_error_mean"])
    outcome = error_outcome("test_error", "test", first["task"]) if tested else problem.outcome
    runs, unit = problem.runs_of(shown), 100 if outcome.percent else 1
    cells = [""]
    for other in others:
        try:
            found = compare(runs, other, best, outcome.column)
        except ValueError:  # An unfinished sweep may have no seed that both have run.
            cells.append("")
            continue
        ends = Estimate(low=unit * found.low, high=unit * found.high)
        cells.append(f"{number(unit * found.difference, 2)} ({interval(ends, 2)})")
    name = (
        f"{outcome.name} less the first's, {'in points, ' * outcome.percent}paired (95% interval)"
    )
    return {name: cells} if others else {}
