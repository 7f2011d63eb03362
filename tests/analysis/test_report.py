"""The report, on small sweeps that the program runs."""

import csv
import io
import json
import re
import shutil
import subprocess

import h5py
import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from mlpsweep import load_predictions, plots, read
from mlpsweep.tuned import Predictions
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, roc_auc_score
from support.program import BUILD, DATA, IRIS, ROOT

JOBS = ROOT / "jobs"
TINY = "--hidden 2,4 --epochs 30"
LABELS = ["<b>bold</b>", r"$\x^{$", "$x$"]


def new_axes():
    return Figure().subplots()


def drawn_text(ax):
    """Each text of a plot as it comes out, after matplotlib's search for mathematics."""
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    return re.findall(r">([^<>]+)</text>", svg.getvalue())


def test_the_page_opens_with_the_best_config_that_the_terminal_named(mlpsweep, report):
    shown = mlpsweep(f"run --data {IRIS} {TINY} --rate 0.001,0.03,0.1 -o a.h5").stdout
    hidden, rate = re.search(r"Best: hidden (\d+), rate ([\d.]+)", shown).groups()
    written = report("a.h5")
    assert f"The best of 6 configs is hidden = {hidden}, rate = {rate}." in written.text
    assert "on the grid's edge in hidden" in written.text
    assert "unfinished" not in written.text
    assert written.figures == {"map-1", "axes-1", "spread-1", "curves-1", "layers-1"}
    assert written.claims.empty


def test_the_first_papers_runs_are_known_by_their_configs(mlpsweep, report):
    grid = "--data random:1000x10 --hidden 80..640x2 --rate 8..64x2 --rate-exponent 1"
    mlpsweep(f"run {grid} --seeds 3 --trace none -o wang.h5")
    mlpsweep(f"run {JOBS / 'shibata-traces.ini'} --seeds 1 -o b.h5")
    written = report("wang.h5", "b.h5")
    assert {f"shibata-{place}" for place in range(1, 6)} <= written.figures
    assert "Wang" not in written.text
    assert "is hidden = 80, effective-rate = 0.4." in written.text  # Not its setting, 32.
    claims = written.claims.set_index("claim")
    # An independent prototype found the first minimum at 32 / hidden too.
    assert claims.loc["best-rate", "verdict"] == "holds"
    assert set(claims.loc["trade-off", "verdict"]) == {"undecided"}  # From one seed.


def test_the_second_papers_runs_are_known_by_their_configs(mlpsweep, report, tmp_path):
    mlpsweep(f"run {JOBS / 'wang.ini'} --trainer lm --seeds 5 --trace none -o shibata.h5")
    mlpsweep(f"run {JOBS / 'wang.ini'} --trainer gdx --activation relu --seeds 1 -o other.h5")
    written = report("shibata.h5", "other.h5")
    assert {"wang-2-7", "wang-slopes"} <= written.figures
    assert "wang-8-13" not in written.figures

    # The same slopes, from least squares with a level for each validation error.
    runs = mlpsweep.table("shibata.h5", "runs")
    runs["hidden"] = mlpsweep.table("shibata.h5", "configs")["hidden"].to_numpy()[runs["config"]]
    slopes = []
    for _, shuffle in runs.groupby("split"):
        design = np.column_stack([shuffle["hidden"], pd.get_dummies(shuffle["validation_error"])])
        slopes.append(np.linalg.lstsq(design, shuffle["test_error"], rcond=None)[0][0])
    assert list(written.claims["estimate"]) == [pytest.approx(1000 * np.mean(slopes), rel=1e-4)]


def test_the_map_marks_each_cause_and_the_boundary_where_the_summary_has_them(mlpsweep, tmp_path):
    grid = "--hidden 2,4 --rate 1e-6,0.1,1e6 --trainer sgd --output linear --activation tanh"
    mlpsweep(f"run --data {IRIS} {grid} --epochs 50 --patience 0 --seeds 1 -o a.h5")
    assert list(mlpsweep.table("a.h5", "summary")["cause"]) == ["too slow", "", "diverged"] * 2
    ax = plots.outcome_map(read(tmp_path / "a.h5").configs, new_axes())
    marks = {each.get_label(): each for each in ax.collections}
    assert marks["too slow"].get_offsets().tolist() == [[0, 0], [1, 0]]
    assert marks["diverged"].get_offsets().tolist() == [[0, 2], [1, 2]]
    assert {y for edge in marks["stability boundary"].get_segments() for _, y in edge} == {1.5}


def test_a_sweep_in_which_nothing_trained_says_so(mlpsweep, report):
    mlpsweep(f"run --data {IRIS} {TINY} --trainer sgd --output linear --rate 1e30,1e40 -o a.h5")
    assert "No config trained." in report("a.h5").text


def test_an_unfinished_sweep_is_reported_and_says_so(mlpsweep, report):
    endless = "--hidden 2 --patience 0 --seeds 100000 --trace none --threads 1 --time-limit 1s"
    mlpsweep(f"run --data {IRIS} {endless} -o a.h5", status=75)
    held = len(mlpsweep.table("a.h5", "runs"))
    assert f"a.h5 is unfinished: it holds {held:,} of the 100,000" in report("a.h5").text


def test_a_resumed_sweep_is_not_taken_for_unfinished(mlpsweep, report):
    for seeds in (1, 2):
        mlpsweep(f"run --data {IRIS} --hidden 2 --seeds {seeds} --trace none -o a.h5")
    assert "unfinished" not in report("a.h5").text


def test_a_file_name_is_no_formula_in_the_claims(mlpsweep, report, tmp_path):
    (tmp_path / "=1+1;@x.csv").symlink_to(DATA / "wine.csv")
    job = f"{JOBS / 'wang.ini'} --trainer lm --hidden 2..4 --seeds 1 --trace none"
    mlpsweep(f"run {job} --data '=1+1;@x.csv' -o a.h5")
    with (report("a.h5").folder / "claims.csv").open(newline="") as file:
        assert [row["case"] for row in csv.DictReader(file)] == ["'=1+1;'@x.csv, lm, 3 shuffles"]


def test_a_tuned_classifier_in_a_browser_with_labels_as_typed(mlpsweep, report, tmp_path):
    table = pd.read_csv(IRIS)
    table[table.columns[-1]] = np.repeat(LABELS, 50)
    table.to_csv(tmp_path / "<i>$a$.csv", index=False)
    answer = json.loads(mlpsweep(f"tune '<i>$a$.csv' {TINY} --json -o a.h5").stdout)
    written = report("a.h5")
    page = written.in_browser()

    assert f"Use {answer['hidden']} hidden neurons at rate {answer['rate']:g}" in page.text
    assert f"expect an error of {100 * answer['error']:.3g}%" in page.text
    assert "The best of" not in page.text  # One answer, not two.
    assert all(text in page.text for text in [*LABELS, "<i>$a$.csv", answer["flags"]])
    assert not {"b", "i", "script"} & {tag for tag, _ in page.elements}
    assert written.figures == {"baselines-1", "importance-1", "confusion-1", "roc-1", "search-1"}
    assert [source[:14] for source in page.values("src")] == ["data:image/png"] * 5
    links = [link for link in page.values("href") if not link.startswith(("#", "data:"))]
    assert len(links) == 10 and all((written.folder / link).exists() for link in links)

    predictions = load_predictions(tmp_path / "a.h5")
    ax = plots.confusion(predictions, new_axes())
    assert {"&lt;b&gt;bold&lt;/b&gt;", *LABELS[1:]} <= set(drawn_text(ax))
    true = table.iloc[predictions.table_row, -1]
    predicted = np.take(predictions.names, predictions.outputs.argmax(axis=1))
    counts = confusion_matrix(true, predicted, labels=predictions.names)
    drawn = {text.get_position(): int(text.get_text()) for text in ax.texts}
    assert drawn == {(x, y): counts[y, x] for y, x in np.argwhere(counts)}

    curves = plots.roc(predictions, new_axes()).lines
    for name, outputs, curve in zip(predictions.names, predictions.outputs.T, curves, strict=False):
        assert curve.get_label().startswith(f"AUC {roc_auc_score(true == name, outputs):.3f}")


def test_calibration_is_scikit_learns():
    random = np.random.default_rng(0)
    given = random.random(1000)
    true = random.random(1000) < given**2
    outputs, targets = (np.column_stack([1 - each, each]) for each in (given, 1.0 * true))
    ax = plots.calibration(Predictions(["a", "b"], np.arange(1000), outputs, targets), new_axes())
    shares, means = calibration_curve(true, given, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(ax.lines[0].get_xydata(), np.column_stack([means, shares]))


def test_a_tuned_regression_shows_each_target_and_the_columns_that_matter(mlpsweep, report):
    done = mlpsweep(f"tune {IRIS} --target 1,2 --effort quick --json -o a.h5")
    answer, written = json.loads(done.stdout), report("a.h5")
    assert {"residuals-1", "importance-1"} <= written.figures
    for target in answer["targets"]:
        assert f"{target['name']}{target['error']:.3g}{target['r_squared']:.6g}" in written.text
    assert "{column}{value:.3g}".format(**answer["importance"][0]) in written.text


def test_a_sweep_over_the_task_has_a_best_config_for_each_task(mlpsweep, report, tmp_path):
    grid = "--hidden 3,8-4 --train-rows 20,80 --label-noise 0,0.3 --epochs 20 --seeds 3"
    mlpsweep(f"run --data {IRIS} {grid} --trace full -o a.h5")
    mlpsweep("run --data random:20x2 --patterns 5,10,20 --hidden 8,16 --seeds 1 -o b.h5")
    written = report("a.h5", "b.h5")
    assert "The best config for each label-noise and train-rows" in written.text
    assert "The best config for each patterns" in written.text
    assert {"axes-1", "axes-2", "layers-1"} <= written.figures

    runs = read(tmp_path / "a.h5").runs
    deep = runs[runs["widths"] == "8-4"].iloc[0]
    with h5py.File(tmp_path / "a.h5") as file:
        stored = file[f"details/{deep['id']}/layers/delta_rms"][()]
    lines = plots.layers(deep, "deltas", new_axes()).lines
    assert [line.get_label() for line in lines] == ["hidden 1", "hidden 2", "output"]
    np.testing.assert_array_equal([line.get_ydata() for line in lines], stored.T)


def test_an_old_file_beside_a_new_one_has_the_new_settings_as_they_were(mlpsweep, report, tmp_path):
    shutil.copy(ROOT / "tests/store/released/format-1.h5", tmp_path / "old.h5")
    mlpsweep(f"tune {IRIS} --effort quick -o new.h5")
    runs = read(tmp_path / "old.h5", tmp_path / "new.h5").runs
    old = runs[runs["file"] == str(tmp_path / "old.h5")]
    assert (set(old["schedule"]), set(old["dropout"])) == ({"constant"}, {0})
    assert {"confusion-1", "confusion-2"} <= report("old.h5", "new.h5").figures


def test_a_tune_whose_units_are_all_in_another_file_is_reported(mlpsweep, report):
    mlpsweep(f"tune {IRIS} {TINY} -o a.h5")
    mlpsweep(f"tune {IRIS} {TINY} --skip a.h5 -o b.h5")
    assert "confusion-1" in report("b.h5").figures


def test_the_command_refuses_a_table_with_status_2_and_writes_nothing(tmp_path):
    command = [BUILD / "mlpsweep-report", DATA / "wine.csv", "-o", tmp_path / "out"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "wine.csv: not a results file" in done.stderr
    assert not (tmp_path / "out").exists()
