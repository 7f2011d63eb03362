#!/usr/bin/env bash
# Sets up, builds and runs every test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

./setup.sh test
cmake -S . -B build -G Ninja -DMLPSWEEP_TESTS=ON >/dev/null
cmake --build build
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
/usr/bin/python3 -m pytest "$@"
