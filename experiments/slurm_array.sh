#!/bin/bash
# A study as a Slurm job array. A task that is killed or requeued resumes where it stopped.
#
#   job=$(sbatch --parsable experiments/slurm_array.sh study.yaml)
#   sbatch --dependency=afterok:$job --wrap 'ermine merge shards/* --out results/study'
#
#SBATCH --array=1-16
#SBATCH --cpus-per-task=4
#SBATCH --requeue
exec ermine run "$1" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  --threads "$SLURM_CPUS_PER_TASK" --out "shards/$SLURM_ARRAY_TASK_ID" --overwrite
