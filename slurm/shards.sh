#!/usr/bin/env bash
# Submits a sweep as a job array of shards, and a job that merges them once all are done.
#
#   slurm/shards.sh SHARDS JOB.ini [--key value]... -o RESULTS.h5
#
# Both jobs are slurm/sweep.sbatch, with its site lines. The shards' files stay in RESULTS.h5.shards/.
set -euo pipefail

script=$(dirname "$(realpath "$0")")/sweep.sbatch
count='' output='' arguments=()
(($# == 0)) || { count=$1 && shift; }
while (($#)); do
  case $1 in
    -o | --out) (($# == 1)) || { output=$2 && shift; } ;;
    --out=*) output=${1#*=} ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
if [[ ! $count =~ ^[1-9][0-9]*$ || -z $output ]]; then
  echo "usage: slurm/shards.sh SHARDS JOB.ini [--key value]... -o RESULTS.h5" >&2
  exit 2
fi

# So that a grid can grow after its shards' files have been deleted.
[[ ! -e $output || " ${arguments[*]}" == *" --skip"* ]] || arguments+=(--skip "$output")

folder=$output.shards
mkdir -p -- "$folder"
files=()
for ((shard = 1; shard <= count; ++shard)); do files+=("$folder/$shard.h5"); done

array=$(sbatch --parsable --array "1-$count" "$script" "${arguments[@]//%/%%}" \
  --shard "%a/$count" -o "${folder//%/%%}/%a.h5")
array=${array%%;*}
merge=$(sbatch --parsable --nodes 1 --ntasks 1 --dependency "afterok:$array" \
  --kill-on-invalid-dep yes "$script" merge "${files[@]}" -o "$output")
echo "Submitted job $array with $count shards, and job ${merge%%;*} to merge them into $output."
