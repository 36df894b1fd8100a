#include <ballast/core/error.hpp>
#include <ballast/core/thread_pool.hpp>
#include <ballast/core/threads.hpp>

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <mutex>

namespace ballast {
namespace {

struct ThreadState {
  size_t thread_count = 0;  // 0 outside any ExecutionScope
  std::stop_token stop_token;
  bool is_in_loop = false;
};

thread_local ThreadState thread_state;

size_t compute_default_thread_count() {
  const char* variable = std::getenv("OMP_NUM_THREADS");
  if (const long count = variable != nullptr ? std::strtol(variable, nullptr, 10) : 0; count > 0)
    return count;
  cpu_set_t mask;
  return sched_getaffinity(0, sizeof(mask), &mask) == 0 ? CPU_COUNT(&mask) : CPU_SETSIZE;
}

}  // namespace

ExecutionScope::ExecutionScope(size_t thread_count, const std::stop_token& stop_token)
    : outer_thread_count_(thread_state.thread_count), outer_stop_token_(thread_state.stop_token) {
  thread_state.thread_count = thread_count > 0 ? thread_count : get_thread_count();
  if (stop_token.stop_possible()) thread_state.stop_token = stop_token;
}

ExecutionScope::~ExecutionScope() {
  thread_state.thread_count = outer_thread_count_;
  thread_state.stop_token = std::move(outer_stop_token_);
}

size_t get_thread_count() {
  return thread_state.thread_count > 0 ? thread_state.thread_count : compute_default_thread_count();
}

void throw_if_stop_requested() {
  if (thread_state.stop_token.stop_requested()) throw Interrupted();
}

void parallel_for(size_t count, const std::function<void(size_t)>& body) {
  const size_t thread_count = count < 2 || thread_state.is_in_loop ? 1 : get_thread_count();
  if (thread_count == 1) {
    for (size_t i = 0; i < count; ++i) body(i);
    return;
  }
  const ThreadState loop_state{thread_count, thread_state.stop_token, true};
  std::atomic<size_t> next_index = 0;
  std::atomic<size_t> first_failed_index = count;
  std::exception_ptr first_exception;
  std::mutex mutex;
  run_on_thread_pool(std::min(thread_count, count) - 1, [&] {
    ThreadState outer_state = std::exchange(thread_state, loop_state);
    for (size_t i = next_index++; i < first_failed_index; i = next_index++) {
      try {
        body(i);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (i < first_failed_index) {
          first_failed_index = i;
          first_exception = std::current_exception();
        }
      }
    }
    thread_state = std::move(outer_state);
  });
  if (first_exception) std::rethrow_exception(first_exception);
}

void parallel_for_ranges(size_t count, size_t grain_size,
                         const std::function<void(size_t, size_t)>& body) {
  parallel_for(ceil_div(count, grain_size), [&](size_t range_index) {
    body(range_index * grain_size, std::min(count, (range_index + 1) * grain_size));
  });
}

}  // namespace ballast
