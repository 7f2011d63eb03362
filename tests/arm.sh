#!/usr/bin/env bash
# Builds the kernels' tests for 64-bit Arm and runs them under QEMU, on a Debian machine that has
# g++-aarch64-linux-gnu and qemu-user. Arm's libraries are unpacked in the build folder, and nothing
# is installed.
#
#   tests/arm.sh [doctest arguments]
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."
build=$(realpath -m "${MLPSWEEP_BUILD:-build}/arm")

for program in aarch64-linux-gnu-g++ qemu-aarch64; do
  command -v $program >/dev/null && continue
  echo "$program is missing: apt-get install g++-aarch64-linux-gnu qemu-user" >&2
  exit 2
done

if [[ ! -d $build/root ]]; then
  mkdir -p "$build"/{lists/partial,packages}
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o "Dir::State::lists=$build/lists" -o "Dir::Cache=$build" -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" update
  (cd "$build/packages" && "${apt[@]}" download doctest-dev libfmt{9,-dev} libhwy{1,-dev} \
    libxxhash{0,-dev} libopenblas{0-pthread,-pthread-dev} libgfortran5)
  for package in "$build"/packages/*.deb; do dpkg --extract "$package" "$build/unpacked"; done
  mv "$build/unpacked" "$build/root"
fi

headers=$build/root/usr/include
libraries=$build/root/usr/lib/aarch64-linux-gnu
compile=(aarch64-linux-gnu-g++ -std=c++20 -ffp-contract=off -fno-math-errno -Wno-psabi -Iinclude -Isrc/kernels
  -Itests -isystem "$headers" -isystem "$headers/aarch64-linux-gnu/openblas-pthread")
"${compile[@]}" -O2 -c src/kernels/kernels.cpp -o "$build/kernels.o"
for source in src/base/*.cpp src/kernels/*.cpp tests/kernels/*.cpp; do
  [[ $source == src/kernels/kernels.cpp ]] || echo "#include \"$PWD/$source\""
done >"$build/rest.cpp"
"${compile[@]}" -DDOCTEST_CONFIG_SUPER_FAST_ASSERTS "$build/rest.cpp" tests/support/main.cpp \
  "$build/kernels.o" -o "$build/test_kernels" -L"$libraries"{,/openblas-pthread} \
  -Wl,-rpath-link,"$libraries" -lfmt -lhwy -lxxhash -lopenblas -pthread

qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu \
  -E "LD_LIBRARY_PATH=$libraries:$libraries/openblas-pthread" "$build/test_kernels" "$@"
