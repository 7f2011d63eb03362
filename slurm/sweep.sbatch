#!/usr/bin/env bash
# Runs a sweep, stops before the time limit, and requeues itself until the sweep is done.
#
#   sbatch slurm/sweep.sbatch JOB.ini [--key value]... -o RESULTS.h5
#
# In a job array, %a in an argument stands for the task's index. If the first argument is `merge`,
# the rest go to `mlpsweep merge`. slurm/shards.sh uses both.
#
#SBATCH --job-name=mlpsweep
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@30

# ======== Your site: edit from here. `mlpsweep plan` estimates the time and the memory. ========
#SBATCH --ntasks=2
#SBATCH --time=4:00:00
##SBATCH --mem-per-cpu=1G
##SBATCH --partition=compute
##SBATCH --account=my-project
# module load openmpi openblas hdf5
mlpsweep=${MLPSWEEP:-$(command -v build/mlpsweep || echo mlpsweep)}
read -ra launcher <<<"${MLPSWEEP_LAUNCHER:-srun --mpi=pmix}" # Or mpirun.
# ======== To here. ========

set -euo pipefail

if ! command -v "$mlpsweep" >/dev/null; then
  echo "$mlpsweep: no such program; submit from the repository's root, or set MLPSWEEP" >&2
  exit 2
fi
[[ ${1-} != merge ]] || exec "$mlpsweep" "$@"

arguments=("$@")
job=$SLURM_JOB_ID
if [[ -v SLURM_ARRAY_TASK_ID ]]; then
  arguments=("${arguments[@]//%a/$SLURM_ARRAY_TASK_ID}")
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID # The last task's own id names the whole array.
fi

# Told the time left, mlpsweep starts no unit that would be cut off. The signal is a backstop.
left=$(squeue --noheader --jobs "$job" --format %L || true)
if [[ " $*" != *" --time-limit"* && $left =~ ^((([0-9]+)-)?([0-9]+):)?([0-9]+):([0-9]+)$ ]]; then
  days=${BASH_REMATCH[3]:-0} hours=${BASH_REMATCH[4]:-0}
  seconds=$(((10#$days * 24 + 10#$hours) * 3600 + 10#${BASH_REMATCH[5]} * 60 + 10#${BASH_REMATCH[6]}))
  arguments+=(--time-limit "$((seconds > 180 ? seconds - 90 : seconds / 2 + 1))s")
fi

messages=$(mktemp)
trap 'rm -f "$messages"' EXIT
exec 3> >(trap '' TERM && exec tee "$messages" >&2)
copier=$!
"${launcher[@]}" "$mlpsweep" run "${arguments[@]}" 2>&3 3>&- &
sweep=$!
exec 3>&-

# TERM comes from scancel or from preemption, and SLURM itself requeues a preempted job.
cancelled=false
trap 'kill -USR1 $sweep 2>/dev/null || true' USR1
trap 'cancelled=true' TERM
# A signal makes `wait` return early.
while kill -0 $sweep 2>/dev/null; do wait $sweep || true; done
status=0
wait $sweep || status=$?
wait $copier || true

if ((status == 75)) && ! $cancelled; then
  if grep -q 'made no progress' "$messages"; then
    echo "The job is not requeued; submit it with a longer --time." >&2
  else
    echo "Requeueing job $job to go on." >&2
    scontrol requeue "$job"
  fi
fi
exit $status
