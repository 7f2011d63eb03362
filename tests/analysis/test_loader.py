"""Loading what the program wrote. Expected values are read with h5py alone."""

import subprocess
import sys

import h5py
import numpy as np
import pytest
from mlpsweep import ResultsError, curves, details, load, read
from support.program import IRIS, ROOT

SWEEP = f"run --data {IRIS} --rate 0.01,0.1 --epochs 20 --patience 0"


def test_each_run_is_joined_to_its_own_config(mlpsweep, tmp_path):
    mlpsweep(f"{SWEEP} --hidden 2,4 --trainer adam,lm --seeds 2 -o a.h5")
    runs = load(tmp_path / "a.h5")
    stored = mlpsweep.table("a.h5", "runs")
    configs = mlpsweep.table("a.h5", "configs").iloc[stored["config"]]
    assert len(runs) == (2 * 2 + 2) * 2
    for name in ("id", "stop", "epochs", "split", "test_error"):
        assert list(runs[name]) == list(stored[name])
    for name in ("hidden", "rate", "trainer"):
        np.testing.assert_array_equal(runs[name], configs[name])
    assert set(runs["epoch_cap"]) == {20}
    assert set(runs["split_scheme"]) == {"60/20/20"}
    assert set(runs["data"]) == {"iris.csv"}


def test_a_unit_in_two_files_counts_once_and_keeps_its_longer_trace(mlpsweep, tmp_path):
    mlpsweep(f"{SWEEP} --hidden 2,4 --seeds 2 --trace none -o a.h5")
    mlpsweep(f"{SWEEP} --hidden 4,8 --seeds 3 -o b.h5")
    sweep = read(tmp_path / "a.h5", tmp_path / "b.h5")
    assert len(sweep.configs) == 6
    assert sweep.runs.groupby("hidden").size().to_dict() == {2: 4, 4: 6, 8: 6}
    assert len(curves(sweep.runs[sweep.runs["hidden"] == 4])) == 6 * 20
    assert curves(sweep.runs[sweep.runs["hidden"] == 2]).empty


def test_a_curve_is_still_its_runs_after_the_file_has_grown(mlpsweep, tmp_path):
    mlpsweep(f"{SWEEP} --hidden 8 --seeds 2 -o a.h5")
    run = load(tmp_path / "a.h5").iloc[-1]
    expected = mlpsweep.table("a.h5", "traces")["validation_loss"][-20:]
    mlpsweep(f"{SWEEP} --hidden 2,8 --seeds 3 -o a.h5")
    assert list(curves(run)["validation_loss"]) == list(expected)


def test_details_hold_the_weights_or_say_how_to_get_them(mlpsweep, tmp_path):
    mlpsweep(f"{SWEEP} --hidden 5 --seeds 1 --trace full -o full.h5")
    mlpsweep(f"{SWEEP} --hidden 5 --seeds 1 -o plain.h5")
    run = load(tmp_path / "full.h5").iloc[0]
    arrays = details(run)
    assert arrays["x"].shape == (150, 4)
    assert np.abs(arrays["final"]["w1"]).max() == run["max_output_weight"]
    with pytest.raises(LookupError, match=f"mlpsweep replay .* --id {run['id']}"):
        details(load(tmp_path / "plain.h5").iloc[0])


def test_files_that_are_not_whole_results_are_named_with_the_cause(mlpsweep, tmp_path):
    mlpsweep(f"{SWEEP} --hidden 2 --seeds 1 -o newer.h5")
    (tmp_path / "cut.h5").write_bytes((tmp_path / "newer.h5").read_bytes()[:5000])
    with h5py.File(tmp_path / "newer.h5", "r+") as file:
        file.attrs["format_version"] = 99
    h5py.File(tmp_path / "other.h5", "w").close()
    causes = {
        "absent.h5": "No such file",
        "cut.h5": "cut short",
        "newer.h5": "format 99",
        "other.h5": "not one that mlpsweep wrote",
        IRIS: "not a results file",
    }
    for name, cause in causes.items():
        with pytest.raises(ResultsError, match=f"{name}: .*{cause}"):
            load(tmp_path / name)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [("import mlpsweep.cli", {"pandas"}), ("from mlpsweep import load", {"matplotlib", "jinja2"})],
)
def test_heavy_libraries_wait_until_they_are_needed(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    imported = subprocess.check_output(command, cwd=ROOT / "analysis", text=True).split()
    assert not unwanted & set(imported)


def test_a_file_is_refused_exactly_when_the_program_refuses_it(mlpsweep, tmp_path):
    mlpsweep(f"{SWEEP} --hidden 2..4 --seeds 40 -o a.h5")
    whole = (tmp_path / "a.h5").read_bytes()
    assert len(whole) > 1 << 18  # The checksum takes more than one block.
    with h5py.File(tmp_path / "a.h5") as file:
        score = file["runs/test_error"].id.get_offset()

    def flipped(place):
        return whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]

    ends = [len(whole) - 2, len(whole) - 22]  # In the checksum's digits, and in its mark.
    for damaged in [*map(flipped, [score, *ends]), whole[:-1], whole + b"more"]:
        (tmp_path / "b.h5").unlink(missing_ok=True)
        (tmp_path / "b.h5").write_bytes(damaged)
        mlpsweep("summary b.h5", status=2)
        with pytest.raises(ResultsError, match=r"b\.h5: damaged or cut short"):
            load(tmp_path / "b.h5")

    with h5py.File(tmp_path / "a.h5", "r+") as file:
        file.attrs["note"] = "An edit drops the checksum."
    mlpsweep("summary a.h5")
    assert len(load(tmp_path / "a.h5")) == 240
