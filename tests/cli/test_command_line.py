"""Flags, job files, refusals and what the commands print."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from support.program import IRIS, ROOT
from support.running import ENDLESS, assert_same_outcomes

REFUSALS = [
    ("typo.ini -o out.h5", 'typo.ini:2: unknown key "hiden"; did you mean "hidden"?'),
    (f"--data {IRIS} --hiden 3 -o out.h5", 'no flag --hiden; did you mean "hidden"?'),
    (f"--data {IRIS} --hidden 8..2 -o out.h5", 'bad range "8..2"'),
    ("absent.ini -o out.h5", "absent.ini: No such file"),
    ("--data absent.csv -o out.h5", "absent.csv"),
    (f"{IRIS} -o out.h5", "If this is a table, put --data before it"),
    (f"--data {IRIS} -o absent/out.h5", "cannot write"),
    (f"--data {IRIS} -o .", "not a plain file"),
    (f"--data {IRIS} -o typo.ini", "it will not be overwritten"),
    (f"--data {IRIS}", "-o FILE is missing"),
    (f"--data {IRIS} --output out.h5", "the results file goes after -o"),
    (f"--data {IRIS} --hidden 1000000 --layers 3 -o out.h5", "of memory"),
    (f"--data {IRIS} --seeds 2000000000 -o out.h5", "to fit in memory"),
    (f"--data {IRIS} --shard 9/8 -o out.h5", "not a share such as 3/8"),
    (f"--data {IRIS} --simd mmx -o out.h5", "mmx"),
]


# Each stage that can refuse is also tried under a launcher, which takes a second to give up.
@pytest.mark.parametrize(
    ("line", "words", "ranks"),
    [(*case, 0) for case in REFUSALS] + [(*REFUSALS[i], 3) for i in (0, 2, 4, 6, 11)],
    ids=lambda value: str(value).replace(str(IRIS), "iris.csv")[:32],
)
def test_bad_input_is_refused_once_before_any_training(mlpsweep, line, words, ranks):
    text = f"data = {IRIS}\nhiden = 3\n"
    (mlpsweep.folder / "typo.ini").write_text(text)
    done = mlpsweep(f"run {line}", ranks, status=2)
    assert sum(words in message for message in done.stderr.splitlines()) == 1
    assert not done.stdout
    assert os.listdir(mlpsweep.folder) == ["typo.ini"]
    assert (mlpsweep.folder / "typo.ini").read_text() == text


def test_all_faults_of_a_job_file_are_told_together(mlpsweep):
    (mlpsweep.folder / "job.ini").write_text("seeds = 1\nseeds = 2\nrate 3\noutput = out.h5\n")
    lines = mlpsweep("run job.ini -o out.h5", status=2).stderr.splitlines()
    assert [line.split()[0] for line in lines] == ["job.ini:2:", "job.ini:3:", "job.ini:4:", "3"]
    assert "goes after -o" in lines[2]


def test_output_is_explained_where_it_is_no_setting(mlpsweep):
    assert "goes after -o" in mlpsweep("merge a.h5 --output all.h5", status=2).stderr


def test_a_job_file_as_people_type_it_means_the_same_as_flags(mlpsweep):
    (mlpsweep.folder / "jobs").mkdir()
    shutil.copy(IRIS, mlpsweep.folder / "jobs" / "my flowers.csv")
    (mlpsweep.folder / "jobs" / "job.ini").write_bytes(
        b'\xef\xbb\xbf; Beside this file.\r\nData = "my flowers.csv"\r\n\r\n'
        b"\thidden=2 , 3  # Two widths.\r\ninit_scale =\xc2\xa00.5\rseeds = 9"
    )
    mlpsweep("run jobs/job.ini --seeds 2 -o typed.h5")
    mlpsweep(f"run --data {IRIS} --hidden 2,3 --init-scale 0.5 --seeds=2 --out flags.h5")
    assert_same_outcomes(mlpsweep, "typed.h5", "flags.h5")


@pytest.mark.parametrize("command", ["run", "plan", "summary", "merge", "replay"])
def test_help_has_an_example(mlpsweep, command):
    assert command in mlpsweep("--help").stdout
    assert mlpsweep(f"{command} --help").stdout.count(f"mlpsweep {command} ") >= 2


def test_plan_counts_the_units_and_bounds_the_file_but_writes_nothing(mlpsweep):
    job = f"--data {IRIS} --trainer sgd,lm --hidden 2..4 --rate 0.1,0.2 --split cv5 --seeds 10"
    text = mlpsweep(f"plan {job} -o out.h5").stdout
    assert "450 units of 9 configs" in text  # lm has no rate.
    assert "core-hours" in text
    assert "memory per rank" in text
    assert not os.listdir(mlpsweep.folder)
    assert re.search(r"Ran 450 units .* \d+% busy", mlpsweep(f"run {job} -o out.h5").stderr)
    most = float(re.search(r"at most ([\d.]+) MB", text)[1]) * 1e6
    assert most / 10 < (mlpsweep.folder / "out.h5").stat().st_size < most


@pytest.mark.parametrize("ranks", [0, 2])
def test_a_terminal_gets_one_progress_line_that_is_redrawn(mlpsweep, ranks):
    screen, terminal = pty.openpty()
    with mlpsweep.start(f"{ENDLESS} -o out.h5", ranks, stderr=terminal) as job:
        shown = b""
        while shown.count(b" left\033[K") < 2 and select.select([screen], [], [], 60)[0]:
            shown += os.read(screen, 4096)
        job.terminate()
    os.close(screen)
    os.close(terminal)
    assert re.search(rb"[\d,]+ of 400,000 units after .*; about .* left\033\[K\s+\033\[A\r", shown)


def run_script(mlpsweep, *arguments, status=0):
    done = subprocess.run(
        [ROOT / "jobs" / "run.sh", *arguments],
        cwd=mlpsweep.folder,
        env={name: value for name, value in os.environ.items() if not name.startswith("OMPI_")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    return done


def test_the_run_script_runs_the_quick_start_on_every_core(mlpsweep):
    done = run_script(mlpsweep, "--seeds", "1", "--hidden", "40,80")
    assert done.stdout.startswith("random:1000x10: 14 runs of 14 configs")
    assert "Best: " in done.stdout
    assert "The paper's rule: hidden 100" in done.stdout
    ranks = mlpsweep.table("results/quickstart.h5", "launches").ranks.item()
    assert ranks == len(os.sched_getaffinity(0))


def test_the_run_script_gives_a_table_none_of_the_quick_starts_settings(mlpsweep):
    shutil.copy(IRIS, mlpsweep.folder / "my flowers.csv")
    run_script(mlpsweep, "--epochs", "5", "--data", "my flowers.csv")
    mlpsweep(f"run --data {IRIS} --epochs 5 -o direct.h5")
    assert_same_outcomes(mlpsweep, "results/my flowers.h5", "direct.h5")


def test_the_run_script_takes_a_job_file_and_an_output_and_passes_on_refusals(mlpsweep):
    job = ROOT / "jobs" / "wang.ini"
    run_script(mlpsweep, "--seeds", "1", job, "-o", "mine.h5")
    assert os.listdir(mlpsweep.folder) == ["mine.h5"]
    assert len(mlpsweep.table("mine.h5", "runs")) == 3 * 14 * 2
    assert "goes after -o" in run_script(mlpsweep, job, "--output", "x.h5", status=2).stderr


def test_the_summary_tells_two_readings_of_one_file_apart(mlpsweep):
    job = f"run --data {IRIS} --hidden 2 --epochs 1 --seeds 1 -o out.h5"
    mlpsweep(job)
    mlpsweep(f"{job} --ignore 1")
    assert "iris.csv --ignore 1 --task classify: 1 run" in mlpsweep("summary out.h5").stdout
