"""Submits the scripts in slurm/ to a real SLURM of three nodes that the tests start and stop.

The cases that take long run only if MLPSWEEP_ALL_TESTS is set.
"""

import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from support.program import BUILD, ENVIRONMENT, IRIS, ROOT
from support.running import assert_same_outcomes, saved_units, wait_for

SWEEP = ROOT / "slurm" / "sweep.sbatch"
SHARDS = ROOT / "slurm" / "shards.sh"
PRIVATE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
JOB = f"--data {IRIS} --trainer sgd,lm --hidden 2,4 --epochs 20"
STEADY = f"--data {IRIS} --hidden 8 --epochs 300 --patience 0"

SRUN = "srun --mpi=pmix"
MPIRUN = "mpirun --bind-to none"  # The nodes claim cores that this machine may not have.
slow = pytest.mark.skipif(
    "MLPSWEEP_ALL_TESTS" not in os.environ, reason="takes long; set MLPSWEEP_ALL_TESTS to run it"
)


class Slurm:
    def __init__(self, holder, folder):
        self.holder = holder
        self.enter = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]
        self.environment = {
            name: value for name, value in ENVIRONMENT.items() if not name.startswith("SLURM")
        } | {
            "SLURM_CONF": f"{folder}/slurm.conf",
            "MLPSWEEP": str(BUILD / "mlpsweep"),
            "OMPI_MCA_btl": "self,vader,tcp",
            "OMPI_MCA_mpi_yield_when_idle": "1",
            "TMPDIR": "/dev/shm",  # Unlike /tmp, it is a node's own, and empty after a restart.
        }

    def __call__(self, line, folder=None, **variables):
        command = [*self.enter, *shlex.split(line)]
        environment = self.environment | variables
        return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()

    def submit(self, line, folder, launcher=SRUN):
        return self(f"sbatch --parsable {line}", folder, MLPSWEEP_LAUNCHER=launcher)

    def state(self, job):
        return self(f"squeue --noheader --states all --jobs {job} --format %T")

    def rest(self, job):
        """The job's state, unless it is running."""
        state = self.state(job)
        return state in ("PENDING", "COMPLETED", "FAILED", "CANCELLED") and state

    def finish(self, job):
        wait_for(lambda: self.state(job) in ("COMPLETED", "FAILED", "CANCELLED"), step=0.2)
        return self.state(job)

    def power(self, order):
        print(order, file=self.holder.stdin, flush=True)

    def wait_until_idle(self):
        wait_for(lambda: self("sinfo --noheader --format %T") == "idle", step=0.2)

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
def cluster():
    for program in ["slurmctld", "slurmd", "munged", "ip"]:
        if not shutil.which(program):
            pytest.skip(f"SLURM cannot run here: {program} is not installed")
    wiring = "ip link add bridge type bridge && ip link add cable type veth"
    if os.geteuid() != 0 or subprocess.run([*PRIVATE, "--uts", "sh", "-c", wiring]).returncode != 0:
        pytest.skip("SLURM cannot run here: it takes root, and namespaces joined by a bridge")
    script = Path(__file__).with_name("private_slurm.sh")
    # Not pytest's folder, whose path can be too long for a socket.
    with (
        tempfile.TemporaryDirectory(prefix="slurm-") as folder,
        subprocess.Popen([*PRIVATE, script, folder], stdin=subprocess.PIPE, text=True) as holder,
    ):
        wait_for(lambda: Path(folder, "started").exists() or holder.poll() is not None)
        yield Slurm(holder, folder)


@pytest.fixture
def slurm(cluster):
    cluster.wait_until_idle()
    yield cluster
    cluster("scancel --me")


def log(mlpsweep):
    return "".join(path.read_text() for path in mlpsweep.folder.glob("slurm-*.out"))


def begin_endless(mlpsweep, slurm, flags, launcher):
    """The job has no end in sight until its file is edited, while it waits in the queue."""
    (mlpsweep.folder / "job.ini").write_text("seeds = 200000\n")
    job = slurm.submit(f"{flags} {SWEEP} job.ini {STEADY} -o out.h5", mlpsweep.folder, launcher)
    wait_for(lambda: saved_units(mlpsweep, "out.h5"), step=0.2)
    return job


def finish_endless(mlpsweep, slurm, job):
    wait_for(lambda: slurm.state(job) in ("PENDING", "FAILED"), step=0.2)
    assert slurm.state(job) == "PENDING", log(mlpsweep)
    mlpsweep("merge out.h5 -o so-far.h5")
    seeds = mlpsweep.table("so-far.h5", "runs").seed.max() + 10
    (mlpsweep.folder / "job.ini").write_text(f"seeds = {seeds}\n")
    # A node that has just come back sometimes loses mpirun's daemon once more. The cause is not
    # known; it may be that the test cuts SLURM's two minutes of waiting short.
    for attempt in range(1, 4):
        slurm.resume(job)
        state = wait_for(lambda: slurm.rest(job), step=0.2)
        if state == "COMPLETED" or log(mlpsweep).count("lost communication") < attempt:
            break
        if state == "FAILED":
            slurm(f"scontrol requeue {job}")
    assert slurm.state(job) == "COMPLETED", log(mlpsweep)
    mlpsweep(f"run job.ini {STEADY} -o direct.h5")
    assert_same_outcomes(mlpsweep, "out.h5", "direct.h5")
    jobs = list(mlpsweep.table("out.h5", "launches").slurm_job)
    assert 2 <= len(jobs) <= attempt + 1 and set(jobs) == {job}


@pytest.mark.parametrize("launcher", [SRUN, MPIRUN])
@pytest.mark.parametrize(
    ("flags", "ranks", "workers"),
    [
        ("--nodes 3 --ntasks-per-node 2", 6, 6),
        ("--ntasks 3 --cpus-per-task 2", 3, 6),
        ("--nodes 2 --exclusive", 4, 4),
        pytest.param("--ntasks 5", 5, 5, marks=slow),
        pytest.param("--cpus-per-task 2", 1, 2, marks=slow),
        pytest.param("--nodes 3 --ntasks-per-node 1 --exclusive", 6, 6, marks=slow),
    ],
)
def test_every_core_of_several_nodes_works_and_gives_one_process_s_bits(
    mlpsweep, slurm, launcher, flags, ranks, workers
):
    job = slurm.submit(f"{flags} {SWEEP} {JOB} -o out.h5", mlpsweep.folder, launcher)
    assert slurm.finish(job) == "COMPLETED", log(mlpsweep)
    assert mlpsweep.table("out.h5", "launches").workers.item() == workers
    assert set(mlpsweep.table("out.h5", "runs")["rank"]) == set(range(ranks))
    mlpsweep(f"run {JOB} --threads 1 -o alone.h5")
    assert_same_outcomes(mlpsweep, "out.h5", "alone.h5")


@pytest.mark.parametrize("launcher", [SRUN, pytest.param(MPIRUN, marks=slow)])
def test_a_signalled_sweep_requeues_itself_and_goes_on_in_the_same_file(mlpsweep, slurm, launcher):
    job = begin_endless(mlpsweep, slurm, "--nodes 2", launcher)
    slurm(f"scancel --batch --signal USR1 {job}")
    finish_endless(mlpsweep, slurm, job)
    assert "Stopped on a signal" in log(mlpsweep)
    for command in mlpsweep.table("out.h5", "launches").command:
        assert 4 * 3600 - 300 < int(command.split("--time-limit ")[1].rstrip("s")) <= 4 * 3600 - 90


@pytest.mark.parametrize(
    ("launcher", "node"),
    [
        (MPIRUN, 3),
        pytest.param(SRUN, 3, marks=slow),
        pytest.param(SRUN, 1, marks=slow),  # It has the script and rank 0.
    ],
)
def test_a_job_that_loses_a_node_is_requeued_and_finishes_the_file(mlpsweep, slurm, launcher, node):
    job = begin_endless(mlpsweep, slurm, "--nodes 3", launcher)
    slurm.power(f"kill {node}")
    # mpirun notices by itself. Otherwise the controller does, which by default takes five minutes.
    if launcher == SRUN:
        slurm(f"scontrol update NodeName=node{node} State=DOWN Reason=power")
    time.sleep(1)
    slurm.power(f"start {node}")
    finish_endless(mlpsweep, slurm, job)


@slow
@pytest.mark.parametrize("launcher", [SRUN, MPIRUN])
def test_a_job_that_is_preempted_with_a_grace_time_is_requeued(mlpsweep, slurm, launcher):
    job = begin_endless(mlpsweep, slurm, "--nodes 3", launcher)
    slurm.submit("--partition urgent --nodes 3 --exclusive --wrap true", mlpsweep.folder)
    finish_endless(mlpsweep, slurm, job)


def test_a_sweep_that_makes_no_progress_or_is_refused_or_cancelled_is_not_requeued(mlpsweep, slurm):
    endless = "--data random:10x10 --tolerance 0 --epochs 2000000000 --hidden 1000"
    failing = [
        slurm.submit(f"--ntasks 2 --time 10 {SWEEP} {endless} -o long.h5", mlpsweep.folder),
        slurm.submit(f"--ntasks 2 {SWEEP} {JOB} --hiden 3 -o typo.h5", mlpsweep.folder),
    ]
    cancelled = begin_endless(mlpsweep, slurm, "--ntasks 2", SRUN)
    slurm(f"scancel {cancelled}")
    assert [slurm.finish(job) for job in [*failing, cancelled]] == ["FAILED", "FAILED", "CANCELLED"]
    assert "would never fit" in log(mlpsweep)
    assert "not requeued" in log(mlpsweep)
    assert "Requeueing" not in log(mlpsweep)
    assert log(mlpsweep).count("did you mean") == 1


@pytest.mark.parametrize("launcher", [SRUN, pytest.param(MPIRUN, marks=slow)])
def test_an_array_of_shards_is_merged_into_the_file(mlpsweep, slurm, launcher):
    (mlpsweep.folder / "t.csv").write_text(IRIS.read_text().replace("species", "%abundance%%", 1))
    job = JOB.replace(str(IRIS), "t.csv --target %abundance%%")
    mlpsweep(f"run {job} --seeds 2 -o '100%a ll.h5'")
    said = slurm(f"{SHARDS} 3 {job} -o '100%a ll.h5'", mlpsweep.folder, MLPSWEEP_LAUNCHER=launcher)
    merge = said.split("and job ")[1].split()[0]
    assert slurm.finish(merge) == "COMPLETED", log(mlpsweep)
    shards = [mlpsweep.table(f"100%a ll.h5.shards/{shard}.h5", "runs") for shard in (1, 2, 3)]
    assert sum(map(len, shards)) == 12  # Eight were done already.
    mlpsweep(f"run {job} -o direct.h5")
    assert_same_outcomes(mlpsweep, "100%a ll.h5", "direct.h5")
