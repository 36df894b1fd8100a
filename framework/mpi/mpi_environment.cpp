#include <ballast/core/threads.hpp>
#include <ballast/mpi/mpi_backend.hpp>
#include <ballast/mpi/mpi_environment.hpp>

#include <mpi.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace ballast {
namespace {

bool is_variable_set(const char* variable) { return std::getenv(variable) != nullptr; }

// Returns 0 if `variable` is not set.
size_t get_integer_variable(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::strtoul(text, nullptr, 10) : 0;
}

std::string_view get_variable(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? text : "";
}

// `srun --pty` gives task 0 a pseudo-terminal and the other tasks /dev/null. SLURM_PTY_PORT alone
// is not enough, since the steps that are started from such a shell inherit it.
bool is_pty_step() {
  if (!is_variable_set("SLURM_PTY_PORT")) return false;
  const auto get_descriptor_target = [](const char* descriptor) -> std::string {
    const std::filesystem::path process_id = get_variable("SLURM_TASK_PID");
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc" / process_id / "fd" / descriptor, ignored);
  };
  if (get_integer_variable("SLURM_PROCID") == 0)
    return get_descriptor_target("0").starts_with("/dev/pts/");
  return get_descriptor_target("0") == "/dev/null" && get_descriptor_target("1") == "/dev/null";
}

// Returns the host's physical memory in bytes, or the lower limit set by a cgroup or by SLURM.
size_t read_host_memory_limit() {
  namespace fs = std::filesystem;
  auto bytes = checked_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::ifstream cgroup_file("/proc/self/cgroup");
  for (std::string line; std::getline(cgroup_file, line);) {
    const bool is_cgroup_v2 = line.starts_with("0::");
    if (!is_cgroup_v2 && !line.contains(":memory:")) continue;
    fs::path directory = is_cgroup_v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const fs::path& component : fs::path("." + line.substr(line.rfind(':') + 1))) {
      directory /= component;
      size_t limit = 0;
      std::ifstream file(directory / (is_cgroup_v2 ? "memory.max" : "memory.limit_in_bytes"));
      if (file >> limit) bytes = std::min(bytes, limit);
    }
  }
  for (const size_t megabytes :
       {get_integer_variable("SLURM_MEM_PER_NODE"),
        get_integer_variable("SLURM_MEM_PER_CPU") * get_integer_variable("SLURM_CPUS_ON_NODE")}) {
    if (megabytes > 0) bytes = std::min(bytes, megabytes << 20);
  }
  return bytes;
}

}  // namespace

void start_mpi() {
  const LauncherEnvironment environment = read_launcher_environment();
  if (environment.process_count == 1) return;
#ifdef OPEN_MPI
  // Open MPI aborts without a process manager. Other MPIs may be linked to SLURM's PMI library.
  if (!environment.has_process_manager) return;
#endif
  int provided_thread_level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided_thread_level);
}

void finish_mpi() {
  if (is_mpi_active()) MPI_Finalize();
}

LauncherEnvironment read_launcher_environment() {
  // Innermost first: mpirun may itself run inside a SLURM step.
  if (is_variable_set("OMPI_COMM_WORLD_SIZE"))
    return {get_integer_variable("OMPI_COMM_WORLD_SIZE"),
            get_integer_variable("OMPI_COMM_WORLD_RANK"), true};
  const bool is_under_hydra = is_variable_set("MPI_LOCALNRANKS");
  const bool is_rank = std::cmp_equal(get_integer_variable("SLURM_TASK_PID"), getpid()) &&
                       (is_variable_set("PMI_RANK") || is_variable_set("PMIX_RANK"));
  // A command in an interactive shell inherits the step's variables, but is a single process.
  if (!is_under_hydra && !is_rank && is_pty_step())
    return {.is_redundant = get_integer_variable("SLURM_PROCID") != 0};
  if (is_variable_set("PMI_RANK"))
    return {get_integer_variable("PMI_SIZE"), get_integer_variable("PMI_RANK"), true};
  if (is_variable_set("PMI_ID")) return {0, get_integer_variable("PMI_ID"), true};
  const size_t task_count = get_integer_variable("SLURM_STEP_NUM_TASKS");
  if (is_variable_set("PMIX_RANK")) {
    const bool is_under_srun = get_variable("PMIX_NAMESPACE").starts_with("slurm.");
    return {is_under_srun ? task_count : 0, get_integer_variable("PMIX_RANK"), true};
  }
  return task_count > 0 ? LauncherEnvironment{task_count, get_integer_variable("SLURM_PROCID")}
                        : LauncherEnvironment{};
}

double compute_core_share(const Communicator& world_communicator) {
  cpu_set_t local_mask;
  CPU_ZERO(&local_mask);
  sched_getaffinity(0, sizeof(local_mask), &local_mask);
  const auto masks = world_communicator.split_by_host().all_gather(std::vector{local_mask});
  double share = 0;
  for (size_t core = 0; core < CPU_SETSIZE; ++core) {
    const auto contains_core = [&](const cpu_set_t& mask) { return CPU_ISSET(core, &mask); };
    if (contains_core(local_mask))
      share += divide_as_double(1, std::ranges::count_if(masks, contains_core));
  }
  const auto cpus_per_task = static_cast<double>(get_integer_variable("SLURM_CPUS_PER_TASK"));
  return std::min(share + 1e-6, cpus_per_task > 0 ? cpus_per_task : infinity);
}

size_t compute_threads_per_rank(const Communicator& world_communicator) {
  return std::clamp<size_t>(static_cast<size_t>(compute_core_share(world_communicator)), 1,
                            get_thread_count());
}

size_t compute_memory_per_rank(const Communicator& world_communicator) {
  return std::ranges::min(world_communicator.all_gather(
      std::vector{read_host_memory_limit() / world_communicator.split_by_host().size()}));
}

size_t get_peak_memory() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return checked_cast<size_t>(usage.ru_maxrss) * 1024;
}

std::string get_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string get_processor_name() {
  static const std::string name = []() -> std::string {
    std::ifstream cpuinfo_file("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo_file, line);) {
      if (line.starts_with("model name") || line.starts_with("CPU part"))
        return line.substr(line.find(':') + 2);
    }
    return "unknown";
  }();
  return name;
}

}  // namespace ballast
