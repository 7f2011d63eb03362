"""The package is a good guest in its interpreter. Each script runs in a fresh one."""

import os
import signal
import subprocess
import sys
import textwrap

from support.program import ENVIRONMENT, IRIS, ROOT

START = f"""
import mlpsweep, numpy as np
def short(**more):
    runs = mlpsweep.run({str(IRIS)!r}, hidden=30, trainer="lm", epochs=3, seeds=2, **more)
    return list(runs["test_loss"])
"""


def start(code, folder):
    return subprocess.Popen(
        [sys.executable, "-c", START + textwrap.dedent(code)],
        cwd=folder,
        env=ENVIRONMENT | {"PYTHONPATH": str(ROOT / "analysis")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process):
    try:
        output, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == 0, errors
    return output


def test_it_leaves_signals_threads_and_arithmetic_alone_and_loads_no_mpi(tmp_path):
    code = """
        import threadpoolctl, scipy.linalg
        def state():
            status = dict(line.split(":", 1) for line in open("/proc/self/status"))
            # The C library takes some higher signals for itself when a first thread starts.
            caught = [int(status[key], 16) % 2**31 for key in ("SigCgt", "SigIgn", "SigBlk")]
            pools = threadpoolctl.threadpool_info()
            threads = {each["num_threads"] for each in pools if each["user_api"] == "blas"}
            return caught, threads, np.float64(1e-300) * 1e-20 > 0
        threadpoolctl.threadpool_limits(2)
        before = state()
        short()
        assert state() == before, (before, state())
        assert "libmpi" not in open("/proc/self/maps").read()
    """
    finish(start(code, tmp_path))


def test_ctrl_c_stops_an_endless_unit_and_the_interpreter_goes_on(tmp_path):
    code = """
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        expected = short()
        try:
            mlpsweep.run("random:50x5", hidden=50, epochs=2 * 10**9, tolerance=0, trace="none")
        except KeyboardInterrupt:
            print("stopped", short() == expected)
    """
    process = start(code, tmp_path)
    # A Python thread prints this, so it also shows that training has let go of the GIL.
    assert process.stderr.readline().startswith("mlpsweep: 0 of 5 units")
    os.kill(process.pid, signal.SIGINT)
    assert finish(process) == "stopped True\n"


def test_it_works_beside_h5py_and_mpi4py_in_threads_and_after_a_fork(tmp_path):
    code = """
        import multiprocessing, h5py
        from concurrent.futures import ThreadPoolExecutor
        with h5py.File("own.h5", "w") as own:
            expected = short(out="a.h5")
            own["kept"] = expected
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply(short, kwds={"out": "b.h5"}) == expected
        with ThreadPoolExecutor(2) as pool:
            names = [f"{number}.h5" for number in range(12)]
            assert list(pool.map(lambda out: short(out=out), names)) == [expected] * 12
        from mpi4py import MPI
        assert MPI.COMM_WORLD.allreduce(short()) == list(h5py.File("own.h5")["kept"])
    """
    finish(start(code, tmp_path))
