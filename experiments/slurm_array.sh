#!/bin/bash
# A study as a Slurm job array. A task that is killed or requeued resumes where it stopped.
#
#   job=$(sbatch --parsable experiments/slurm_array.sh study.yaml)
#   sbatch --dependency=afterok:$job --wrap 'ermine merge shards/* --out results/study'
#
# There are 16 shards, unless a second argument gives their number. --array says which of them to run:
#
#   sbatch --array=3,7 experiments/slurm_array.sh study.yaml        # shards 3 and 7 of 16 again
#   sbatch --array=1-64 experiments/slurm_array.sh study.yaml 64
#
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --requeue
shard_count=${2:-16}
exec ermine run "$1" --shard "$SLURM_ARRAY_TASK_ID/$shard_count" \
  --threads "$SLURM_CPUS_PER_TASK" --out "shards/$SLURM_ARRAY_TASK_ID" --overwrite
