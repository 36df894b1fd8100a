#include <ballast/runner/checkpoint.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct CheckpointFixture : TemporaryDirectory {
  /// Runs a task of five searches, which throws `Error` before the search `failing_index`. Returns
  /// the indices of the searches that were computed rather than replayed.
  template <class Error = Interrupted>
  Int64Vector run_task(std::int64_t failing_index = -1) const {
    TaskContext context{Communicator()};
    Int64Vector computed_indices;
    const auto run_searches = [&] {
      for (std::int64_t i = 0; i < 5; ++i) {
        if (i == failing_index) throw Error();
        const Int64Vector result = context.replay_log.get_or_compute([&] {
          computed_indices.push_back(i);
          return Int64Vector{i * i};
        });
        BOOST_TEST(result == Int64Vector{i * i});
        context.report_progress(divide_as_double(i + 1, 5));
      }
    };
    Checkpoint(file, run_options).run(context, [](double /*progress*/) {}, run_searches);
    return computed_indices;
  }

  const std::filesystem::path file = get_path() / "task.checkpoint";
  RunOptions run_options;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(checkpoint_test, CheckpointFixture)

BOOST_AUTO_TEST_CASE(run_resumes_after_interruption) {
  BOOST_CHECK_THROW(run_task(3), Interrupted);
  BOOST_TEST(run_task() == (Int64Vector{3, 4}));
}

BOOST_AUTO_TEST_CASE(run_saves_periodically) {
  run_options.checkpoint_interval_seconds = 0;
  BOOST_CHECK_THROW(run_task<std::bad_alloc>(2), std::bad_alloc);
  BOOST_TEST(run_task() == (Int64Vector{2, 3, 4}));
}

BOOST_AUTO_TEST_CASE(run_writes_no_file_within_interval) {
  run_task();
  BOOST_TEST(!exists(file));
}

BOOST_AUTO_TEST_CASE(run_ignores_corrupt_file) {
  BOOST_CHECK_THROW(run_task(3), Interrupted);
  write_file(file, read_file(file).substr(8));
  BOOST_TEST(run_task().size() == 5U);
}

BOOST_AUTO_TEST_SUITE_END()
