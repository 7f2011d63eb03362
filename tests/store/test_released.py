"""A results file of each released format opens whole. h5py alone says what it holds."""

import io
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest
from mlpsweep import load, load_model
from support.program import IRIS, ROOT

RELEASED = ROOT / "tests/store/released"


@pytest.fixture
def old(tmp_path):
    return shutil.copy(RELEASED / "format-1.h5", tmp_path / "old.h5")


def contents(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(
            lambda name, item: found.update({name: item[()]} if hasattr(item, "shape") else {})
        )
    return found


@pytest.mark.parametrize(
    ("name", "groups"),
    [
        ("format-1.h5", {"details", "traces", "model", "outputs"}),
        ("format-1-model.h5", {"model", "predictions", "selection"}),
        ("format-1-tables.h5", {"datasets", "runs"}),
    ],
)
def test_rewriting_it_keeps_every_value(mlpsweep, name, groups):
    old = shutil.copy(RELEASED / name, mlpsweep.folder / "old.h5")
    mlpsweep("merge old.h5 -o new.h5")
    before, after = contents(old), contents(mlpsweep.folder / "new.h5")
    assert {name.split("/")[0] for name in before} >= groups
    for path, values in before.items():
        np.testing.assert_array_equal(after[path], values, path)


def test_its_units_keep_their_identities(mlpsweep, old):
    job = "--data random:3x2 --hidden 2 --epochs 3 --seeds 1"
    assert "Ran 0 units" in mlpsweep(f"run {job} -o old.h5").stderr
    job = f"--data {IRIS} --hidden 2 --rate 0.03 --decay 0 --epochs 5 --split cv2 --seeds 1"
    assert (
        "Ran 0 units" in mlpsweep(f"run {job} --patience 30 --precision float32 -o old.h5").stderr
    )


def test_its_net_predicts_and_python_loads_it(mlpsweep, old):
    stored = contents(old)
    x = (pd.read_csv(IRIS).iloc[:, :4] - stored["model/inputs/centre"]) / stored[
        "model/inputs/spread"
    ]
    hidden = np.maximum(x.to_numpy() @ stored["model/w0"].T + stored["model/b0"], 0)
    odds = np.exp(hidden @ stored["model/w1"].T + stored["model/b1"])
    printed = pd.read_csv(io.StringIO(mlpsweep(f"predict old.h5 {IRIS}").stdout))
    np.testing.assert_allclose(printed.iloc[:, 1:], odds / odds.sum(axis=1, keepdims=True))
    assert list(load(old)["id"]) == list(stored["runs/id"])
    np.testing.assert_array_equal(load_model(old).weights[1], stored["model/w1"])


def test_a_model_with_labels_and_gaps_predicts_what_it_did(mlpsweep):
    done = mlpsweep(f"predict {RELEASED}/format-1-model.h5 {RELEASED}/clinic-new.csv")
    printed = pd.read_csv(io.StringIO(done.stdout))
    pd.testing.assert_frame_equal(
        printed, pd.read_csv(RELEASED / "clinic-predicted.csv"), rtol=1e-12, atol=0
    )


@pytest.mark.parametrize(
    "table", ["clinic", "loads", "joined", "doubling", "wide", "drift", "repeats"]
)
def test_its_tables_are_read_as_they_were(mlpsweep, table):
    shutil.copy(RELEASED / "format-1-tables.h5", mlpsweep.folder / "old.h5")
    job = f"--data {RELEASED}/{table}.csv --hidden 2 --epochs 3 --seeds 1 --trace none"
    assert "Ran 0 units" in mlpsweep(f"run {job} -o old.h5").stderr
