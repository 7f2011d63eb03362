#!/usr/bin/env bash
# Runs the C++ tests, some sweeps, the Python package and damaged models under ASan and UBSan, and
# then the sweeps under TSan.
set -euo pipefail
cd "$(dirname "$0")/.."

./setup.sh test
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: build NAME SANITIZERS TARGET
build() {
  cmake -S . -B "build/$1" -G Ninja -DMLPSWEEP_TESTS=ON -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_CXX_FLAGS="-O1 -g1 -fsanitize=$2 -fno-sanitize-recover=all" >/dev/null
  cmake --build "build/$1" --target "$3" --parallel "$(nproc)"
}

# Threads that share problems, stop in mid-unit, resume, merge and tune.
sweeps() {
  local program=build/$1/mlpsweep out=$scratch/$1
  local job=(jobs/wang.ini --trainer 'lm,gdx,sgd,adam' --hidden '2,5' --threads 4 -o "$out.h5")
  $program run "${job[@]}" --seeds 5000 --time-limit 3s >/dev/null || (($? == 75))
  $program run "${job[@]}" --seeds 1 --epochs 20 --trace full >/dev/null
  $program tune jobs/data/wine.csv --threads 4 -o "$out-tuned.h5" >/dev/null
  $program merge "$out.h5" "$out-tuned.h5" -o "$out-all.h5"
  $program predict "$out-all.h5" jobs/data/wine.csv >/dev/null
}

# Python itself is not instrumented, so the runtime must be loaded first, and leaks cannot be told.
python_package() {
  cp -r analysis/mlpsweep "$scratch"
  cp --remove-destination build/asan/_core*.so "$scratch/mlpsweep"
  LD_PRELOAD="$(c++ -print-file-name=libasan.so) libstdc++.so.6" ASAN_OPTIONS=detect_leaks=0 \
    /usr/bin/python3 -m pytest -q -o "pythonpath=tests $scratch" tests/python/test_training.py
}

export MLPSWEEP_BUILD=build/asan
build asan address,undefined all
ctest --test-dir build/asan --output-on-failure --parallel "$(nproc)"
sweeps asan
python_package
PYTHONPATH=tests:analysis /usr/bin/python3 tests/fuzz/stored_model.py

build tsan thread mlpsweep
sweeps tsan
echo "The sanitizers found nothing."
