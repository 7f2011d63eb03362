"""`tune`: its answer, and its independence of how it was run."""

import json
import re
import signal
import subprocess

import h5py
import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import balanced_accuracy_score, r2_score, roc_auc_score
from support.known_truth import (
    quadrants,
    tune,
    wave,
    write,
)
from support.program import BUILD, DATA, IRIS
from support.running import running, wait_for


def answer_of(mlpsweep, line, **options):
    return json.loads(mlpsweep(f"tune {line} --json", **options).stdout)


def out_of_fold(mlpsweep, name):
    with h5py.File(mlpsweep.folder / name) as file:
        return file["predictions/outputs"][()], file["predictions/targets"][()]


def test_with_one_config_the_scores_are_those_of_its_out_of_fold_predictions(mlpsweep):
    one = "--hidden 2 --rate 0.01 --decay 0 --epochs 5"
    answer = answer_of(mlpsweep, f"{DATA}/wine.csv {one} -o wine.h5")
    guess, truth = (array.argmax(axis=1) for array in out_of_fold(mlpsweep, "wine.h5"))
    assert len(truth) == 178
    assert answer["error"] == pytest.approx(np.mean(guess != truth))
    assert answer["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(truth, guess))
    assert answer["baseline_error"] == pytest.approx(1 - 71 / 178)
    wilson = binomtest(int(np.sum(guess != truth)), 178).proportion_ci(method="wilson")
    assert answer["error_low"] <= wilson.low + 1e-12
    assert answer["error_high"] >= wilson.high - 1e-12

    answer = answer_of(mlpsweep, f"{DATA}/breast_cancer.csv {one} -o cancer.h5")
    guess, truth = out_of_fold(mlpsweep, "cancer.h5")
    assert answer["auc"] == pytest.approx(roc_auc_score(truth[:, 1], guess[:, 1]))

    write(mlpsweep.folder / "wave.csv", *wave(np.random.default_rng(0), 200))
    answer = answer_of(mlpsweep, f"wave.csv --target y {one} -o wave.h5")
    guess, truth = out_of_fold(mlpsweep, "wave.h5")
    assert answer["error"] == pytest.approx(np.sqrt(np.mean((guess - truth) ** 2)))
    assert answer["r_squared"] == pytest.approx(r2_score(truth, guess))


def test_a_net_beats_the_linear_model_only_where_the_truth_is_not_linear(mlpsweep):
    random = np.random.default_rng(0)
    curved = tune(mlpsweep, *quadrants(random, 600))
    assert curved["learnt"] and curved["beats_linear"]
    assert curved["error"] < 0.25 < 0.4 < curved["linear_error"]
    x = random.normal(size=(300, 4))
    straight = tune(mlpsweep, x, x @ [1, 2, 3, 4] + random.normal(size=300))
    assert straight["learnt"] and not straight["beats_linear"]
    assert straight["linear_error"] == pytest.approx(1, abs=0.1)


def test_a_winner_on_the_edge_widens_the_grid_but_a_single_value_stays(mlpsweep):
    write(mlpsweep.folder / "t.csv", *quadrants(np.random.default_rng(0), 600))
    assert answer_of(mlpsweep, "t.csv --target y --hidden 1,2 -o a.h5")["hidden"] > 2
    assert answer_of(mlpsweep, f"{IRIS} --hidden 4 --rate 0.00003,0.0001 -o c.h5")["rate"] > 0.0001
    assert answer_of(mlpsweep, "t.csv --target y --hidden 2 -o b.h5")["hidden"] == 2


def test_the_flags_name_the_recommended_config(mlpsweep):
    answer = answer_of(mlpsweep, f"{IRIS} -o tuned.h5")
    mlpsweep(f"run --data {IRIS} {answer['flags']} --seeds 1 -o again.h5")
    assert list(mlpsweep.table("again.h5", "configs")["id"]) == [answer["config_id"]]


def test_the_answer_is_the_same_at_any_rank_count_and_after_interruptions(mlpsweep):
    line = f"{DATA}/digits.csv --hidden 8,16 --epochs 30"
    alone = answer_of(mlpsweep, f"{line} --threads 1 -o alone.h5")
    assert answer_of(mlpsweep, f"{line} -o ranks.h5", ranks=3) == alone

    with running(mlpsweep, f"tune {line} --threads 1 -o cut.h5") as job:
        wait_for((mlpsweep.folder / "cut.h5.lock").exists, step=0.001)
        job.send_signal(signal.SIGUSR1)
        assert job.wait() == 75
    assert "holds no net" in mlpsweep(f"predict cut.h5 {DATA}/digits.csv", status=2).stderr
    mlpsweep(f"tune {line} --rate 0.01 -o cut.h5")  # Some of the same units, and another answer.
    assert answer_of(mlpsweep, f"{line} -o cut.h5") == alone
    assert "Ran 0 units" in mlpsweep(f"tune {line} -o cut.h5").stderr

    names = ("alone.h5", "ranks.h5", "cut.h5")
    assert len({mlpsweep(f"predict {name} {DATA}/digits.csv").stdout for name in names}) == 1


def test_on_an_exact_line_the_linear_model_wins_and_no_erratic_net_ties(mlpsweep):
    for seed in range(3):
        x = np.random.default_rng(seed).normal(size=(200, 6)).round(3)
        answer = tune(mlpsweep, x, x @ np.arange(6) + 0.5)
        assert answer["is_linear"] and answer["error"] < 1e-4
        assert answer["smallest_error"] < 2 * answer["uncorrected_error"]


def test_one_wild_value_does_not_spoil_its_column(mlpsweep):
    x = np.random.default_rng(0).normal(size=(300, 2))
    labels = np.where(x[:, 0] > 0, "a", "b")
    x[::50, 0] = 1e6
    answer = tune(mlpsweep, x, labels)
    assert answer["error"] < 0.1
    assert tune(mlpsweep, x, labels, "--plain")["error"] < 0.1


def test_a_diverged_net_is_never_recommended_and_a_wild_row_is_named(mlpsweep):
    x, y = wave(np.random.default_rng(0), 200)
    x[41, 2] = 99999
    assert tune(mlpsweep, x, y)["outlier_row"] == -1
    y[41] = 100
    assert tune(mlpsweep, x, y)["outlier_row"] == 41
    line = "table.csv --target y --trainer sgd --hidden 8,16 --rate 5000"
    assert "diverged" in mlpsweep(f"tune {line} -o a.h5", status=2).stderr
    assert "Every config diverged" in mlpsweep(f"run --data {line} -o b.h5").stdout


def test_summary_and_report_show_the_answer_of_a_merged_file(mlpsweep):
    screen = mlpsweep(f"tune {IRIS} -o iris.h5").stdout
    assert mlpsweep("summary iris.h5").stdout.endswith(screen)
    mlpsweep(f"tune {DATA}/wine.csv -o wine.h5")
    assert "that of iris.h5" in mlpsweep("merge iris.h5 wine.h5 -o both.h5").stderr
    subprocess.run([BUILD / "mlpsweep-report", "both.h5"], cwd=mlpsweep.folder, check=True)
    page = (mlpsweep.folder / "report/index.html").read_text()
    assert "A model for iris.csv" in page and "wine.csv" in page


@pytest.mark.parametrize("flags", ["--trainer lm,gdx --hidden 2,3", "--split 60/20/20 --splits 2"])
def test_it_takes_the_keys_of_run(mlpsweep, flags):
    assert answer_of(mlpsweep, f"{IRIS} {flags} --seeds 2 -o tuned.h5")["error"] < 0.15


def test_awkward_tables_get_a_sensible_answer(mlpsweep):
    random = np.random.default_rng(0)
    x = random.normal(size=(100, 3))
    billions = tune(mlpsweep, x, 5e9 + 1e9 * x[:, 0] + 1e8 * random.normal(size=100))
    assert billions["error"] == pytest.approx(1e8, rel=0.5)

    labels = np.where(x[:, 0] > 0, "up", "down").astype(object)
    twelve = tune(mlpsweep, x[:12], labels[:12])
    assert twelve["error_high"] - twelve["error_low"] > 0.24
    labels[0] = "rare"
    lone = tune(mlpsweep, np.column_stack([x, np.full(100, np.nan)]), labels)
    assert lone["error"] < 0.15 and lone["balanced_accuracy"] < 0.67


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("one.csv --target y", "one (class|value)|same"),
        (f"{IRIS} --split none", "no test rows"),
        (f"{IRIS} --shard 1/2", "no shard"),
        (f"{IRIS} --metric auc", "two classes"),
        (f"{IRIS} --metric mae", "not for classes"),
        (f"{IRIS} --effort most", "quick"),
        (f"{IRIS} --seeds 100000000", "memory|limit"),
        ("random:10x2", "one table"),
    ],
)
def test_what_cannot_be_tuned_is_refused(mlpsweep, line, cause):
    write(mlpsweep.folder / "one.csv", np.random.default_rng(0).normal(size=(30, 2)), "only")
    assert re.search(cause, mlpsweep(f"tune {line} -o tuned.h5", status=2).stderr)
    assert not (mlpsweep.folder / "tuned.h5").exists()
