"""`tune` finds what is there, on the kinds of table that need more than the usual net."""

import json

import h5py
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeCV
from support.known_truth import quadrants, tune, write


def error_on(mlpsweep, x, y):
    write(mlpsweep.folder / "new.csv", x, y)
    return json.loads(mlpsweep("score tuned.h5 new.csv --json").stdout)["error"]


def test_being_missing_is_information(mlpsweep):
    random = np.random.default_rng(0)
    x, is_ill = random.normal(size=(400, 2)), random.random(400) < 0.5
    x[~is_ill, 1] = np.nan
    answer = tune(mlpsweep, x, np.where(is_ill, "admitted", "home"), "--effort quick")
    assert answer["error"] < 0.01 and answer["linear_error"] < 0.01


def test_spectra_get_ridge_regression(mlpsweep):
    """A faint band under a baseline that varies a hundred times as much."""
    random, wavelengths = np.random.default_rng(0), np.linspace(0, 1, 150)
    amounts = random.normal(size=(260, 4))
    shapes = [wavelengths**0, wavelengths, wavelengths**2, np.exp(-200 * (wavelengths - 0.4) ** 2)]
    x = amounts * [1, 1, 1, 0.01] @ shapes + 1e-3 * random.normal(size=(260, 150))
    y = amounts[:, 3]
    assert tune(mlpsweep, x[:60], y[:60], "--effort quick")["is_linear"]
    peer = RidgeCV(np.logspace(-8, 2, 21)).fit(x[:60], y[:60])
    assert error_on(mlpsweep, x[60:], y[60:]) < 1.3 * np.std(peer.predict(x[60:]) - y[60:])


@pytest.mark.parametrize("bend", [lambda x: x, np.square], ids=["straight", "bent"])
def test_three_useful_columns_are_found_among_three_hundred(mlpsweep, bend):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, size=(1300, 300))
    y = x[:, 5] - 2 * x[:, 100] + 1.5 * bend(x[:, 250]) + random.normal(size=1300)
    answer = tune(mlpsweep, x[:300], y[:300], "--effort quick")
    assert error_on(mlpsweep, x[300:], y[300:]) < 1.2
    assert {entry["column"] for entry in answer["importance"][:3]} == {"x5", "x100", "x250"}


def test_a_noiseless_simulator_gets_a_second_order_trainer_and_a_figure_for_each_target(mlpsweep):
    a, b, c = np.random.default_rng(0).uniform(1, 2, size=(3, 250))
    table = pd.DataFrame(
        {"a": a, "b": b, "c": c, "flow": a * b / c, "load": 1e6 * np.sqrt(a + b**2)}
    )
    table.to_csv(mlpsweep.folder / "t.csv", index=False)
    answer = json.loads(mlpsweep("tune t.csv --target flow,load -o t.h5 --json").stdout)
    assert answer["trainer"] == "lm"
    assert [target["name"] for target in answer["targets"]] == ["flow", "load"]
    for target in answer["targets"]:
        assert target["error"] < 0.002 * table[target["name"]].std()


def test_a_columns_importance_is_twice_the_variance_that_it_explains(mlpsweep):
    random = np.random.default_rng(0)
    x = random.normal(size=(1500, 3))
    answer = tune(mlpsweep, x, x @ [1, 2, 0] + random.normal(size=1500), "--effort quick")
    assert [entry["column"] for entry in answer["importance"]] == ["x1", "x0", "x2"]
    values = [entry["value"] for entry in answer["importance"]]
    np.testing.assert_allclose(values, [2 * 4 / 6, 2 * 1 / 6, 0], rtol=0.15, atol=0.01)


def test_the_metric_decides_the_winner(mlpsweep):
    """A net that has barely begun ranks the rows well, though its outputs are all near a half."""
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 30))
    write(mlpsweep.folder / "t.csv", x, np.where(x[:, :3].sum(axis=1) > 0, "a", "b"))
    (mlpsweep.folder / "j.ini").write_text(
        "trainer = sgd\ndecay = 0\n[timid]\nlayers = 0\ninit-scale = 0\nrate = 0.0001\nepochs = 3\n"
        "[bold]\nhidden = 8\nrate = 0.03\nepochs = 3\n"
    )
    line = "tune t.csv j.ini --target y --plain --json -o t.h5 --metric"
    by_rank, by_loss = (json.loads(mlpsweep(f"{line} {m}").stdout) for m in ("auc", "log-loss"))
    assert (by_rank["hidden"], by_loss["hidden"]) == (0, 8)
    assert by_rank["auc"] > by_loss["auc"] and by_rank["log_loss"] > by_loss["log_loss"]


def test_plain_nets_have_no_embedding_and_no_curves(mlpsweep):
    answer = tune(mlpsweep, *quadrants(np.random.default_rng(0), 400), "--plain --effort quick")
    assert answer["error"] < 0.25 and answer["member_configs"] == 1
    with h5py.File(mlpsweep.folder / "tuned.h5") as file:
        assert len(file["model/knots/row"]) == 0
        assert not any("embedded" in net for net in file["model/nets"].values())


def test_in_time_the_model_is_the_nets_that_saw_the_most(mlpsweep):
    random = np.random.default_rng(0)
    x = random.normal(size=(600, 2))
    y = np.linspace(0, 4, 600) * x[:, 0] + 0.1 * random.normal(size=600)
    assert tune(mlpsweep, x, y, "--split time --effort quick --plain")["members"] <= 2


def test_a_rival_that_diverged_is_not_called_beaten(mlpsweep):
    x = np.random.default_rng(0).normal(size=(200, 3))
    answer = tune(mlpsweep, x, np.sin(x[:, 0]), "--effort quick")
    assert answer["rule_error"] is None and not answer["beats_rule"]
    assert "all three" not in mlpsweep("summary tuned.h5").stdout
