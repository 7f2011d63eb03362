"""Runs with `--trace full`, and the tables that they train on."""

from dataclasses import dataclass

import h5py
import numpy as np
import pandas as pd
from transcription import Net, Rows, flatten


@dataclass
class Traced:
    config: pd.Series
    run: pd.Series
    curve: pd.DataFrame
    details: dict

    def __post_init__(self):
        x, t, role = (self.details[name] for name in ("x", "t", "role"))
        weight = np.ones((len(x), 1))
        if self.config.class_weights == "balanced":
            weight = t @ (1 / (t.shape[1] * t[role == 0].mean(0)))[:, None]
        self.train, self.validation, self.test = (Rows(x, t, weight)[role == n] for n in range(3))
        hidden = self.config.widths.split("-") if self.config.widths else None
        hidden = map(int, hidden or [self.config.hidden] * self.config.layers)
        widths = [x.shape[1], *hidden, t.shape[1]]
        self.net = Net(widths, self.config.activation, self.config.output)
        self.initial, self.final = (
            flatten(
                [self.details[f"{when}/{part}{n}"] for part in "wb"] for n in range(len(widths) - 1)
            )
            for when in ("initial", "final")
        )


def traced(mlpsweep, flags):
    """Every unit of `mlpsweep run FLAGS`, with one seed."""
    mlpsweep(f"run {flags} --seeds 1 --trace full -o traced.h5")
    configs, runs, curves = (mlpsweep.table("traced.h5", g) for g in ("configs", "runs", "traces"))
    units = []
    with h5py.File(mlpsweep.folder / "traced.h5") as file:
        for _, run in runs.iterrows():
            group, names = file[f"details/{run.id}"], []
            group.visit(names.append)
            details = {n: group[n][()] for n in names if isinstance(group[n], h5py.Dataset)}
            curve = curves[run.trace_start : run.trace_start + run.trace_length]
            units.append(Traced(configs.loc[run.config], run, curve, details))
    (mlpsweep.folder / "traced.h5").unlink()
    return units


def table(rows, inputs, targets=0):
    """Smooth regression targets y0, y1, ... of unlike sizes, or else three unbalanced classes."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, inputs))
    y = np.tanh(x @ random.normal(size=(inputs, targets or 1)) / np.sqrt(inputs))
    y += random.normal(0, 0.2, y.shape)
    frame = pd.DataFrame(x).add_prefix("x")
    if targets:
        return frame.join(pd.DataFrame(5 + y * 10.0 ** np.arange(targets)).add_prefix("y"))
    return frame.assign(y0=pd.qcut(y[:, 0], [0, 0.55, 0.8, 1], labels=["a", "b", "c"]))


def data_flags(mlpsweep, frame):
    frame.to_csv(mlpsweep.folder / "table.csv", index=False)
    return "--data table.csv --target " + ",".join(frame.filter(like="y").columns)
