"""Each trainer against NumPy, scikit-learn or LAPACK, from the same initial weights."""

import numpy as np
import pandas as pd
import pytest
import transcription
from numpy.testing import assert_allclose
from sklearn.neural_network import MLPClassifier, MLPRegressor
from support.program import IRIS
from support.running import assert_same_outcomes
from traced import data_flags, table, traced

CLASSES = table(100, 4)
TARGETS = table(250, 3, targets=2)  # More training rows than one block holds.
WIDE = table(30, 45)

# Training is chaotic, so two right programs agree only for a while: a few epochs, or 200 steps.
HORIZONS = {
    "lm": "--epochs 3",
    "br": "--epochs 3",
    "gdx": "--epochs 200",
    "lbfgs": "--epochs 14",
    "scg": "--epochs 6",
    "rprop": "--epochs 40",
    "adam": "--epochs 40 --batch 32",
    "sgd": "--epochs 40 --batch 32 --momentum 0.8 --rate 0.02",
}
NETS = {
    "activations": (CLASSES, "--activation logistic,symmetric,tanh,relu"),
    "outputs": (CLASSES, "--activation tanh --output logistic,tanh,linear"),
    "depths": (CLASSES, "--activation tanh --layers 0,2,3"),
    "unequal widths": (CLASSES, "--activation tanh --hidden 9-3-5"),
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
    check(unit.run.effective_weights, epochs[best - 1].effective_weights)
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
    hidden = "" if "--hidden " in flags else "--hidden 5"
    return traced(mlpsweep, f"{data_flags(mlpsweep, frame)} {hidden} --shuffle false {flags}")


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
    flags = f"--trainer {','.join(HORIZONS)} --activation tanh --batch 1,32 --epochs 2 --patience 0"
    for frame in (CLASSES, WIDE):
        for unit in units_of(mlpsweep, frame, f"{flags} --precision float32"):
            uses_curvature = unit.config.trainer in ("lm", "br", "scg")
            check_against_numpy(unit, tolerance=1e-2 if uses_curvature else 1e-4)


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


def least_squares(rows, decay=0):
    """By LAPACK's SVD, with the decay as more rows."""
    inputs, root = rows.x.shape[1], np.sqrt(rows.weight)
    penalty = np.sqrt(len(rows) * decay) * np.eye(inputs, inputs + 1)
    x = np.r_[root * np.c_[rows.x, np.ones(len(rows))], penalty]
    t = np.r_[root * rows.t, np.zeros((inputs, rows.t.shape[1]))]
    solution = np.linalg.lstsq(x, t, None)[0]
    return transcription.flatten([(solution[:-1].T, solution[-1])])


def test_without_a_hidden_layer_each_full_batch_trainer_finds_least_squares(mlpsweep):
    flags = "--trainer lm,lbfgs,scg,rprop,ridge --layers 0 --decay 0,0.1 --patience 0"
    for unit in units_of(mlpsweep, TARGETS, flags):
        is_direct = unit.config.trainer == "ridge"
        assert unit.run.stop == ("epoch_limit" if is_direct else "gradient")
        # They stop at a gradient of 1e-7, and the Hessian here is near the identity.
        expected = least_squares(unit.train, unit.config.decay)
        assert_allclose(unit.final, expected, rtol=0, atol=1e-13 if is_direct else 2e-7)


def spectra(rows, inputs):
    """Smooth curves, whose columns are all but collinear."""
    random = np.random.default_rng(0)
    peaks = np.exp(-((np.linspace(0, 1, inputs) - np.linspace(0, 1, 12)[:, None]) ** 2) / 0.1)
    heights = random.normal(size=(rows, 12))
    x = heights @ peaks + random.normal(0, 1e-5, (rows, inputs))
    return pd.DataFrame(x).add_prefix("x").assign(y0=heights[:, 5] + random.normal(0, 0.01, rows))


@pytest.mark.parametrize(
    "frame",
    [spectra(500, 40), spectra(240, 300), CLASSES, WIDE],
    ids=["long spectra", "wide spectra", "classes", "wide classes"],
)
def test_ridge_matches_lapack_down_to_tiny_decays(mlpsweep, frame):
    units = units_of(
        mlpsweep, frame, "--trainer ridge --decay 1e-8,1e-4,10 --class-weights balanced"
    )
    assert [unit.run.epochs for unit in units] == [1, 1, 1]
    for unit in units:
        expected = least_squares(unit.train, unit.config.decay)
        assert_allclose(unit.final, expected, rtol=0, atol=1e-9 * abs(expected).max())


@pytest.mark.parametrize("frame", [TARGETS, WIDE], ids=["long", "wide"])
def test_ridge_without_decay_fits_labels_and_columns_that_repeat_each_other(mlpsweep, frame):
    frame = frame.assign(twice=2 * frame.x0, label=np.resize(list("pqr"), len(frame)))
    (unit,) = units_of(mlpsweep, frame, "--trainer ridge")
    found, expected = (
        unit.net.forward(w, unit.train.x)[-1] for w in (unit.final, least_squares(unit.train))
    )
    assert_allclose(found, expected, rtol=0, atol=1e-9)


def noisy_wave(rows, turns):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, rows)
    return pd.DataFrame({"x": x, "y": np.sin(turns * np.pi * x) + random.normal(0, 0.2, rows)})


@pytest.mark.parametrize("hidden", [4, 25], ids=["few weights", "more weights than rows"])
def test_br_ends_where_the_evidence_is_greatest(mlpsweep, hidden):
    flags = f"--trainer br --hidden {hidden} --activation tanh --split none --epochs 2000"
    (unit,) = units_of(mlpsweep, noisy_wave(60, turns=1), flags)
    w, gamma, rows = unit.final, unit.run.effective_weights, unit.train
    e = (rows.t - unit.net.forward(w, rows.x)[-1]).ravel()
    j = unit.net.jacobian(w, rows.x).reshape(-1, len(w))
    alpha, beta = gamma / (2 * w @ w), (len(e) - gamma) / (2 * e @ e)
    curvatures = beta * np.linalg.eigvalsh(j.T @ j)
    assert gamma == pytest.approx(np.sum(curvatures / (curvatures + alpha)), rel=1e-4)
    assert_allclose(beta * j.T @ e, alpha * w, rtol=0, atol=1e-3 * abs(alpha * w).max())


# Without a limit on how fast its penalty grows, br would take three turns for noise.
@pytest.mark.parametrize("turns", [1, 3])
def test_br_beats_lm_on_fresh_rows_when_the_net_is_far_too_wide(mlpsweep, turns):
    job = f"run {data_flags(mlpsweep, noisy_wave(600, turns))} --split 10/0/90 --splits 4 --seeds 1"
    mlpsweep(f"{job} --trainer br,lm --hidden 40 --activation tanh --epochs 200 -o out.h5")
    summary = mlpsweep.table("out.h5", "summary")
    br, lm = (row for _, row in summary.iterrows())
    assert list(mlpsweep.table("out.h5", "configs").trainer) == ["br", "lm"]
    assert br.test_error_mean < lm.test_error_mean
    assert br.test_error_mean < 1.3 * 0.2  # The noise alone gives 0.2.
    assert 3 * turns < br.effective_weights_mean < 30  # Of 121.


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--trainer br --hidden 3000 --layers 2", "the Hessian of a net with 9,027,003 weights"),
        ("--trainer br --output softmax", "minimises squared error"),
        ("--trainer ridge --output softmax", "needs output = linear"),
    ],
)
def test_a_net_that_a_trainer_cannot_train_is_refused(mlpsweep, flags, words):
    assert words in mlpsweep(f"run --data {IRIS} {flags} -o o.h5", status=2).stderr


def test_the_full_batch_trainers_give_the_same_bits_at_any_rank_count(mlpsweep):
    job = (
        f"run --data {IRIS} --trainer lbfgs,scg,rprop,br,ridge --hidden 3,40 --epochs 20 --seeds 2"
    )
    mlpsweep(f"{job} --threads 1 -o one.h5")
    mlpsweep(f"{job} -o three.h5", ranks=3)
    assert_same_outcomes(mlpsweep, "one.h5", "three.h5")
