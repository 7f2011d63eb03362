#!/usr/bin/env bash
# Runs a sweep on every core of its allocation, stops before the time limit, and requeues itself
# until the sweep is done.
#
#   sbatch --ntasks 64 slurm/sweep.sbatch JOB.ini [--key value]... -o RESULTS.h5
#
# In a job array, %a in an argument stands for the task's index, and %% for a percent sign. If the
# first argument is `merge`, the rest go to `mlpsweep merge`. slurm/shards.sh uses both.
#
#SBATCH --job-name=mlpsweep
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@30

# ======== Your site: edit from here. `mlpsweep plan` estimates the time and the memory. ========
# An --ntasks line here would overrule --ntasks-per-node on sbatch's command line.
##SBATCH --ntasks=64
#SBATCH --time=4:00:00
##SBATCH --mem-per-cpu=1G
##SBATCH --partition=compute
##SBATCH --account=my-project
# module load openmpi openblas hdf5
mlpsweep=${MLPSWEEP:-$(command -v build/mlpsweep || echo mlpsweep)}
read -ra launcher <<<"${MLPSWEEP_LAUNCHER:-srun --mpi=pmix}" # Or mpirun.
# ======== To here. ========

set -euo pipefail

# Tells srun and mpirun to start as many ranks as fill the allocation, however it was asked for.
# mlpsweep gives each rank a worker for each of its cores.
fill_allocation() {
  local each=${SLURM_CPUS_PER_TASK:-1} groups group cores=() ranks=() count total=0
  IFS=, read -ra groups <<<"$SLURM_JOB_CPUS_PER_NODE" # As in 32(x2),16.
  for group in "${groups[@]}"; do
    [[ $group =~ ^([0-9]+)(\(x([0-9]+)\))?$ ]] || return 0
    for ((count = ${BASH_REMATCH[3]:-1}; count > 0; --count)); do cores+=("${BASH_REMATCH[1]}"); done
  done
  for count in "${cores[@]}"; do ((count % each == 0)) || each=1; done
  for count in "${cores[@]}"; do
    ranks+=($((count / each)))
    total=$((total + count / each))
  done
  SLURM_TASKS_PER_NODE=$(IFS=, && echo "${ranks[*]}")
  export SLURM_NTASKS=$total SLURM_NPROCS=$total SLURM_CPUS_PER_TASK=$each SLURM_TASKS_PER_NODE
  unset SLURM_NTASKS_PER_NODE
}

# Told the time left, mlpsweep starts no unit that would be cut off. The signal is a backstop.
add_time_limit() {
  local left days hours seconds
  left=$(squeue --noheader --jobs "$job" --format %L || true)
  [[ $left =~ ^((([0-9]+)-)?([0-9]+):)?([0-9]+):([0-9]+)$ ]] || return 0
  days=${BASH_REMATCH[3]:-0} hours=${BASH_REMATCH[4]:-0}
  seconds=$(((10#$days * 24 + 10#$hours) * 3600 + 10#${BASH_REMATCH[5]} * 60 + 10#${BASH_REMATCH[6]}))
  arguments+=(--time-limit "$((seconds > 180 ? seconds - 90 : seconds / 2 + 1))s")
}

# Changes whenever results are saved.
list_saved() {
  local i output=''
  for i in "${!arguments[@]}"; do
    case ${arguments[i]} in
      -o | --out) output=${arguments[i + 1]-} ;;
      --out=*) output=${arguments[i]#*=} ;;
      -o*) output=${arguments[i]#-o} ;;
    esac
  done
  output=$(realpath -qm -- "$output") || return 0
  stat --format '%i %n' -- "$output" "$output".parts/*.part 2>/dev/null || true
}

# A job goes on only if it got somewhere or was preempted, so none requeues itself for ever.
should_requeue() {
  local facts
  ((status != 0 && status != 2)) || return 1
  facts=$(scontrol show job "$job" || true)
  # Once a job has been cancelled or has lost a node, what becomes of it is SLURM's to decide.
  [[ $facts != *JobState=* || $facts == *JobState=RUNNING* ]] || return 1
  # SLURM before 24.05 does not requeue a job that exits within its grace time.
  [[ ! $facts =~ PreemptTime=[0-9] ]] || return 0
  ! $cancelled || return 1
  if grep -q 'made no progress' "$messages"; then
    echo "The job is not requeued; submit it with a longer --time." >&2
    return 1
  fi
  # A launcher that has lost a rank or a node has a status of its own.
  ((status == 75)) || [[ $(list_saved) != "$saved_before" ]]
}

if ! command -v "$mlpsweep" >/dev/null; then
  echo "$mlpsweep: no such program; submit from the repository's root, or set MLPSWEEP" >&2
  exit 2
fi
[[ ${1-} != merge ]] || exec "$mlpsweep" "$@"

arguments=("$@")
job=$SLURM_JOB_ID
if [[ -v SLURM_ARRAY_TASK_ID ]]; then
  arguments=("${arguments[@]//%%/$'\1'}")
  arguments=("${arguments[@]//%a/$SLURM_ARRAY_TASK_ID}")
  arguments=("${arguments[@]//$'\1'/%}")
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID # The last task's own id names the whole array.
fi
[[ " $*" == *" --time-limit"* ]] || add_time_limit
[[ " $*" == *" --threads"* || ! -v SLURM_JOB_CPUS_PER_NODE ]] || fill_allocation
# From 22.05 to 23.02, srun does not inherit --cpus-per-task.
[[ ! -v SLURM_CPUS_PER_TASK ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
# Left to itself, srun lets the other ranks wait for ever for one that died as it started.
export SLURM_WAIT=${SLURM_WAIT:-30}

saved_before=$(list_saved)
messages=$(mktemp)
trap 'rm -f "$messages"' EXIT
exec 3> >(trap '' TERM && exec tee "$messages" >&2)
copier=$!
"${launcher[@]}" "$mlpsweep" run "${arguments[@]}" 2>&3 3>&- &
sweep=$!
exec 3>&-

cancelled=false
trap 'kill -USR1 $sweep 2>/dev/null || true' USR1
trap 'cancelled=true' TERM
# A signal makes `wait` return early.
while kill -0 $sweep 2>/dev/null; do wait $sweep || true; done
status=0
wait $sweep || status=$?
wait $copier || true

if should_requeue; then
  echo "Requeueing job $job to go on." >&2
  scontrol requeue "$job"
fi
exit $status
