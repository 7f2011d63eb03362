#!/usr/bin/env bash
# Sets up, builds and runs every test. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

./setup.sh test
python=/usr/bin/python3
if [[ -d .env ]]; then
  PATH=$PWD/.env/bin:$PATH
  python=python3
fi
cmake -S . -B build -G Ninja -DMLPSWEEP_TESTS=ON >/dev/null
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --output-on-failure --parallel "$(nproc)"
"$python" -m pytest "$@"
