#pragma once

#include <ballast/parallel/communicator.hpp>

namespace ballast {

/// Initialises MPI if a launcher started several ranks; otherwise `Communicator::world()` contains
/// only this process, and MPI is not used. Programs that initialise MPI themselves must not call
/// it.
void start_mpi();
void finish_mpi();

/// The processes that a launcher started, according to its environment variables. If MPI reports
/// fewer ranks than `process_count`, it has failed to connect them.
struct LauncherEnvironment {
  size_t process_count = 1;  ///< 0 if the launcher does not export it
  size_t process_index = 0;
  /// Whether the launcher provides a process manager (PMI or PMIx), through which MPI connects the
  /// processes.
  bool has_process_manager = false;
  /// Whether this is a task of `srun --pty` without the terminal, which repeats the command of task
  /// 0.
  bool is_redundant = false;
};
LauncherEnvironment read_launcher_environment();

/// Returns the number of cores available to this rank, below 1 if they are oversubscribed: each
/// core in its affinity mask counts as 1 / (number of ranks that may run on it). SLURM's
/// --cpus-per-task is an upper bound. Collective.
double compute_core_share(const Communicator& world_communicator);

/// Returns this rank's default thread count: its core share. OMP_NUM_THREADS is often set for the
/// whole host, so it can lower that but not raise it. Collective.
size_t compute_threads_per_rank(const Communicator& world_communicator);

/// Returns the bytes available to every rank: the minimum over hosts of the memory limit (physical,
/// cgroup or SLURM job) divided by the host's rank count. Collective.
size_t compute_memory_per_rank(const Communicator& world_communicator);

size_t get_peak_memory();
std::string get_host_name();
std::string get_processor_name();

}  // namespace ballast
