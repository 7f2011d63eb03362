"""Runs the built program as a user would, and reads what it wrote."""

import os
import shlex
import subprocess
from pathlib import Path

import h5py
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("MLPSWEEP_BUILD", ROOT / "build")).resolve()
DATA = ROOT / "jobs" / "data"
IRIS = DATA / "iris.csv"

# Open MPI's own switches: containers run as root, and the tests' ranks share one machine.
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
}

# Columns of /runs that tell how a unit was run, and not what came of it.
PROVENANCE = ["seconds", "rank", "launch"]


class Program:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.environment = dict(ENVIRONMENT)

    def command(self, line, ranks=0):
        launcher = ["mpirun", "--oversubscribe", "-np", str(ranks)] if ranks else []
        return [*launcher, str(BUILD / "mlpsweep"), *shlex.split(line)]

    def __call__(self, line, ranks=0, status=0, **options):
        """Runs `mlpsweep LINE` to its end, and checks the exit status."""
        done = subprocess.run(
            self.command(line, ranks),
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    def start(self, line, ranks=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(
            self.command(line, ranks), cwd=self.folder, env=self.environment, text=True, **options
        )

    def table(self, name, group):
        """A group of a results file, read with h5py alone."""
        with h5py.File(self.folder / name) as file:
            return pd.DataFrame({key: column(item) for key, item in file[group].items()})

    def outcomes(self, name):
        """The columns of /runs and /traces that must not depend on how the units were run."""
        return self.table(name, "runs").drop(columns=PROVENANCE), self.table(name, "traces")


def column(dataset):
    if h5py.check_string_dtype(dataset.dtype):
        return dataset.asstr()[()]
    if members := h5py.check_enum_dtype(dataset.dtype):
        return pd.Series(dataset[()]).map({code: name for name, code in members.items()})
    return dataset[()]
