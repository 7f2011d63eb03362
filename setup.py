"""Builds the package in analysis/ together with its compiled part, which CMake makes.

`pip install ./analysis` gives the same package without that part, and needs no compiler.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
DESCRIPTION = tomllib.loads((ROOT / "analysis/pyproject.toml").read_text())
PROJECT = DESCRIPTION["project"]


class BuildWithCMake(build_ext):
    def build_extension(self, extension: Extension) -> None:
        # A CMake build that already exists saves compiling everything again.
        build = Path(os.environ.get("MLPSWEEP_BUILD", self.build_temp)).resolve()
        if "MLPSWEEP_BUILD" not in os.environ:
            choices = "-DMLPSWEEP_PROGRAM=OFF", f"-DPython_EXECUTABLE={sys.executable}"
            subprocess.run(["cmake", "-S", ROOT, "-B", build, *choices], check=True)
        cores = str(len(os.sched_getaffinity(0)))
        subprocess.run(["cmake", "--build", build, "--target", "python", "-j", cores], check=True)
        # Installing gives the module the paths of libraries that are not the system's own.
        staged = Path(self.build_temp, "staged").resolve()
        install = "--install", build, "--component", "python", "--prefix", staged, "--strip"
        subprocess.run(["cmake", *install], check=True)
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(next(staged.rglob(target.name)), target)


setup(
    name=PROJECT["name"],
    version=PROJECT["version"],
    description=PROJECT["description"],
    python_requires=PROJECT["requires-python"],
    install_requires=PROJECT["dependencies"],
    extras_require=PROJECT["optional-dependencies"],
    entry_points={"console_scripts": [" = ".join(each) for each in PROJECT["scripts"].items()]},
    package_dir={"": "analysis"},
    packages=find_packages("analysis", include=["mlpsweep*"]),
    package_data=DESCRIPTION["tool"]["setuptools"]["package-data"],
    ext_modules=[Extension("mlpsweep._core", sources=[])],
    cmdclass={"build_ext": BuildWithCMake},
    options={"build": {"build_base": "build/wheel"}},
)
