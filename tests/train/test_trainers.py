"""Each trainer against NumPy, scikit-learn or LAPACK, from the same initial weights."""

import numpy as np
import pytest
import transcription
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPClassifier, MLPRegressor
from traced import data_flags, table, traced

CLASSES = table(100, 4)
TARGETS = table(250, 3, targets=2)  # More training rows than one block holds.
WIDE = table(30, 45)

# Training is chaotic, so two right programs agree only for a while: 3 epochs, or 200 steps.
HORIZONS = {
    "lm": "--epochs 3",
    "gdx": "--epochs 200",
    "adam": "--epochs 40 --batch 32",
    "sgd": "--epochs 40 --batch 32 --momentum 0.8 --rate 0.02",
}
NETS = {
    "activations": (CLASSES, "--activation logistic,symmetric,tanh,relu"),
    "outputs": (CLASSES, "--activation tanh --output logistic,tanh,linear"),
    "depths": (CLASSES, "--activation tanh --layers 0,2,3"),
    "decay": (CLASSES, "--activation tanh --decay 0.01 --layers 0..2"),
    "class weights": (CLASSES, "--activation tanh --class-weights balanced --layers 1,2"),
    "several targets": (TARGETS, "--activation tanh --layers 1,2"),
    "span of the rows": (WIDE, "--activation tanh --class-weights balanced --layers 1,2"),
    "fewer residuals than weights": (WIDE, "--activation tanh --reduce false --decay 0,0.01"),
    "projected": (WIDE, "--activation tanh --project true"),
}


def check_against_numpy(unit, tolerance=1e-8):
    def check(found, expected):
        assert_allclose(found, expected, rtol=tolerance, atol=tolerance, err_msg=str(unit.config))

    net, curve = unit.net, unit.curve
    epochs, best, w = transcription.train(
        net, unit.initial, unit.train, unit.validation, unit.config
    )
    assert (unit.run.epochs, unit.run.best_epoch) == (len(epochs), best)
    check(unit.final, w)
    check(curve.train_loss, [epoch.loss for epoch in epochs])
    check(curve.validation_loss, [net.loss(epoch.w, unit.validation) for epoch in epochs])
    check(curve.max_output_weight, [abs(net.layers(epoch.w)[-1][0]).max() for epoch in epochs])
    for column, field, layers in [
        ("max_hidden_delta", "deltas", slice(-1)),
        ("max_output_delta", "deltas", slice(-1, None)),
        ("hidden_net_change", "net_changes", slice(min(1, unit.config.layers))),
        ("deep_net_change", "net_changes", slice(1, -1)),
        ("output_net_change", "net_changes", slice(-1, None)),
    ]:
        check(curve[column], [max(getattr(e, field)[layers], default=np.nan) for e in epochs])
    check(unit.run.max_hidden_delta, curve.max_hidden_delta.max())
    check(unit.run.max_output_delta, curve.max_output_delta.max())
    for part in ("train", "validation", "test"):
        check(unit.run[f"{part}_loss"], net.loss(w, getattr(unit, part)))


def units_of(mlpsweep, frame, flags):
    return traced(mlpsweep, f"{data_flags(mlpsweep, frame)} --hidden 5 --shuffle false {flags}")


@pytest.mark.parametrize("net", NETS)
@pytest.mark.parametrize("trainer", HORIZONS)
def test_a_trainer_follows_numpy_step_for_step(mlpsweep, trainer, net):
    frame, flags = NETS[net]
    for unit in units_of(
        mlpsweep, frame, f"{flags} --trainer {trainer} {HORIZONS[trainer]} --patience 0"
    ):
        check_against_numpy(unit)


@pytest.mark.parametrize("frame", [CLASSES, WIDE], ids=["narrow", "wide"])
@pytest.mark.parametrize(
    "rates", ["--hidden-rate-factor 3 --rate-exponent 0.5", "--parametrization mup --base-width 2"]
)
def test_each_layer_learns_at_its_own_rate(mlpsweep, frame, rates):
    flags = "--trainer sgd,adam --batch 1,7,full --layers 2 --activation tanh --epochs 3"
    for unit in units_of(mlpsweep, frame, f"{flags} {rates} --class-weights balanced --patience 0"):
        check_against_numpy(unit)


def test_a_full_batch_of_several_blocks_is_one_step(mlpsweep):
    for unit in units_of(mlpsweep, TARGETS, "--trainer sgd,adam --batch 140,full --epochs 20"):
        check_against_numpy(unit)


def test_early_stopping_returns_the_best_weights(mlpsweep):
    for unit in units_of(
        mlpsweep, WIDE, "--trainer sgd,adam,gdx,lm --activation tanh --patience 2"
    ):
        assert unit.run.stop == "validation"
        check_against_numpy(unit)


def test_float32_follows_float64_to_its_own_precision(mlpsweep):
    flags = "--trainer sgd,adam,gdx,lm --activation tanh --batch 1,32 --epochs 2 --patience 0"
    for frame in (CLASSES, WIDE):
        for unit in units_of(mlpsweep, frame, f"{flags} --precision float32"):
            check_against_numpy(unit, tolerance=1e-2 if unit.config.trainer == "lm" else 1e-4)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("frame", "kind"), [(CLASSES, MLPClassifier), (TARGETS, MLPRegressor)])
def test_sgd_with_momentum_matches_scikit_learn(mlpsweep, frame, kind):
    flags = "--trainer sgd --rate 0.02 --momentum 0.9 --batch 32 --epochs 40 --patience 0"
    for unit in units_of(mlpsweep, frame, f"{flags} --activation logistic,tanh,relu --layers 2"):
        peer = kind(
            hidden_layer_sizes=(5, 5),
            activation=unit.config.activation,
            solver="sgd",
            alpha=0,
            batch_size=32,
            learning_rate_init=0.02,
            momentum=0.9,
            nesterovs_momentum=False,
            shuffle=False,
            max_iter=1,
            n_iter_no_change=99,
            warm_start=True,
        )
        y = unit.train.t.argmax(1) if kind is MLPClassifier else unit.train.t
        peer.fit(unit.train.x, y)  # Only to give it arrays of the right shapes.
        layers = unit.net.layers(unit.initial.copy())
        peer.coefs_, peer.intercepts_ = [m.T for m, _ in layers], [b for _, b in layers]
        peer.set_params(max_iter=40).fit(unit.train.x, y)
        expected = zip([m.T for m in peer.coefs_], peer.intercepts_, strict=True)
        assert_allclose(unit.final, transcription.flatten(expected), rtol=0, atol=1e-8)


def test_lm_without_a_hidden_layer_finds_least_squares(mlpsweep):
    (unit,) = units_of(mlpsweep, TARGETS, "--trainer lm --layers 0 --patience 0")
    solution, *_ = np.linalg.lstsq(
        np.c_[unit.train.x, np.ones(len(unit.train))], unit.train.t, None
    )
    assert unit.run.stop == "gradient"
    assert_allclose(
        unit.final, transcription.flatten([(solution[:-1].T, solution[-1])]), rtol=0, atol=1e-8
    )
