#!/bin/bash
#SBATCH --job-name=snncc
#SBATCH --array=0-7
#SBATCH --cpus-per-task=4
#
# Shares a data set out among the tasks of a job array. Each writes its part to FOLDER, and join.py
# puts the parts together. For SHD's test set, which has 2264 samples:
#
#   job=$(sbatch --parsable job_array.sh ./shd shd_test.npz 2264 parts)
#   sbatch --dependency="afterok:$job" --wrap "python join.py parts -o scores.npy"
set -euo pipefail

if [ $# -lt 4 ]; then
  echo "usage: sbatch [--array=0-N] job_array.sh PROGRAM INPUT SAMPLES FOLDER [OPTION...]" >&2
  exit 2
fi
program=$1 input=$2 samples=$3 folder=$4
shift 4

tasks=${SLURM_ARRAY_TASK_COUNT:?this runs as a job array}
task=$((SLURM_ARRAY_TASK_ID - ${SLURM_ARRAY_TASK_MIN:-0}))
first=$((samples * task / tasks))
end=$((samples * (task + 1) / tasks))
if [ "$first" -eq "$end" ]; then
  exit 0 # There are more tasks than samples.
fi

# The program starts a thread for each core that Slurm has given it. A part's report gets its name
# last, so a task that was killed leaves none.
mkdir -p "$folder"
part=$folder/$first-$end-of-$samples
"$program" run "$input" --samples "$first:$end" --readout sum -o "$part.npy" --json "$@" \
  >"$part.running"
mv "$part.running" "$part.json"
