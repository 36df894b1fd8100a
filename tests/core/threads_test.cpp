#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>

#include "support/support.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Calls `body` on `thread_count` threads of one loop, once all have entered it. Returns false if
// they do not within 20 seconds.
bool run_concurrently(size_t thread_count, const std::function<void()>& body = [] {}) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  std::atomic<size_t> entered_count = 0;
  std::atomic<bool> has_timed_out = false;
  parallel_for(thread_count, [&](size_t /*index*/) {
    ++entered_count;
    while (entered_count < thread_count && !has_timed_out) {
      if (std::chrono::steady_clock::now() > deadline) has_timed_out = true;
      std::this_thread::yield();
    }
    body();
  });
  return !has_timed_out;
}

bool visits_every_index_once(size_t count) {
  std::vector<std::atomic<int>> visit_counts(count);
  parallel_for(count, [&](size_t index) { ++visit_counts.at(index); });
  return std::ranges::all_of(visit_counts, [](int visit_count) { return visit_count == 1; });
}

}  // namespace

BOOST_AUTO_TEST_CASE(parallel_for_visits_every_index_once) {
  for (const size_t thread_count : {1, 4, 2}) {
    const ExecutionScope scope(thread_count);
    for (const size_t count : {0, 1, 2, 3, 1000}) BOOST_TEST(visits_every_index_once(count));
  }
}

BOOST_AUTO_TEST_CASE(parallel_for_uses_all_threads_of_scope) {
  const ExecutionScope scope(3);
  BOOST_TEST(run_concurrently(3));
}

BOOST_AUTO_TEST_CASE(parallel_for_rethrows_exception_of_lowest_index) {
  const ExecutionScope scope(3);
  const auto throw_from_index_40 = [](size_t i) {
    if (i >= 40) throw InputError("item {}.", i);
  };
  check_throws_input_error([&] { parallel_for(1000, throw_from_index_40); }, {"item 40."});
}

BOOST_AUTO_TEST_CASE(parallel_for_runs_nested_loop_on_calling_thread) {
  const ExecutionScope scope(3);
  std::atomic<int> same_thread_count = 0;
  BOOST_TEST(run_concurrently(3, [&] {
    const auto outer_id = std::this_thread::get_id();
    parallel_for(100, [&](size_t /*index*/) {
      if (std::this_thread::get_id() == outer_id) ++same_thread_count;
    });
  }));
  BOOST_TEST(same_thread_count == 300);
}

BOOST_AUTO_TEST_CASE(parallel_for_passes_stop_token_to_workers) {
  std::stop_source stop_source;
  stop_source.request_stop();
  std::atomic<int> interrupted_count = 0;
  const auto count_interruption = [&] {
    try {
      throw_if_stop_requested();
    } catch (const Interrupted&) {
      ++interrupted_count;
    }
  };
  const ExecutionScope scope(3);
  {
    const ExecutionScope stopped_scope(0, stop_source.get_token());
    BOOST_TEST(run_concurrently(3, count_interruption));
  }
  BOOST_TEST(interrupted_count.exchange(0) == 3);
  BOOST_TEST(run_concurrently(3, count_interruption));
  BOOST_TEST(interrupted_count == 0);
}

BOOST_AUTO_TEST_CASE(parallel_for_uses_all_threads_after_fork) {
  const ExecutionScope scope(3);
  BOOST_REQUIRE(run_concurrently(3));
  const pid_t child_id = fork();
  BOOST_REQUIRE(child_id >= 0);
  if (child_id == 0) _exit(run_concurrently(3) && visits_every_index_once(1000) ? 0 : 1);
  int wait_status = -1;
  BOOST_REQUIRE(waitpid(child_id, &wait_status, 0) == child_id);
  BOOST_TEST(wait_status == 0);
}

BOOST_AUTO_TEST_CASE(parallel_for_supports_concurrent_callers) {
  const auto run_loops = [](size_t thread_count) {
    const ExecutionScope scope(thread_count);
    for (size_t count = 0; count < 200; ++count) {
      if (!visits_every_index_once(count) || get_thread_count() != thread_count) return false;
    }
    return run_concurrently(thread_count);
  };
  auto first = std::async(std::launch::async, run_loops, 2);
  auto second = std::async(std::launch::async, run_loops, 3);
  BOOST_TEST(first.get());
  BOOST_TEST(second.get());
}

BOOST_AUTO_TEST_CASE(parallel_for_ranges_clamps_last_range) {
  const ExecutionScope scope(2);
  std::vector<size_t> range_ends(3);
  parallel_for_ranges(10, 4, [&](size_t begin, size_t end) { range_ends.at(begin / 4) = end; });
  BOOST_CHECK(range_ends == (std::vector<size_t>{4, 8, 10}));
}

BOOST_AUTO_TEST_CASE(execution_scope_restores_outer_thread_count) {
  const ExecutionScope outer_scope(5);
  {
    const ExecutionScope inner_scope(7);
    BOOST_TEST(get_thread_count() == 7U);
  }
  BOOST_TEST(get_thread_count() == 5U);
}

BOOST_AUTO_TEST_CASE(execution_scope_inherits_unset_arguments) {
  std::stop_source stop_source;
  const ExecutionScope outer_scope(5, stop_source.get_token());
  const ExecutionScope inner_scope(0);
  BOOST_TEST(get_thread_count() == 5U);
  BOOST_CHECK_NO_THROW(throw_if_stop_requested());
  stop_source.request_stop();
  BOOST_CHECK_THROW(throw_if_stop_requested(), Interrupted);
}
