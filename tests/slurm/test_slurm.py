"""Submits the scripts in slurm/ to a real SLURM that the tests start and stop."""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support.program import BUILD, ENVIRONMENT, IRIS, ROOT
from support.running import STEADY, assert_same_outcomes, saved_units, wait_for

SWEEP = ROOT / "slurm" / "sweep.sbatch"
SHARDS = ROOT / "slurm" / "shards.sh"
PRIVATE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
JOB = f"--data {IRIS} --trainer sgd,lm --hidden 2,4 --epochs 20"


class Slurm:
    def __init__(self, holder, folder):
        self.enter = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        self.environment = {
            name: value for name, value in ENVIRONMENT.items() if not name.startswith("SLURM")
        } | {
            "SLURM_CONF": f"{folder}/slurm.conf",
            "MLPSWEEP": str(BUILD / "mlpsweep"),
            "OMPI_MCA_oob_tcp_if_include": "lo",
        }

    def __call__(self, line, folder=None, **variables):
        command = [*self.enter, *shlex.split(line)]
        environment = self.environment | variables
        return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()

    def submit(self, line, folder, launcher="srun --mpi=pmix"):
        return self(f"sbatch --parsable {line}", folder, MLPSWEEP_LAUNCHER=launcher)

    def state(self, job):
        return self(f"squeue --noheader --states all --jobs {job} --format %T")

    def finish(self, job):
        wait_for(lambda: self.state(job) in ("COMPLETED", "FAILED", "CANCELLED"), step=0.2)
        return self.state(job)

    def resume(self, job):
        """A requeued job would otherwise wait for two minutes."""
        wait_for(lambda: self.state(job) == "PENDING", step=0.2)
        # SLURM dates the old run's revocation in whole seconds, so restart in a later one. It also
        # sets the start time anew when that run's clean-up ends, so one update may not be enough.
        time.sleep(2)
        update = [*self.enter, "scontrol", "update", f"JobId={job}", "StartTime=now"]

        def has_started():
            subprocess.run(update, env=self.environment, capture_output=True)
            time.sleep(2)
            return self.state(job) != "PENDING"

        wait_for(has_started)


@pytest.fixture(scope="module")
def slurm():
    for program in ["slurmctld", "slurmd", "munged", "ip"]:
        if not shutil.which(program):
            pytest.skip(f"SLURM cannot run here: {program} is not installed")
    if os.geteuid() != 0 or subprocess.run([*PRIVATE, "true"]).returncode != 0:
        pytest.skip("SLURM cannot run here: it takes root, and namespaces of its own")
    script = Path(__file__).with_name("private_slurm.sh")
    # Not pytest's folder, whose path can be too long for a socket.
    with (
        tempfile.TemporaryDirectory(prefix="slurm-") as folder,
        subprocess.Popen([*PRIVATE, script, folder], stdin=subprocess.PIPE) as holder,
    ):
        wait_for(lambda: Path(folder, "started").exists() or holder.poll() is not None)
        cluster = Slurm(holder, folder)
        wait_for(lambda: cluster("sinfo --noheader --format %T") == "idle", step=0.2)
        yield cluster


def log(mlpsweep):
    return "".join(path.read_text() for path in mlpsweep.folder.glob("slurm-*.out"))


@pytest.mark.parametrize("launcher", ["srun --mpi=pmix", "mpirun --oversubscribe --bind-to none"])
def test_a_signalled_sweep_requeues_itself_and_goes_on_in_the_same_file(mlpsweep, slurm, launcher):
    # The job has no end in sight until its file is edited, while it waits in the queue.
    job_file = mlpsweep.folder / "job.ini"
    job_file.write_text("seeds = 200000\n")
    flags = STEADY.removeprefix("run ")
    job = slurm.submit(f"{SWEEP} job.ini {flags} -o out.h5", mlpsweep.folder, launcher)
    wait_for(lambda: saved_units(mlpsweep, "out.h5"), step=0.2)
    slurm(f"scancel --batch --signal USR1 {job}")
    wait_for(lambda: "Requeueing" in log(mlpsweep))
    job_file.write_text(f"seeds = {mlpsweep.table('out.h5', 'runs').seed.max() + 10}\n")
    slurm.resume(job)
    assert slurm.finish(job) == "COMPLETED", log(mlpsweep)

    assert "Stopped on a signal" in log(mlpsweep)
    launches = mlpsweep.table("out.h5", "launches")
    assert list(launches.slurm_job) == [job, job]
    assert list(launches.ranks) == [2, 2]
    for command in launches.command:
        assert 4 * 3600 - 300 < int(command.split("--time-limit ")[1].rstrip("s")) <= 4 * 3600 - 90
    mlpsweep(f"{STEADY} job.ini -o direct.h5")
    assert_same_outcomes(mlpsweep, "out.h5", "direct.h5")


def test_a_sweep_that_makes_no_progress_or_is_refused_is_not_requeued(mlpsweep, slurm):
    endless = "--data random:10x10 --tolerance 0 --epochs 2000000000 --hidden 1000"
    for job in [
        slurm.submit(f"--time 10 {SWEEP} {endless} -o long.h5", mlpsweep.folder),
        slurm.submit(f"{SWEEP} {JOB} --hiden 3 -o typo.h5", mlpsweep.folder),
    ]:
        assert slurm.finish(job) == "FAILED"
    assert "would never fit" in log(mlpsweep)
    assert "not requeued" in log(mlpsweep)
    assert log(mlpsweep).count("did you mean") == 1


@pytest.mark.parametrize("launcher", ["srun --mpi=pmix", "mpirun --oversubscribe --bind-to none"])
def test_an_array_of_shards_is_merged_into_the_file(mlpsweep, slurm, launcher):
    mlpsweep(f"run {JOB} --seeds 2 -o 'all of it.h5'")
    said = slurm(f"{SHARDS} 3 {JOB} -o 'all of it.h5'", mlpsweep.folder, MLPSWEEP_LAUNCHER=launcher)
    merge = said.split("and job ")[1].split()[0]
    assert slurm.finish(merge) == "COMPLETED", log(mlpsweep)
    shards = [mlpsweep.table(f"all of it.h5.shards/{shard}.h5", "runs") for shard in (1, 2, 3)]
    assert sum(map(len, shards)) == 12  # Eight were done already.
    mlpsweep(f"run {JOB} -o direct.h5")
    assert_same_outcomes(mlpsweep, "all of it.h5", "direct.h5")
