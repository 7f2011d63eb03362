#!/usr/bin/env bash
# Fuzzes the table readers and the settings' values under ASan and UBSan. Usage: run.sh [SECONDS]
# It needs clang and its sanitizer runtime (on Debian: clang, libclang-rt-dev).
set -euo pipefail
cd "$(dirname "$0")/../.."

./setup.sh test
build=build/fuzz
flags='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
flags+=' -fno-sanitize=function' # Clang 14 cannot compile a coroutine with it.
CXX=clang++ cmake -S . -B $build -G Ninja -DMLPSWEEP_TESTS=ON -DCMAKE_BUILD_TYPE=Fuzz \
  -DCMAKE_CXX_FLAGS="$flags" >/dev/null

mkdir -p $build/corpus/{read_table,settings}
head -n 12 jobs/data/iris.csv >$build/corpus/read_table/iris.csv
for name in read_table settings; do
  cmake --build $build --target fuzz_$name
  $build/tests/fuzz_$name -max_total_time="${1:-180}" -max_len=2048 -artifact_prefix=$build/ \
    $build/corpus/$name
done
