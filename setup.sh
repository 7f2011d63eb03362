#!/usr/bin/env bash
# Installs what is missing, and says so first. Usage: setup.sh [run|test|lint]
#
# Each level includes the ones before it. It uses apt where it can. Otherwise it makes the
# conda-forge environment of slurm/environment.yml in .env/, which needs no root.
set -euo pipefail
cd "$(dirname "$0")"

level=${1:-run}
packages=(g++ cmake ninja-build pkg-config libopenmpi-dev openmpi-bin libopenblas-dev libhdf5-dev
  libboost-dev libboost-program-options-dev libhwy-dev libfmt-dev zlib1g-dev libxxhash-dev
  libutf8proc-dev nlohmann-json3-dev python3-h5py python3-pandas python3-matplotlib python3-scipy
  python3-jinja2 python3-xxhash python3-dev pybind11-dev python3-onnx)
if [[ $level != run ]]; then
  packages+=(doctest-dev hdf5-tools python3-pytest python3-sklearn python3-xarray python3-h5netcdf
    python3-pip python3-setuptools python3-wheel chromium slurm-wlm munge iproute2 libfann-dev
    dpkg-dev file git time python3-mpi4py libopenblas0-openmp)
fi
if [[ $level == lint ]]; then
  packages+=(clang-format clang-tidy shellcheck mypy)
fi

# Usage: conda_create FOLDER PACKAGE..., or with --file and an environment file.
conda_create() {
  local tool
  if ! tool=$(command -v micromamba mamba conda | head -n 1) && [[ -z $tool ]]; then
    echo "This needs micromamba, mamba or conda on PATH; docs/install.md has other routes." >&2
    exit 1
  fi
  echo "Installing from conda-forge into $PWD/$1: ${*:2}" >&2
  local create=(create)
  [[ $2 != --file ]] || create=(env create)
  "$tool" "${create[@]}" --yes --quiet --prefix "$PWD/$1" "${@:2}" >&2
}

# A system whose compiler is recent enough has recent enough libraries too.
apt_is_recent() {
  local version
  version=$(LC_ALL=C apt-cache policy g++ | awk '/Candidate/ { print $2 }')
  dpkg --compare-versions "${version#*:}" ge 12
}

install_packages() {
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if command -v apt-get >/dev/null; then
    echo "Missing, and to be installed with apt if possible: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    if "${as_root[@]}" true 2>/dev/null; then
      "${as_root[@]}" apt-get update -qq >&2
      if apt_is_recent; then
        "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
        return
      fi
      echo "This system's packages are older than Debian 12's." >&2
    fi
  fi
  conda_create .env --file slurm/environment.yml
}

[[ -x .env/bin/mpirun ]] || install_packages
# Debian 12 has no onnxruntime. Where it cannot be had, the tests that need it say that they skip.
if [[ $level != run && ! -d .env && ! -x build/onnxruntime/bin/python ]]; then
  (conda_create build/onnxruntime --override-channels --channel conda-forge onnxruntime) || true
fi
# Nor has it ruff.
if [[ $level == lint && ! -x build/ruff/bin/ruff ]]; then
  conda_create build/ruff --override-channels --channel conda-forge ruff
fi
