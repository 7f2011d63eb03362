#!/usr/bin/env bash
# Sets up, builds, runs a job on every core and prints its summary.
#
#   jobs/run.sh [JOB.ini] [--key value]... [-o RESULTS.h5]
#
# With neither a job file nor --data it runs jobs/quickstart.ini. Without -o the results go to
# results/NAME.h5 in the working directory, named for the job file or the data.
set -euo pipefail

root=$(dirname "$(dirname "$(realpath "$0")")")
build=${MLPSWEEP_BUILD:-$root/build}
arguments=("$@")

job='' data='' has_output=false
while (($#)); do
  case $1 in
    -h | --help) exec sed -n '2,/^set/s/^# \?//p' "$0" ;;
    -o* | --out | --out=*) has_output=true ;;
    --data) data=${2-} ;;
    --data=*) data=${1#*=} ;;
    -*) ;;
    *) job=$1 ;;
  esac
  # Every flag takes a value.
  [[ $# -gt 1 && ($1 == -o || ($1 == --* && $1 != *=*)) ]] && shift
  shift
done
if [[ -z $job$data ]]; then
  job=$root/jobs/quickstart.ini
  arguments=("$job" "${arguments[@]}")
fi

"$root/setup.sh" run
[[ ! -d $root/.env ]] || PATH=$root/.env/bin:$PATH
[[ -x $build/mlpsweep ]] || echo "Building in $build; this takes a few minutes, once." >&2
cores=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)
if ! log=$({
  [[ -x $build/mlpsweep ]] || CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" &&
    cmake --build "$build" --target mlpsweep --parallel "$cores"
} 2>&1); then
  echo "$log" >&2
  exit 1
fi

if ! $has_output; then
  name=$(basename -- "${job:-$data}")
  name=${name%.gz}
  name=${name%.*}
  output=results/${name//:/-}.h5
  mkdir -p results
  arguments=(-o "$output" "${arguments[@]}")
  echo "Results go to $output" >&2
fi

# All ranks are on this machine, so Open MPI need not look for a network. Nor need it report a
# status that mlpsweep has explained.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_pml=${OMPI_MCA_pml-ob1} OMPI_MCA_orte_execute_quiet=1
exec mpirun --oversubscribe --bind-to none -np "$cores" \
  "$build/mlpsweep" run "${arguments[@]}"
