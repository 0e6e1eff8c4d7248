#!/usr/bin/env bash
# One world over all the tasks of a Slurm job. It takes the arguments of `gigaplate run`:
#
#   sbatch --nodes=2 --ntasks-per-node=4 --gpus-per-task=1 examples/world.sbatch crowded --size 65536x65536 --out results
#
# Without GPUs, give each task its cores with --cpus-per-task. Only the first task reads and writes files.
# Five minutes before the time limit it saves the world, and says how to go on.
# gigaplate must be built with --features mpi. GIGAPLATE names a binary off the path.
#
#SBATCH --job-name=gigaplate
#SBATCH --output=gigaplate-%j.log
#SBATCH --signal=TERM@300
set -euo pipefail

# Where Slurm does not confine a task to its cores, it would otherwise take more.
export RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1}
exec srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$RAYON_NUM_THREADS" "${GIGAPLATE:-gigaplate}" run "$@"
