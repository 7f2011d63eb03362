"""adamw, schedules, embeddings, gates and looked-up labels against their equations in NumPy."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from traced import data_flags, table, traced
from transcription import ACTIVATIONS

RECIPE = (
    "--trainer adamw --beta2 0.99 --decay 0.02 --schedule cosine --embedding periodic --gate 0.5 "
    "--init fan-in --parametrization capped --hidden 80-70 --activation tanh"
)


def weights_of(unit, when):
    return {k.split("/")[1]: v for k, v in unit.details.items() if k.startswith(f"{when}/")}


def gradient_of(unit, w, rows, gated):
    """Of the mean loss, by each array of `w`. `gated` says which inputs have a gate."""
    config, inputs = unit.config, rows.x.shape[1]
    embedded = unit.details.get("embedded_inputs", np.zeros(0, int))
    owners = np.r_[np.arange(inputs), np.repeat(embedded, 3)]
    seen, gates = rows.x, w.get("gates", np.ones(inputs))[owners]
    if len(embedded):
        x = rows.x[:, embedded, None]
        angles = 2 * np.pi * (w["frequencies"] * x + w["phases"])
        mixtures = np.einsum("eck,rek->rec", w["mixing"], np.sin(angles))
        seen = np.hstack([rows.x, mixtures.reshape(len(rows), -1)])
    kinds = [config.activation] * config.layers + [config.output]
    values = [gates * seen]
    for n, kind in enumerate(kinds):
        values.append(ACTIVATIONS[kind][0](values[-1] @ w[f"w{n}"].T + w[f"b{n}"]))

    g, errors = {}, (values[-1] - rows.t) / len(rows)
    for n, kind in reversed(list(enumerate(kinds))):
        deltas = errors * ACTIVATIONS[kind][1](values[n + 1])
        g[f"w{n}"], g[f"b{n}"], errors = deltas.T @ values[n], deltas.sum(0), deltas @ w[f"w{n}"]
    g["gates"] = gated * np.bincount(owners, (errors * seen).sum(0))
    if len(embedded):
        by_mixture = (gates * errors)[:, inputs:].reshape(len(rows), -1, 3)
        by_phase = 2 * np.pi * np.cos(angles) * np.einsum("rec,eck->rek", by_mixture, w["mixing"])
        g["mixing"] = np.einsum("rec,rek->eck", by_mixture, np.sin(angles))
        g["phases"], g["frequencies"] = by_phase.sum(0), (by_phase * x).sum(0)
    return g


def rate_and_decay(config, name, array):
    factor = {"gates": 3, "frequencies": 0.3, "phases": 0.3, "mixing": 0.3}.get(name, 1)
    if name[0] != "w":
        return config.rate * factor, 0
    if config.parametrization == "capped" and name != "w0":
        factor = min(1, 64 / array.shape[1])
    if config.parametrization == "mup" and name != "w0":
        factor = config.base_width / config.hidden
        return config.rate * factor, config.decay / (factor if config.scale_decay else 1)
    return config.rate * factor, config.decay


def scheduled(config, step, steps):
    warm = math.ceil(steps / 20)
    if config.schedule == "constant":
        return 1
    return (
        step / warm
        if step <= warm
        else (1 + np.cos(np.pi * (step - warm) / (steps - warm + 1))) / 2
    )


def train(unit, looked_up=0):
    """Loshchilov and Hutter's Algorithm 2. The last `looked_up` inputs are labels."""
    config, w = unit.config, weights_of(unit, "initial")
    beta2 = config.beta2 if config.trainer == "adamw" else 0.999
    m, v = ({name: np.zeros_like(a) for name, a in w.items()} for _ in range(2))
    starts = [*range(0, len(unit.train), config.batch)] * config.epochs
    inputs = unit.train.x.shape[1]
    is_plain = np.arange(inputs) < inputs - looked_up
    for t, first in enumerate(starts, 1):
        rows = unit.train[first : first + config.batch]
        g, now = gradient_of(unit, w, rows, is_plain), scheduled(config, t, len(starts))
        for name, old in w.items():
            rate, decay = rate_and_decay(config, name, old)
            moves = np.ones(old.shape, bool)
            if name == "w0":
                moves[:, :inputs] = is_plain | rows.x.any(0)
            coupled = g[name] + (decay * old if config.trainer == "adam" else 0)
            m[name] = np.where(moves, 0.9 * m[name] + 0.1 * coupled, m[name])
            v[name] = np.where(moves, beta2 * v[name] + (1 - beta2) * coupled**2, v[name])
            step = m[name] / (1 - 0.9**t) / (np.sqrt(v[name] / (1 - beta2**t)) + 1e-8)
            step += decay * old if config.trainer == "adamw" else 0
            w[name] = old - moves * now * rate * step
        if "gates" in w:
            pull = is_plain * config.gate * 3 * config.rate * now
            w["gates"] = w["gates"] - np.clip(w["gates"], -pull, pull)
    return w


def check(mlpsweep, frame, flags, tolerance=1e-8, looked_up=0):
    fixed = "--shuffle false --patience 0 --epochs 8"
    units = traced(mlpsweep, f"{data_flags(mlpsweep, frame)} {fixed} {flags}")
    for unit in units:
        expected = train(unit, looked_up)
        for name, found in weights_of(unit, "final").items():
            assert_allclose(found, expected[name], rtol=0, atol=tolerance, err_msg=name)
    return units


@pytest.mark.parametrize(
    "frame", [table(100, 4), table(250, 3, targets=2)], ids=["classes", "values"]
)
@pytest.mark.parametrize(
    "flags",
    [
        f"{RECIPE} --batch 16,140",
        "--trainer adam,adamw --hidden 6-3-5 --decay 0,0.1 --schedule constant,cosine",
        "--trainer adamw --layers 0,1 --hidden 5 --embedding none,periodic --gate 0.0,8",
        "--trainer adam,adamw --hidden 6-6 --decay 0.1 --parametrization mup --base-width 2",
    ],
)
def test_the_recipe_follows_numpy_step_for_step(mlpsweep, frame, flags):
    check(mlpsweep, frame, flags)


def test_float32_follows_to_its_own_precision_in_wide_nets_and_narrow(mlpsweep):
    narrow = "--trainer adam,adamw --hidden 1,2,7,8-3 --decay 0.01 --activation tanh --batch 32,140"
    for flags in (RECIPE, narrow):
        check(mlpsweep, table(250, 20), f"{flags} --precision float32", tolerance=1e-3)


def test_a_step_moves_only_the_looked_up_labels_of_its_batch(mlpsweep):
    frame = table(480, 2, targets=1)
    frame.insert(0, "shop", [f"s{n}" for n in np.random.default_rng(0).permutation(480) % 120])
    flags = "--categorical shop --group none --split none --look-up-labels true"
    for net in (RECIPE, "--layers 0,1 --hidden 5 --decay 0.01"):
        for unit in check(mlpsweep, frame, f"{flags} {net}", looked_up=120):
            labels = unit.train.x[:, 2:]
            assert (labels.sum(1) == 1).all()
            assert len(set(zip(frame.shop, labels.argmax(1), strict=True))) == 120


def test_waves_start_as_stated_and_only_for_inputs_with_more_than_two_values(mlpsweep):
    frame = table(60, 40).assign(x1=np.arange(60) % 2 * 5, x2=["p", "q", "r"] * 20)
    flags = "--embedding periodic --embedding-scale 2 --init fan-in --hidden 20 --epochs 0"
    (unit,) = traced(mlpsweep, f"{data_flags(mlpsweep, frame)} {flags}")
    values = [len(set(column)) for column in unit.train.x.T]
    assert list(unit.details["embedded_inputs"]) == [i for i, n in enumerate(values) if n > 2]
    w, reach = weights_of(unit, "initial"), (42 + 3 * 38) ** -0.5
    for name, law in [
        ("frequencies", stats.norm(0, 2)),
        ("phases", stats.uniform(0, 1)),
        ("mixing", stats.uniform(-0.25, 0.5)),
        ("w0", stats.uniform(-reach, 2 * reach)),
    ]:
        assert stats.kstest(w[name].ravel(), law.cdf).pvalue > 0.001, name
