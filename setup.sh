#!/usr/bin/env bash
# Installs what is missing, and says so first. Usage: setup.sh [run|test|lint]
# Each level includes the ones before it.
set -euo pipefail

level=${1:-run}
packages=(g++ cmake ninja-build pkg-config libopenmpi-dev openmpi-bin libopenblas-dev libhdf5-dev
  libboost-dev libboost-program-options-dev libhwy-dev libfmt-dev zlib1g-dev libxxhash-dev
  nlohmann-json3-dev python3-h5py python3-pandas python3-matplotlib python3-scipy
  python3-jinja2 libutf8proc-dev)
if [[ $level != run ]]; then
  packages+=(doctest-dev hdf5-tools python3-pytest python3-sklearn python3-xarray python3-h5netcdf
    chromium slurm-wlm munge iproute2 libfann-dev)
fi
if [[ $level == lint ]]; then
  packages+=(clang-format clang-tidy shellcheck mypy)
fi

missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing with apt: ${missing[*]}" >&2
as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
