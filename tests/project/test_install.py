"""Each way of installing gives programs that work away from the checkout."""

import shutil
import subprocess
import sys

import pytest
from support.program import BUILD, ENVIRONMENT, ROOT


def run(folder, *command, **variables):
    environment = {k: v for k, v in ENVIRONMENT.items() if k != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def quick_start(folder, prefix):
    job = prefix / "share/mlpsweep/jobs/quickstart.ini"
    assert "The paper's rule" in run(
        folder, prefix / "bin/mlpsweep", "run", job, "--seeds", "1", "-o", "q.h5"
    )
    assert (prefix / "share/mlpsweep/slurm/sweep.sbatch").exists()


def test_an_installed_tree_runs_the_quick_start_and_the_report_after_it_is_moved(tmp_path):
    run(tmp_path, "cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    quick_start(tmp_path, prefix)
    assert str(ROOT / "analysis") not in (prefix / "bin/mlpsweep-report").read_text()
    run(tmp_path, prefix / "bin/mlpsweep-report", "q.h5", "-o", "report")
    assert (tmp_path / "report/index.html").exists()


@pytest.mark.skipif((ROOT / ".env").exists(), reason="a .deb needs a build on Debian's libraries")
def test_the_debian_package_holds_the_programs_and_names_their_libraries(tmp_path):
    run(BUILD, "cpack", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    depends = run(tmp_path, "dpkg-deb", "--field", package, "Depends")
    assert all(name in depends for name in ("libopenmpi", "libhdf5", "libopenblas", "python3-h5py"))
    run(tmp_path, "dpkg-deb", "--extract", package, "root")
    quick_start(tmp_path, tmp_path / "root/usr")


def test_the_python_package_installs_with_pip(mlpsweep, tmp_path):
    shutil.copytree(ROOT / "analysis", tmp_path / "source")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
    ]
    run(tmp_path, *pip, "--target", "site", "./source")
    shutil.rmtree(tmp_path / "source")
    mlpsweep("run --data random:20x2 --hidden 4 --seeds 2 -o small.h5")
    run(tmp_path, "site/bin/mlpsweep-report", "small.h5", "-o", "report", PYTHONPATH="site")
    assert (tmp_path / "report/index.html").exists()
