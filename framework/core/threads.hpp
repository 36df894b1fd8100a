#pragma once

#include <ballast/core/numeric.hpp>

#include <functional>
#include <stop_token>

namespace ballast {

/// Sets the thread count and the stop token of the calling thread, and of the loops that it starts,
/// until destruction. A `thread_count` of 0 or an empty `stop_token` keeps the current one.
class ExecutionScope {
 public:
  explicit ExecutionScope(size_t thread_count, const std::stop_token& stop_token = {});
  ~ExecutionScope();
  ExecutionScope(const ExecutionScope&) = delete;
  ExecutionScope& operator=(const ExecutionScope&) = delete;

 private:
  size_t outer_thread_count_;
  std::stop_token outer_stop_token_;
};

/// Returns the thread count of the innermost ExecutionScope. The default is OMP_NUM_THREADS, else
/// the number of cores in the affinity mask.
size_t get_thread_count();

/// Throws Interrupted if the stop token of the innermost ExecutionScope has been triggered. With
/// several ranks, call it inside `Communicator::run_and_sync_errors`.
void throw_if_stop_requested();

/// Calls `body(i)` for each i in [0, `count`), on all threads and in unspecified order. If calls
/// throw, the exception with the lowest i is rethrown, so that the error does not depend on
/// scheduling. A nested loop runs serially on the calling thread.
void parallel_for(size_t count, const std::function<void(size_t)>& body);

/// Partitions [0, `count`) into ranges of at most `grain_size` indices, and calls `body(begin,
/// end)` for each through `parallel_for`.
void parallel_for_ranges(size_t count, size_t grain_size,
                         const std::function<void(size_t begin, size_t end)>& body);

}  // namespace ballast
