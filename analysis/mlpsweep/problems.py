"""Any sweep, cut into problems (configs that can be compared) and grids (two settings crossed)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .axes import (
    CONDITIONS,
    PROBLEM_KEYS,
    applies,
    axes_of,
    first_of_each,
    group_numbers,
    varied_settings,
)
from .outcome import Outcome, outcome_of
from .results import Sweep
from .wording import describe, natural_order

# Settings on a continuous scale, whose best value may lie beyond the grid.
OPEN_ENDED = ("hidden", "rate", "init_scale", "hidden_rate_factor", "decay")


@dataclass(frozen=True)
class ConfigSet:
    """Some configs of a sweep, best first."""

    sweep: Sweep
    configs: pd.DataFrame
    name: str

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.runs_of(self.configs)

    def runs_of(self, configs: pd.DataFrame) -> pd.DataFrame:
        runs = self.sweep.runs
        chosen = runs["config"].isin(configs.index)
        return runs if chosen.all() else runs[chosen]


@dataclass(frozen=True)
class Problem(ConfigSet):
    """Configs that are scored on the same rows in the same way, and so can be ranked together."""

    outcome: Outcome

    @cached_property
    def varied(self) -> list[str]:
        """The settings with more than one value, width and rate first."""
        names = varied_settings(self.configs, axes_of(self.configs))
        names = [
            name for name in names if "widths" not in names or name not in ("hidden", "layers")
        ]
        if not self.configs["rate_exponent"].fillna(0).any():
            return names
        # Under an exponent, `rate` is not the rate at which a net learns.
        names = ["effective_rate" if name.startswith("rate") else name for name in names]
        return varied_settings(self.configs, names)

    @cached_property
    def working(self) -> pd.DataFrame:
        """The configs that have an outcome to rank."""
        return self.configs[self.outcome.works(self.configs)]

    @cached_property
    def conditions(self) -> list[str]:
        """The varied settings that make the task easier or harder, such as the rows to train on."""
        return [name for name in self.varied if name in CONDITIONS]

    @cached_property
    def leading(self) -> "Problem":
        """The configs that share the best one's conditions, and so can be ranked against it."""
        if not self.conditions:
            return self
        alike = self.configs[group_numbers(self.configs, self.conditions) == 0]
        return Problem(self.sweep, self.outcome.rank(alike), self.name, self.outcome)

    def profile(self, *settings: str) -> pd.DataFrame:
        """For each value of some settings, in order, the best config that has it."""
        applicable = self.configs[applies(self.configs[settings[0]])]
        return first_of_each(applicable, settings).sort_values(list(settings), key=natural_order)

    def edges(self) -> list[str]:
        """The open-ended settings along which the grid ends at the best config."""
        best = self.configs.iloc[0]
        settings = self.configs[list(self.sweep.settings)]
        differs = pd.DataFrame(
            {name: column.ne(best[name]) & column.notna() for name, column in settings.items()}
        )
        neighbours = differs.sum(axis=1) == 1
        lines = {name: settings[name][neighbours & differs[name]] for name in OPEN_ENDED}
        return [
            name
            for name, line in lines.items()
            if len(line) and best[name] > 0 and not line.min() < best[name] < line.max()
        ]

    def grids(self, least: dict[str, int], most: int) -> tuple[list[ConfigSet], int]:
        """At most `most` grids, and how many there are. Larger grids come first, then better ones.

        A grid's configs differ only in the settings that `least` names, and have at least that many
        values of each.
        """
        sides = list(least)
        following = ("hidden", "layers") if "widths" in sides else ()
        others = [name for name in self.sweep.settings if name not in (*sides, *following)]
        configs = self.configs
        for name in sides:
            configs = configs[applies(configs[name])]
        numbers = group_numbers(configs, others)
        spans = configs[sides].groupby(numbers).nunique()
        spans = spans[(spans >= pd.Series(least)).all(axis=1)]
        chosen = spans.prod(axis=1).sort_values(ascending=False, kind="stable").index[:most]
        differing = varied_settings(configs[np.isin(numbers, spans.index)], others)
        members = [configs[numbers == number] for number in chosen]
        grids = [ConfigSet(self.sweep, each, describe(each.iloc[0], differing)) for each in members]
        return grids, len(spans)


def find_problems(sweep: Sweep, most: int) -> tuple[list[Problem], int]:
    """The `most` problems that have the most runs, and how many problems there are.

    A search by `tune` is not among them: it has an answer of its own.
    """
    configs = sweep.configs[sweep.configs["runs"] > 0]
    configs = configs.drop(searched_configs(sweep).index, errors="ignore")
    keys = [name for name in PROBLEM_KEYS if name in configs]  # An old file may lack some.
    numbers = group_numbers(configs, keys)
    sizes = configs["runs"].groupby(numbers).sum()
    problems = []
    for number in sorted(sizes.nlargest(most).index):
        members = configs[numbers == number]
        first, outcome = members.iloc[0], outcome_of(members)
        on_same_data = configs[configs["dataset"] == first["dataset"]]
        differing = describe(first, varied_settings(on_same_data, keys))
        name = f"{first['data']} ({differing})" if differing else first["data"]
        problems.append(Problem(sweep, outcome.rank(members), name, outcome))
    return problems, len(sizes)


def searched_configs(sweep: Sweep) -> pd.DataFrame:
    """The configs that a finished `tune` tried. Only `tune` keeps a run's outputs."""
    runs = sweep.runs
    searched = runs["file"].isin(sweep.selections["file"]) & (runs["output_length"] > 0)
    configs = sweep.configs[sweep.configs.index.isin(runs["config"][searched])]
    winners = configs[configs["config_id"].isin(sweep.selections.get("config_id", []))]
    return configs[configs["dataset"].isin(winners["dataset"])]
