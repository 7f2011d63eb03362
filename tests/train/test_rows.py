"""Which rows a net is given, and what is traced of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.program import IRIS
from traced import data_flags, table, traced


def training_rows(unit):
    return set(unit.details["table_row"][unit.details["role"] == 0])


def test_fewer_training_rows_are_nested_and_balanced_and_leave_the_others_alone(mlpsweep):
    flags = f"--data {IRIS} --hidden 3 --epochs 1 --train-rows 6,30,all"
    few, more, every = sorted(traced(mlpsweep, flags), key=lambda unit: len(unit.train))
    assert training_rows(few) < training_rows(more) < training_rows(every)
    for unit, each in [(few, 2), (more, 10), (every, 30)]:
        assert list(unit.train.t.sum(0)) == [each] * 3
        assert_allclose(unit.train.x.mean(0), 0, atol=1e-12)
        assert_array_equal(unit.details["table_row"][-60:], every.details["table_row"][-60:])


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--train-rows 10,91", "train-rows = 91, but split = 60/20/20 leaves only 90 rows"),
        ("--hidden 8-0-4", "8-0-4"),
        ("--hidden 8-6 --copies 4", "6 is not a multiple of copies"),
    ],
)
def test_nonsense_is_refused_before_anything_runs(mlpsweep, flags, reason):
    assert reason in mlpsweep(f"run --data {IRIS} {flags} -o out.h5", status=2).stderr
    assert not (mlpsweep.folder / "out.h5").exists()


@pytest.mark.parametrize("targets", [0, 1], ids=["classes", "values"])
def test_label_noise_is_nested_and_paired_and_spares_held_out_rows(mlpsweep, targets):
    data = data_flags(mlpsweep, table(1000, 2, targets))
    units = traced(mlpsweep, f"{data} --hidden 2,3 --epochs 0 --label-noise 0,0.2,0.5")
    t = {(unit.config.label_noise, unit.config.hidden): unit.details["t"] for unit in units}
    is_training = units[0].details["role"] == 0
    changed = {share: (t[share, 2] != t[0, 2]).any(1) for share in (0.2, 0.5)}
    for share, rows in changed.items():
        assert_array_equal(t[share, 2], t[share, 3])
        assert not rows[~is_training].any()
        # A class that is drawn evenly from three is the row's own one time in three.
        redrawn, moves = share * is_training.sum(), 1 if targets else 2 / 3
        assert abs(rows.sum() - redrawn * moves) <= 3 + 3 * np.sqrt(redrawn * moves * (1 - moves))
    assert_array_equal(t[0.5, 2][changed[0.2]], t[0.2, 2][changed[0.2]])


def test_a_clamp_holds_the_outputs_and_never_the_targets(mlpsweep):
    frame = table(40, 1, targets=1).assign(x0=np.arange(40.0) + 0.5, y0=np.arange(40.0) + 0.25)
    frame["part"] = ["train"] * 30 + ["test"] * 10
    flags = "--split column:part --numeric x0 --trainer lm --layers 0 --clamp false,true"
    free, held = traced(mlpsweep, f"{data_flags(mlpsweep, frame)} {flags}")
    assert free.run.test_error < 1e-4
    assert held.run.test_error == pytest.approx(np.sqrt(np.mean(np.arange(1, 11) ** 2)))


def test_equal_widths_are_the_same_config_however_they_are_spelt(mlpsweep):
    spellings = ["--hidden 5-5", "--hidden 5 --layers 2", "--hidden 5-4", "--hidden 4-5"]
    ids = [traced(mlpsweep, f"--data {IRIS} --epochs 0 {s}")[0].config.id for s in spellings]
    assert ids[0] == ids[1]
    assert len(set(ids)) == 3


@pytest.mark.parametrize("inputs", [4, 200], ids=["full", "in the span of the rows"])
def test_traces_show_the_test_rows_and_each_layer_at_each_epoch(mlpsweep, inputs):
    data = data_flags(mlpsweep, table(60, inputs))
    flags = "--trainer sgd --hidden 7-4 --activation tanh --init-scale 4 --patience 0 --epochs 1..3"
    units = traced(mlpsweep, f"{data} {flags}")
    longest = units[-1]
    assert list(longest.details["layers/epoch"]) == [1, 2, 3]
    for epoch, unit in enumerate(units):
        net, w = unit.net, unit.final
        values = net.forward(w, unit.train.x)
        deltas = net.backward(w, values, values[-1] - unit.train.t)
        wrong = net.forward(w, unit.test.x)[-1].argmax(1) != unit.test.t.argmax(1)
        assert longest.curve.test_loss.iloc[epoch] == pytest.approx(net.loss(w, unit.test))
        assert longest.curve.test_error.iloc[epoch] == pytest.approx(wrong.mean())
        for name, expected in {
            "weight_rms": [rms(np.c_[m, b]) for m, b in net.layers(w)],
            "weight_change": [rms(np.c_[m, b]) for m, b in net.layers(w - unit.initial)],
            "delta_rms": [rms(d) for d in deltas],
            "delta_max": [abs(d).max() for d in deltas],
            "saturation": [*(np.mean(abs(h) > 0.98) for h in values[1:-1]), np.nan],
        }.items():
            assert_allclose(longest.details[f"layers/{name}"][epoch], expected, err_msg=name)


def rms(values):
    return np.sqrt(np.mean(values**2))


def test_the_baseline_error_is_that_of_the_commonest_training_class(mlpsweep):
    (unit,) = traced(mlpsweep, f"{data_flags(mlpsweep, table(90, 2))} --hidden 2 --epochs 0")
    commonest = unit.train.t.sum(0).argmax()
    assert unit.run.baseline_error == pytest.approx(1 - unit.validation.t[:, commonest].mean())


@pytest.mark.parametrize("extra", ["--gate 0.1", "--embedding periodic", "--dropout 0.3"])
def test_span_reduction_is_exact_or_off(mlpsweep, extra):
    flags = f"{data_flags(mlpsweep, table(30, 45))} --trainer sgd --hidden 5 --epochs 5 {extra}"
    reduced, full = (
        traced(mlpsweep, f"{flags} --schedule cosine --patience 0 --reduce {reduce}")[0]
        for reduce in ("true", "false")
    )
    assert_allclose(reduced.final, full.final, rtol=0, atol=1e-10)
    assert reduced.run.test_loss == pytest.approx(full.run.test_loss)


def test_rows_encoded_batch_by_batch_train_the_net_that_held_rows_do(mlpsweep):
    """The long table has the short one's rows, and then too many test rows to hold."""
    frame = table(7000, 9).assign(part=["train"] * 1000 + ["validation"] * 200 + ["test"] * 5800)
    frame.insert(3, "shop", [f"s{n % 1000}" for n in range(7000)])
    flags = "--categorical shop --group none --split column:part --class-weights balanced --seeds 1"
    nets = "--trainer sgd,adam,gdx --batch 1,200 --hidden 3 --epochs 2 --label-noise 0.1"
    for name, rows in [("short", frame[:1300]), ("long", frame)]:
        mlpsweep(f"run {data_flags(mlpsweep, rows)} {flags} {nets} -o {name}.h5")
    for group in ("runs", "traces"):
        short, long = (mlpsweep.table(f"{name}.h5", group) for name in ("short", "long"))
        same = short.filter(regex="^(train|validation|max)_|_change$").columns
        assert len(same) > 5
        assert_array_equal(short[same], long[same])
