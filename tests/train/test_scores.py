"""What a finished run reports, and what must not affect it."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.program import IRIS
from traced import data_flags, table, traced

EVERY_TRAINER = "--trainer sgd,adam,gdx,lm --hidden 5 --activation tanh"
PARTS = ("train", "validation", "test")


def test_errors_are_the_share_misclassified(mlpsweep):
    for unit in traced(mlpsweep, f"--data {IRIS} {EVERY_TRAINER} --epochs 2"):
        for part in PARTS:
            rows = getattr(unit, part)
            chosen = unit.net.forward(unit.final, rows.x)[-1].argmax(1)
            assert unit.run[f"{part}_error"] == pytest.approx(np.mean(chosen != rows.t.argmax(1)))
        guess = np.log(3) if unit.config.output == "softmax" else 1 / 3
        assert unit.run.baseline_loss == pytest.approx(guess)


def test_regression_errors_are_in_the_targets_units(mlpsweep):
    frame = table(60, 3, targets=2)
    flags = f"{data_flags(mlpsweep, frame)} --hidden 4 --epochs 9 --scale none,standard,minmax"
    for unit in traced(mlpsweep, flags):
        raw = frame.filter(like="y").to_numpy()[unit.details["table_row"]]
        spread = np.ptp(raw, axis=0) / np.ptp(unit.details["t"], axis=0)
        for part in PARTS:
            rows = getattr(unit, part)
            errors = spread * (unit.net.forward(unit.final, rows.x)[-1] - rows.t)
            assert unit.run[f"{part}_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_saturation_counts_outputs_at_a_bound_and_dead_relus(mlpsweep):
    flags = "--activation logistic,symmetric,tanh,relu --layers 2 --hidden 21 --init shibata"
    bounds = {"logistic": (0, 1), "symmetric": (-0.5, 0.5), "tanh": (-1, 1)}
    for unit in traced(mlpsweep, f"--data {IRIS} {flags} --scale none --epochs 1 --split none"):
        h = np.stack(unit.net.forward(unit.final, unit.train.x)[1:-1])  # Layers, rows, neurons.
        if unit.config.activation == "relu":
            expected = (h == 0).all(axis=1).mean(axis=1).max()
        else:
            low, high = bounds[unit.config.activation]
            expected = (np.minimum(h - low, high - h) < 0.01 * (high - low)).mean(axis=(1, 2)).max()
        assert 0 < expected < 1
        assert unit.run.saturation == pytest.approx(expected)


def test_outputs_stuck_at_a_bound_are_counted_and_not_called_slow(mlpsweep):
    flags = "--data random:100x10 --hidden 320 --rate 5 --init-scale 0.1 --epochs 50"
    (unit,) = traced(mlpsweep, flags)
    y = unit.net.forward(unit.final, unit.train.x)[-1]
    expected = np.mean((np.minimum(y, 1 - y) < 0.01) & (abs(y - unit.train.t) > 0.05))
    assert unit.run.stuck_outputs == pytest.approx(expected)
    assert unit.run.saturation < 0.5 < expected
    mlpsweep(f"run {flags} -o stuck.h5")
    assert list(mlpsweep.table("stuck.h5", "summary")["cause"]) == ["saturated"]


def test_the_neuron_sample_ends_at_the_final_net_and_gives_the_oscillation(mlpsweep):
    (unit,) = traced(mlpsweep, "--data random:50x3 --hidden 20 --rate 9 --epochs 15")
    sample = {name.removeprefix("sample/"): array for name, array in unit.details.items()}
    values = unit.net.forward(unit.final, unit.train.x[:1])
    deltas = unit.net.backward(unit.final, values, values[-1] - unit.train.t[:1])
    assert_allclose(sample["hidden_output"][-1], values[1][0, :16], atol=1e-10)
    assert_allclose(sample["hidden_delta"][-1], deltas[0][0, :16], atol=1e-10)
    assert_allclose(sample["output_delta"][-1], deltas[1][0], atol=1e-10)
    assert_array_equal(sample["hidden_weight"][-1], unit.details["final/w1"][0, :16])
    assert_array_equal(sample["output_weight"][-1], unit.details["final/w1"][:, 0])
    moves = np.diff(sample["output"], axis=0)
    reversals = np.minimum(abs(moves[1:]), abs(moves[:-1])) * (moves[1:] * moves[:-1] < 0)
    assert reversals.mean() > 0
    assert unit.run.oscillation == pytest.approx(reversals.mean())


@pytest.mark.parametrize(("inputs", "flags"), [(4, ""), (60, ""), (60, "--project true")])
def test_test_rows_change_no_trained_weight(mlpsweep, inputs, flags):
    frame = table(40, inputs).assign(part=["train", "validation", "train", "test"] * 10)
    changed = frame.copy()
    changed.loc[frame.part == "test", frame.filter(like="x").columns] *= -50
    changed.loc[frame.part == "test", "y0"] = "c"
    flags += f" {EVERY_TRAINER} --split column:part --class-weights balanced --epochs 20"
    before, after = (
        traced(mlpsweep, f"{data_flags(mlpsweep, f)} {flags}") for f in (frame, changed)
    )
    for one, other in zip(before, after, strict=True):
        assert_array_equal(one.final, other.final)
        assert one.run.test_loss != other.run.test_loss


def test_reduction_changes_no_held_out_prediction(mlpsweep):
    flags = data_flags(mlpsweep, table(30, 200, targets=2))
    flags += " --trainer sgd,gdx,lm --batch 1,8 --momentum 0,0.5 --rate 0.002 --activation tanh"
    flags += " --hidden 40 --init nguyen-widrow --epochs 3 --patience 0"
    on, off = (traced(mlpsweep, f"{flags} --reduce {choice}") for choice in ("true", "false"))
    for one, other in zip(on, off, strict=True):
        outputs = [unit.net.forward(unit.final, unit.test.x)[-1] for unit in (one, other)]
        assert_allclose(*outputs, rtol=0, atol=1e-9)
        for score in ("validation_loss", "test_loss", "test_error"):
            assert one.run[score] == pytest.approx(other.run[score], rel=1e-9)


def test_tracing_changes_no_result(mlpsweep):
    flags = f"--data {IRIS} {EVERY_TRAINER} --layers 0..2 --batch 1,32 --seeds 1 --epochs 300"
    outcomes = {}
    for trace in ("none", "curves", "full"):
        mlpsweep(f"run {flags} --patience 0 --trace {trace} -o {trace}.h5")
        runs, points = mlpsweep.outcomes(f"{trace}.h5")
        points["id"] = np.repeat(runs.id.to_numpy(), runs.trace_length)
        outcomes[trace] = (
            runs.filter(regex="^(?!trace)"),
            points.drop(columns="row").set_index(["id", "epoch"]),
        )
        pd.testing.assert_frame_equal(outcomes[trace][0], outcomes["none"][0], check_exact=True)
    few, every = outcomes["curves"][1], outcomes["full"][1]
    pd.testing.assert_frame_equal(few, every.loc[few.index], check_exact=True)


def test_a_rate_that_overflows_is_recorded_as_diverged(mlpsweep):
    flags = "--trainer sgd --rate 1e6 --batch 1,32 --layers 0 --output linear --tolerance 0.1"
    for unit in traced(mlpsweep, f"--data {IRIS} {flags} --split none"):
        assert unit.run.stop == "diverged"


def test_every_sensible_combination_trains(mlpsweep):
    flags = f"--data {IRIS} --hidden 6 --layers 0..2 --activation logistic,symmetric,tanh,relu"
    flags += " --init glorot,he,shibata,nguyen-widrow --batch 1,32,full --precision float64,float32"
    flags += " --seeds 1 --epochs 3 --trace none -o all.h5"
    mlpsweep(f"run {flags} --trainer sgd,adam,gdx,lm --output logistic,tanh,linear")
    mlpsweep(f"run {flags} --trainer sgd,adam,gdx --output softmax")
    runs = mlpsweep.table("all.h5", "runs")
    # 9 nets x 4 rules x 2 precisions, for 8 ways to step x 4 outputs, less lm with softmax.
    assert len(runs) == 9 * 4 * 2 * 31
    assert not (runs.stop == "failed").any()
    assert np.isfinite(runs.filter(regex="_(loss|error)$")).all(axis=None)
