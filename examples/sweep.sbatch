#!/usr/bin/env bash
# A sweep as a Slurm job array, with one shard to each task:
#
#   sbatch --array=1-8 examples/sweep.sbatch plan.toml --out results
#
# Every node must see the plan and the folder. The last task to finish writes results/sweep.csv.
# If any is cut off, submit the same line again: finished runs are skipped.
# Add --gpus=1 or --cpus-per-task=N to sbatch for more speed. GIGAPLATE names a binary off the path.
#
#SBATCH --job-name=gigaplate
#SBATCH --output=gigaplate-%A-%a.log
set -euo pipefail

if [ "${SLURM_ARRAY_TASK_MIN:-}" != 1 ] || [ "$SLURM_ARRAY_TASK_MAX" != "$SLURM_ARRAY_TASK_COUNT" ]; then
  echo "error: submit this with sbatch --array=1-N, for N shards" >&2
  exit 2
fi

# Where Slurm does not confine a task to its cores, it would otherwise take them all.
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
exec "${GIGAPLATE:-gigaplate}" sweep "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"
