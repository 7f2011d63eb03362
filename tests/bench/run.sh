#!/usr/bin/env bash
# Runs a benchmark of this folder with the peers at hand. Usage: run.sh [NAME] [its arguments]
# NAME is a script here without its .py; by default `compare`. The Python peers come from
# conda-forge, through micromamba, unless PEERS names an environment that has them.
set -euo pipefail
cd "$(dirname "$0")/../.."

name=compare
if [[ -f tests/bench/${1:-}.py ]]; then
  name=$1
  shift
fi

./setup.sh test
cmake -S . -B build -G Ninja -DMLPSWEEP_TESTS=ON >/dev/null
cmake --build build --target mlpsweep c_peers >&2
peers=${PEERS:-$PWD/build/peers}
if [[ ! -d $peers ]]; then
  echo "Installing the peers from conda-forge into $peers" >&2
  micromamba create -y -q -p "$peers" -c conda-forge python=3.12 "jax>=0.10" optax pytorch-cpu \
    scikit-learn catboost lightgbm statsmodels pandas h5py "libblas=*=*openblas"
fi

# Each peer's OpenBLAS must be free to pick its best kernels.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1
PYTHONPATH=tests:analysis exec "$peers/bin/python" -m "bench.$name" "$@"
