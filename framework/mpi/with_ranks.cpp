#include <ballast/core/threads.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/mpi/with_ranks.hpp>
#include <ballast/parallel/collective_error.hpp>

#include <fmt/core.h>

namespace ballast {

int with_ranks(const std::function<void(const Communicator&)>& work) {
  start_mpi();
  const Communicator communicator = Communicator::world();
  int exit_status = 0;
  try {
    const ExecutionScope scope(compute_threads_per_rank(communicator));
    communicator.run_or_abort([&] { work(communicator); });
  } catch (const std::exception&) {
    const auto error = ErrorInfo::from_current_exception();
    if (communicator.is_root()) fmt::print(stderr, "{}\n", error.message);
    exit_status = error.get_exit_status();
  }
  finish_mpi();
  return exit_status;
}

}  // namespace ballast
