#!/usr/bin/env bash
# Merges the shards of a job array, or lists the missing tasks in its log.
#
#   sbatch --dependency=afterany:ARRAY_JOB slurm/merge.sbatch DIR [OPTION...]
#
# BALLAST is the path of the executable.
#SBATCH --job-name=ballast-merge
#SBATCH --ntasks=1

# Unsets the variables that sbatch inherits from an interactive job step.
unset "${!SLURM_STEP_@}" "${!SLURM_PTY_@}" "${!PMI_@}" "${!PMIX_@}"
exec "${BALLAST:-ballast}" merge "$@"
