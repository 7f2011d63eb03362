"""Any result along any axes, and the difference between two configs, each with its interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .axes import applies, axes_of, column_of, distinguishing_settings, first_of_each, fixed_by_task
from .outcome import BROKEN, EPOCHS, least_first, outcome_of
from .stats import Estimate, matches, mean_over_seeds

Names = str | Sequence[str]
UNIT_KEYS = ["split", "fold", "seed"]
# A config may be chosen for being low in one of these. No test score is among them.
CHOOSABLE = ("train_loss", "train_error", "validation_loss", "validation_error")


def profile(
    runs: pd.DataFrame, axes: Names, value: str = "", *, best_over: Names | None = None
) -> pd.DataFrame:
    """The mean of a result, and its 95% interval, at each point of some axes.

    Each point has the best config over the axes `best_over`, which by default are all others but
    those that set the task. An axis that remains becomes a column too.
    """
    if runs.empty:
        raise ValueError("there are no runs")
    keys = columns_of(runs, axes)
    value = result_of(runs, value)
    configs = runs.drop_duplicates("config_id")
    configs = configs[applies(configs[keys[0]])]
    if best_over is None:
        others = fixed_by_task(configs)
    else:
        searched = columns_of(runs, best_over)
        # A rate and its exponent make the effective rate together.
        searched += ["rate", "rate_exponent"] if "effective_rate" in searched else []
        others = [name for name in axes_of(configs) if name not in searched]
    keys += distinguishing_settings(configs, others, keys)

    chosen = first_of_each(_ranked(runs, configs, value), keys).sort_values(keys)
    scores = scores_of(runs, value)
    kept = runs["config_id"].isin(chosen["config_id"]).to_numpy()
    units = runs.loc[kept, ["config_id", *UNIT_KEYS]].assign(score=scores[kept])
    found = {config: mean_over_seeds(own) for config, own in units.groupby("config_id")}
    means = [found[config] for config in chosen["config_id"]]
    return (
        chosen[[*keys, "config_id"]]
        .assign(
            mean=[each.value for each in means],
            low=[each.low for each in means],
            high=[each.high for each in means],
        )
        .reset_index(drop=True)
    )


def _ranked(runs: pd.DataFrame, configs: pd.DataFrame, value: str) -> pd.DataFrame:
    """The configs, best first. Stored ranks will not do, since the runs may have been filtered."""
    measure = value if value in CHOOSABLE else outcome_of(runs).column
    keys = pd.DataFrame(
        {
            "broken": runs["stop"].isin(BROKEN).to_numpy(),
            "measure": scores_of(runs, measure),
            "loss": runs["validation_loss"].to_numpy(),
        }
    )
    means = keys.groupby(runs["config_id"].to_numpy()).mean().loc[configs["config_id"]]
    return configs.iloc[least_first(means["measure"].where(means["broken"] < 0.5), means["loss"])]


def columns_of(runs: pd.DataFrame, axes: Names) -> list[str]:
    return [column_of(runs, axis) for axis in ([axes] if isinstance(axes, str) else axes)]


def result_of(runs: pd.DataFrame, value: str) -> str:
    """The column for a result. With no name, it is the one by which the configs are ranked."""
    name = value.replace("-", "_") or outcome_of(runs).column
    if name not in runs or not pd.api.types.is_numeric_dtype(runs[name]):
        raise ValueError(f"the runs have no column of numbers called {value!r}")
    return name


def scores_of(runs: pd.DataFrame, value: str) -> Any:
    """Each run's result. A run that failed counts, since leaving it out flatters large rates."""
    scores = runs[value].to_numpy(float)
    if value == "epochs":
        return np.where(runs["tolerance"] > 0, EPOCHS.scores(runs)[0], scores)
    known = np.isfinite(scores)
    if not value.endswith(("_loss", "_error")) or not known.any():
        return np.where(known, scores, np.nan)
    return np.where(~known & runs["stop"].isin(BROKEN), scores[known].max(), scores)


@dataclass(frozen=True)
class Comparison:
    """Two configs on the shuffles, folds and seeds that both ran."""

    value: str  # The column of the runs that is compared.
    pairs: pd.DataFrame  # `split`, `fold`, `seed`, and the two results as `first` and `second`.
    difference: float  # The mean of the first less the second,
    low: float  # and its 95% interval, which is infinite with fewer than three seeds.
    high: float

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.difference, self.low, self.high)


Choice = Mapping[str, Any] | int


def compare(runs: pd.DataFrame, first: Choice, second: Choice, value: str = "") -> Comparison:
    """The paired difference of a result between two configs.

    Each is named by its `config_id`, or by enough settings to tell it from the others.
    """
    value = result_of(runs, value)
    units = runs[UNIT_KEYS].assign(score=scores_of(runs, value))
    one, other = (
        units[_runs_named(runs, choice)].rename(columns={"score": name})
        for name, choice in (("first", first), ("second", second))
    )
    pairs = one.merge(other, on=UNIT_KEYS).dropna()
    if pairs.empty:
        raise ValueError(f"the two configs share no shuffle, fold and seed that has a {value}")
    found = mean_over_seeds(pairs.assign(score=pairs["first"] - pairs["second"]))
    return Comparison(value, pairs, found.value, found.low, found.high)


def _runs_named(runs: pd.DataFrame, choice: Choice) -> Any:
    keys = choice if isinstance(choice, Mapping) else {"config_id": choice}
    wanted = {column_of(runs, name): value for name, value in keys.items()}
    if "widths" in wanted:
        wanted["widths"] = str(wanted["widths"])
    chosen = matches(runs, wanted)
    configs = runs[chosen].drop_duplicates("config_id")
    if configs.empty:
        raise ValueError(f"no config has {dict(keys)}")
    if len(configs) > 1:
        others = ", ".join(distinguishing_settings(configs, axes_of(configs)))
        raise ValueError(f"{len(configs)} configs have {dict(keys)}; they differ in {others}")
    return chosen
