"""Python gives what the command line gives, for the same table and settings."""

import io
import json
import pickle

import mlpsweep as package
import numpy as np
import pandas as pd
import pytest
from mlpsweep import InputError, curves, details, load, load_model, run, tune
from support.program import IRIS, PROVENANCE

WHERE_FROM = [*PROVENANCE, "file", "data", "path"]


def printed(done):
    return pd.read_csv(io.StringIO(done.stdout), float_precision="round_trip")


def test_a_run_has_the_command_lines_bits_and_writes_nothing(
    mlpsweep, table, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    frame = table.drop(columns=["mass", "price"])
    settings = {"hidden": [4, (6, 3)], "trainer": ["adam", "lm"], "epochs": 5, "seeds": 2}
    runs = run(frame, target="kind", trace="full", **settings)
    assert list(tmp_path.iterdir()) == []

    frame.to_csv("t.csv", index=False)
    grid = "--hidden 4,6-3 --trainer adam,lm --epochs 5 --seeds 2 --trace full"
    mlpsweep(f"run --data t.csv {grid} -o a.h5")
    stored = load("a.h5")
    for same in (runs, run("t.csv", trace="full", out="b.h5", **settings)):
        pd.testing.assert_frame_equal(
            same.drop(columns=WHERE_FROM), stored.drop(columns=WHERE_FROM), check_exact=True
        )
    pd.testing.assert_frame_equal(
        curves(runs.iloc[2:5]), curves(stored.iloc[2:5]), check_exact=True
    )
    for part, name in [("", "x"), ("final", "w1"), ("layers", "epoch")]:
        np.testing.assert_equal(*(details(each.iloc[-1], part)[name] for each in (runs, stored)))
    assert "Ran 0 units" in mlpsweep(f"run --data t.csv {grid} -o b.h5").stderr


def test_a_tuned_model_is_the_command_lines(mlpsweep, table, tmp_path):
    frame = table.drop(columns=["mass", "price"])
    frame.to_csv(tmp_path / "t.csv", index=False)
    answer = json.loads(mlpsweep("tune t.csv --effort quick --json -o a.h5").stdout)
    expected = printed(mlpsweep("predict a.h5 t.csv --threshold 0.8"))

    model = tune(frame, target="kind", effort="quick")
    path_apart = {"data": "", "search_id": 0}
    assert model.answer | path_apart == answer | path_apart
    assert repr(model.answer) in mlpsweep("summary a.h5").stdout
    model.save(tmp_path / "b.h5")
    assert printed(mlpsweep("predict b.h5 t.csv --threshold 0.8")).equals(expected)
    assert len(load(tmp_path / "b.h5")) == answer["units"]
    for same in (model, load_model(tmp_path / "a.h5"), pickle.loads(pickle.dumps(model))):
        for rows in (frame.iloc[:, ::-1], frame.astype({"colour": "category"}), tmp_path / "t.csv"):
            assert (same.predict_proba(rows) == expected[["p_large", "p_small"]].to_numpy()).all()
        assert list(same.predict(frame, threshold=0.8)) == list(expected["prediction"])
    assert model.score(frame) == json.loads(mlpsweep("score a.h5 t.csv --json").stdout)


def test_several_targets_and_their_intervals(mlpsweep, table, tmp_path):
    table.to_csv(tmp_path / "t.csv", index=False)
    model = tune(table, ["mass", "price"], ignore="kind", effort="quick", out=tmp_path / "a.h5")
    expected = printed(mlpsweep("predict a.h5 t.csv --interval 0.8"))
    found = model.predict(table), *model.predict_interval(table, 0.8)
    for values, word in zip(found, ("prediction", "low", "high"), strict=True):
        assert (values == expected[[f"{word}_mass", f"{word}_price"]].to_numpy()).all()


def test_arrays_in_any_layout_and_labels_in_their_own_type():
    iris = pd.read_csv(IRIS)
    x, y = iris.iloc[:, :4].to_numpy(), np.repeat([30, 4, 100], 50)
    model = tune(x, y, effort="quick")
    expected = model.predict_proba(np.ascontiguousarray(x))
    assert (model.predict(x) == y).mean() > 0.9 and model.predict(x).dtype == y.dtype
    assert (model.predict_proba(np.asfortranarray(x)) == expected).all()
    assert (model.predict_proba(np.repeat(x, 20, axis=0)[::-20]) == expected[::-1]).all()
    assert (model.predict_proba([list(x[7])]) == expected[7]).all()
    for labels in (y == 4, y.astype(str).astype(object)):
        assert set(tune(x, labels, effort="quick").predict(x)) == set(labels)


def test_new_labels_give_the_command_lines_warning(table):
    model = tune(table.drop(columns=["mass", "price"]), effort="quick")
    with pytest.warns(UserWarning, match="colour"):
        model.predict(table.assign(colour="mauve"))


def test_columns_may_have_any_names_and_unused_ones_any_values(table):
    names = ["mass, kg", " price #\n"]
    frame = table.drop(columns="kind").rename(
        columns=dict(zip(["mass", "price"], names, strict=True))
    )
    frame.loc[0, names] = np.nan
    with pytest.warns(UserWarning, match="Dropped 1 row with no target"):
        model = tune(frame, names, effort="quick")
    assert model.predict(frame.assign(note=[1, "a"] * 120)).shape == (240, 2)


FAULTS = {
    "rows|empty": lambda frame: frame.iloc[:0],
    "columns|empty": lambda frame: pd.DataFrame(),
    'two columns are called "size"': lambda frame: frame.rename(columns={"count": "size"}),
    "7 is not text": lambda frame: frame.rename(columns={"count": 7}),
    '"count" holds values of type int and str': lambda frame: frame.assign(count=[1, "a"] * 120),
    '"count" holds values of type complex': lambda frame: frame.assign(count=1j),
    "count.*inf": lambda frame: frame.assign(count=[1, 2, np.inf] * 80),
    '"kind"': lambda frame: frame.drop(columns="kind"),
    "kind|target": lambda frame: frame.assign(kind=np.nan),
    "has the shape": lambda frame: np.zeros(3),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_faulty_table_is_refused_with_the_cause(table, words):
    for train in (run, tune):
        with pytest.raises(InputError, match=words):
            train(FAULTS[words](table), target="kind")


def test_a_faulty_setting_is_refused_in_the_command_lines_words(mlpsweep):
    for key, value in {"hidden": "8-0-4", "trainer": "adma", "train_rows": 1000}.items():
        flag = key.replace("_", "-")
        said = mlpsweep(f"run --data {IRIS} --{flag} {value} -o a.h5", status=2).stderr
        with pytest.raises(ValueError) as raised:
            package.run(IRIS, **{key: value})
        assert str(raised.value) in said
    with pytest.raises(InputError, match='did you mean "hidden"'):
        run(IRIS, hiden=3)
