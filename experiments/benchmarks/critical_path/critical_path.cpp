// PMPI shim that estimates the run time of an MPI job on one core per rank, from an oversubscribed
// run.
//
// Each rank keeps a virtual clock of its CPU time outside MPI. A blocking collective advances every
// member's clock to the latest one, plus latency * log2(ranks) + bytes / bandwidth. Point-to-point
// sends add their transfer time only. File system waits are not counted.
//
// If CRITICAL_PATH_PROFILE names a directory, each rank writes a file to it, with a line for each
// call stack that ends in a collective: the call count, the advance of the clock and the CPU time
// since the previous collective, and the stack's offsets in the executable.
#include <dlfcn.h>
#include <execinfo.h>
#include <mpi.h>
#include <sys/auxv.h>

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr double latency_seconds = 2e-6;
constexpr double bytes_per_second = 5e9;

double virtual_seconds = 0;
double compute_seconds = 0;
double last_exit_seconds = 0;
long collective_count = 0;

struct StackCost {
  long call_count = 0;
  double virtual_seconds = 0;
  double compute_seconds = 0;
};

const char* const profile_directory = std::getenv("CRITICAL_PATH_PROFILE");
std::map<std::vector<void*>, StackCost> stack_costs;
StackCost recorded_cost;

void record_stack_cost() {
  constexpr int max_frame_count = 128;
  std::vector<void*> stack(max_frame_count);
  stack.resize(backtrace(stack.data(), max_frame_count));
  StackCost& cost = stack_costs[stack];
  ++cost.call_count;
  cost.virtual_seconds += virtual_seconds - recorded_cost.virtual_seconds;
  cost.compute_seconds += compute_seconds - recorded_cost.compute_seconds;
  recorded_cost = {0, virtual_seconds, compute_seconds};
}

std::uintptr_t find_object_base(const void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return reinterpret_cast<std::uintptr_t>(object.dli_fbase);
}

void write_profile(int rank) {
  const std::uintptr_t base = find_object_base(reinterpret_cast<void*>(getauxval(AT_PHDR)));
  std::ofstream out(profile_directory + ("/" + std::to_string(rank)));
  for (const auto& [stack, cost] : stack_costs) {
    out << cost.call_count << ' ' << cost.virtual_seconds << ' ' << cost.compute_seconds;
    for (const void* address : stack) {
      if (find_object_base(address) == base)
        out << ' ' << reinterpret_cast<std::uintptr_t>(address) - base;
    }
    out << '\n';
  }
}

double get_cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

double get_byte_count(double count, MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return count * size;
}

int get_rank_count(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

double sum_counts(const int* counts, MPI_Comm comm) {
  double total = 0;
  for (int rank = 0; rank < get_rank_count(comm); ++rank) total += counts[rank];
  return total;
}

// Excludes the CPU time of one MPI call from the virtual clock.
struct CallScope {
  CallScope() {
    const double elapsed = get_cpu_seconds() - last_exit_seconds;
    virtual_seconds += elapsed;
    compute_seconds += elapsed;
  }
  CallScope(MPI_Comm comm, double byte_count) : CallScope() {
    const int rank_count = get_rank_count(comm);
    ++collective_count;
    if (rank_count == 1) return;
    virtual_seconds += latency_seconds * std::log2(rank_count) + byte_count / bytes_per_second;
    PMPI_Allreduce(MPI_IN_PLACE, &virtual_seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
    if (profile_directory != nullptr) record_stack_cost();
  }
  ~CallScope() { last_exit_seconds = get_cpu_seconds(); }
};

// A single process does not initialise MPI, and its critical path is its CPU time.
[[gnu::destructor]] void print_serial_time() {
  if (last_exit_seconds > 0) return;
  const double seconds = get_cpu_seconds();
  std::fprintf(stderr, "critical_path ranks=1 seconds=%.3f total_cpu=%.3f collectives=0\n", seconds,
               seconds);
}

}  // namespace

extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const int status = PMPI_Init_thread(argc, argv, required, provided);
  last_exit_seconds = get_cpu_seconds();
  return status;
}

int MPI_Finalize() {
  {
    const CallScope scope(MPI_COMM_WORLD, 0);
  }
  PMPI_Allreduce(MPI_IN_PLACE, &compute_seconds, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (profile_directory != nullptr) write_profile(rank);
  if (rank == 0) {
    std::fprintf(stderr, "critical_path ranks=%d seconds=%.3f total_cpu=%.3f collectives=%ld\n",
                 get_rank_count(MPI_COMM_WORLD), virtual_seconds, compute_seconds,
                 collective_count);
  }
  return PMPI_Finalize();
}

int MPI_Barrier(MPI_Comm comm) {
  const CallScope scope(comm, 0);
  return PMPI_Barrier(comm);
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(count, type));
  return PMPI_Bcast(buffer, count, type, root, comm);
}

int MPI_Allreduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  const CallScope scope(comm, 2 * get_byte_count(count, type));
  return PMPI_Allreduce(input, output, count, type, op, comm);
}

int MPI_Reduce(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
  const CallScope scope(comm, 2 * get_byte_count(count, type));
  return PMPI_Reduce(input, output, count, type, op, root, comm);
}

int MPI_Exscan(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op,
               MPI_Comm comm) {
  const CallScope scope(comm, 2 * get_byte_count(count, type));
  return PMPI_Exscan(input, output, count, type, op, comm);
}

int MPI_Reduce_scatter(const void* input, void* output, const int* counts, MPI_Datatype type,
                       MPI_Op op, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(sum_counts(counts, comm), type));
  return PMPI_Reduce_scatter(input, output, counts, type, op, comm);
}

int MPI_Reduce_scatter_block(const void* input, void* output, int count, MPI_Datatype type,
                             MPI_Op op, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(count, type) * get_rank_count(comm));
  return PMPI_Reduce_scatter_block(input, output, count, type, op, comm);
}

int MPI_Allgather(const void* input, int input_count, MPI_Datatype input_type, void* output,
                  int count, MPI_Datatype type, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(count, type) * get_rank_count(comm));
  return PMPI_Allgather(input, input_count, input_type, output, count, type, comm);
}

int MPI_Allgatherv(const void* input, int input_count, MPI_Datatype input_type, void* output,
                   const int* counts, const int* offsets, MPI_Datatype type, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(sum_counts(counts, comm), type));
  return PMPI_Allgatherv(input, input_count, input_type, output, counts, offsets, type, comm);
}

int MPI_Gatherv(const void* input, int input_count, MPI_Datatype input_type, void* output,
                const int* counts, const int* offsets, MPI_Datatype type, int root, MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  const CallScope scope(comm, rank == root ? get_byte_count(sum_counts(counts, comm), type) : 0);
  return PMPI_Gatherv(input, input_count, input_type, output, counts, offsets, type, root, comm);
}

int MPI_Alltoall(const void* input, int input_count, MPI_Datatype input_type, void* output,
                 int count, MPI_Datatype type, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(count, type) * get_rank_count(comm));
  return PMPI_Alltoall(input, input_count, input_type, output, count, type, comm);
}

int MPI_Alltoallv(const void* input, const int* input_counts, const int* input_offsets,
                  MPI_Datatype input_type, void* output, const int* counts, const int* offsets,
                  MPI_Datatype type, MPI_Comm comm) {
  const CallScope scope(comm, get_byte_count(sum_counts(counts, comm), type));
  return PMPI_Alltoallv(input, input_counts, input_offsets, input_type, output, counts, offsets,
                        type, comm);
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  const CallScope scope;
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  if (peer != rank)
    virtual_seconds += latency_seconds + get_byte_count(count, type) / bytes_per_second;
  return PMPI_Isend(buffer, count, type, peer, tag, comm, request);
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
             MPI_Status* status) {
  const CallScope scope;
  return PMPI_Recv(buffer, count, type, peer, tag, comm, status);
}

int MPI_Iprobe(int peer, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  const CallScope scope;
  return PMPI_Iprobe(peer, tag, comm, flag, status);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  const CallScope scope;
  return PMPI_Wait(request, status);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  const CallScope scope;
  return PMPI_Waitall(count, requests, statuses);
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* result) {
  const CallScope scope(comm, 0);
  return PMPI_Comm_dup(comm, result);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* result) {
  const CallScope scope(comm, 0);
  return PMPI_Comm_split(comm, color, key, result);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm* result) {
  const CallScope scope(comm, 0);
  return PMPI_Comm_split_type(comm, split_type, key, info, result);
}

}  // extern "C"
