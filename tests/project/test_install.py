"""Each way of installing gives programs that work away from the checkout."""

import shutil
import subprocess
import sys

import pytest
from support.program import BUILD, ENVIRONMENT, IRIS, ROOT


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
    train_and_export(folder, prefix / "bin", prefix / "lib/python3/dist-packages")


def train_and_export(folder, programs, site):
    code = f"import mlpsweep; mlpsweep.tune('{IRIS}', effort='quick').save('m.h5'); print(mlpsweep)"
    assert str(site) in run(folder, sys.executable, "-c", code, PYTHONPATH=site)
    run(folder, programs / "mlpsweep-export", "m.h5", "-o", "net.c", PYTHONPATH=site)
    assert "void net_predict(" in (folder / "net.c").read_text()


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


def pip(folder, action, *arguments, **variables):
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    run(folder, sys.executable, "-m", "pip", action, *offline, *arguments, **variables)


def test_a_wheel_trains_and_links_no_mpi(tmp_path):
    pip(tmp_path, "wheel", ROOT, MLPSWEEP_BUILD=BUILD)
    pip(tmp_path, "install", "--target", "site", *tmp_path.glob("*.whl"))
    train_and_export(tmp_path, tmp_path / "site/bin", tmp_path / "site")
    assert "libmpi" not in run(tmp_path, "ldd", *tmp_path.glob("site/mlpsweep/_core*.so"))


def test_the_package_can_be_built_where_there_is_no_mpi(tmp_path):
    choices = "-DMLPSWEEP_PROGRAM=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"
    run(tmp_path, "cmake", "-S", ROOT, "-B", ".", f"-DPython_EXECUTABLE={sys.executable}", *choices)
    assert "python" in run(tmp_path, "cmake", "--build", ".", "--target", "help")


def test_with_no_compiler_the_package_reports_and_exports_and_says_how_to_train(mlpsweep, tmp_path):
    shutil.copytree(ROOT / "analysis", tmp_path / "source", symlinks=True)
    pip(tmp_path, "install", "--target", "site", "./source", CC="false", CXX="false")
    shutil.rmtree(tmp_path / "source")
    mlpsweep(f"tune {IRIS} --effort quick -o m.h5")
    run(tmp_path, "site/bin/mlpsweep-report", "m.h5", "-o", "report", PYTHONPATH="site")
    assert (tmp_path / "report/index.html").exists()
    run(tmp_path, "site/bin/mlpsweep-export", "m.h5", "-o", "net.onnx", PYTHONPATH="site")
    code = "import mlpsweep; model = mlpsweep.load_model('m.h5'); print(model.biases[-1].shape)"
    assert run(tmp_path, sys.executable, "-c", code, PYTHONPATH="site") == "(3,)\n"
    with pytest.raises(AssertionError, match="need mlpsweep's compiled part"):
        run(tmp_path, sys.executable, "-c", f"{code}; model.predict([[1]])", PYTHONPATH="site")
