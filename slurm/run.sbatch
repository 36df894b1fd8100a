#!/usr/bin/env bash
# Runs Ballast as a SLURM job or, in a job array, runs one shard. Resubmitting resumes the run.
#
#   sbatch --nodes=2 --ntasks=64 --time=2:00:00 slurm/run.sbatch CONFIG [OPTION...]
#   sbatch --array=0-15 --cpus-per-task=4 slurm/run.sbatch CONFIG [OPTION...]    # then merge.sbatch
#
# BALLAST is the path of the executable, and BALLAST_LAUNCHER the MPI launch command. To rerun part
# of an array, set BALLAST_SHARDS to the total shard count. The job inherits the loaded modules.
#SBATCH --job-name=ballast
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# Unsets the variables inherited from an interactive job, and those that filter squeue's output.
unset "${!SLURM_STEP_@}" "${!SLURM_PTY_@}" "${!SLURM_CPU_BIND@}" "${!PMI_@}" "${!SQUEUE_@}"
for name in "${!PMIX_@}"; do [[ $name == PMIX_MCA_* ]] || unset "$name"; done
if [[ -v SLURM_MEM_PER_NODE && -v SLURM_MEM_PER_CPU ]]; then unset "${!SLURM_MEM_PER_@}"; fi
tasks=${SLURM_TASKS_PER_NODE-} && tasks=${tasks//x/1*} && tasks=${tasks//(/*(} # such as 2(x3),1
if [[ $tasks ]] && ((${SLURM_NTASKS:-0} > ${tasks//,/+})); then unset SLURM_NTASKS SLURM_NPROCS; fi
# The ranks inherit this environment even with --export=NONE. BLAS uses one thread.
export SLURM_EXPORT_ENV=ALL OPENBLAS_NUM_THREADS=1

((${SLURM_NTASKS:-${SLURM_JOB_NUM_NODES:-1}} == 1)) || : "${BALLAST_LAUNCHER:=srun --mpi=pmix}"
read -ra launcher <<<"${BALLAST_LAUNCHER-}"
# srun does not inherit --cpus-per-task. mpirun starts one daemon on each node through srun, which
# needs all the cores there; and Open MPI 4 and 5 would bind each rank to one core.
if [[ ${launcher[*]} != *mpirun* && ${launcher[*]} != *mpiexec* ]]; then
    if [[ -v SLURM_CPUS_PER_TASK ]]; then export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK; fi
elif [[ ${launcher[*]} != *-map-by* && ${launcher[*]} != *-bind-to* ]]; then
    export OMPI_MCA_hwloc_base_binding_policy=${OMPI_MCA_hwloc_base_binding_policy:-none}
    export PRTE_MCA_hwloc_default_binding_policy=${PRTE_MCA_hwloc_default_binding_policy:-none}
fi
if [[ -v SLURM_ARRAY_TASK_ID && -v BALLAST_SHARDS ]]; then
    set -- "$@" --shard "$SLURM_ARRAY_TASK_ID/$BALLAST_SHARDS"
elif [[ -v SLURM_ARRAY_TASK_ID ]]; then
    set -- "$@" --shard "$((SLURM_ARRAY_TASK_ID - ${SLURM_ARRAY_TASK_MIN:?}))/$SLURM_ARRAY_TASK_COUNT"
fi

# SIGUSR1 is the only signal that every launcher forwards without killing the ranks.
trap 'signalled=1; kill -USR1 "$!" 2>/dev/null' USR1 USR2 TERM
"${launcher[@]}" "${BALLAST:-ballast}" run "$@" &
while status=0; wait "$!" || status=$?; ((status > 128)) && [[ -n $(jobs -p) ]]; do :; done

# A signal may arrive before its handler is installed. A cancelled job is no longer RUNNING.
if [[ $status == 75 || ($status -gt 128 && -v signalled) ]] && ((${SLURM_RESTART_COUNT:-0} < 50)); then
    job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
    job=${job:-$SLURM_JOB_ID}
    if [[ $(squeue --noheader --jobs="$job" --format=%T) == RUNNING ]]; then scontrol requeue "$job"; fi
fi
exit "$status"
