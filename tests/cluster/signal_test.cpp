#include <ballast/core/atomic_file.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/runner/checkpoint.hpp>
#include <ballast/runner/signals.hpp>

#include "cluster/orbit_study_fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

using namespace ballast;
using namespace ballast::testing;
namespace fs = std::filesystem;

namespace {

[[noreturn]] void signal_and_block() {
  raise(SIGTERM);
  for (;;) pause();
}

/// Runs `work` in a child process with the stop handlers installed, and returns its exit status.
int run_in_child_process(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    install_stop_handlers(/*is_root=*/false);
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WEXITSTATUS(status);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(signal_test)

BOOST_FIXTURE_TEST_CASE(watchdog_terminates_blocked_commands_within_two_seconds,
                        OrbitStudyFixture) {
  const ProcessResult result = run_script(R"sh(
    stop_command() {
      mkfifo "$2.yaml"
      ballast "$2" "$2.yaml" &
      exec 3>"$2.yaml"  # returns when the program has opened it
      start=${EPOCHREALTIME/[.,]/}
      kill -s "$1" $!
      wait $! && exit 1 || test $? = 75
      ((${EPOCHREALTIME/[.,]/} - start < 2000000))
    }
    stop_command TERM run & jobs+=($!)
    stop_command USR1 train & jobs+=($!)
    stop_command USR2 check & jobs+=($!)
    for job in "${jobs[@]}"; do wait "$job"; done)sh");
  check_contains(result.err, {"stopped by a signal"});
}

BOOST_FIXTURE_TEST_CASE(watchdog_exit_discards_only_temporary_files, TemporaryDirectory) {
  const fs::path file = write_file("file", "old");
  const int status = run_in_child_process([&] {
    write_directory_atomically(get_path() / "directory", [&](const fs::path& temporary_directory) {
      write_text_atomically(temporary_directory / "inner", "new");
      write_file_atomically(file, [](const fs::path& /*temporary_file*/) { signal_and_block(); });
    });
  });
  BOOST_TEST(status == 75);
  BOOST_TEST(read_file(file) == "old");
  BOOST_TEST(std::distance(fs::directory_iterator(get_path()), {}) == 1);
}

BOOST_FIXTURE_TEST_CASE(watchdog_exit_saves_replay_log_of_last_safe_point, TemporaryDirectory) {
  const Checkpoint checkpoint(get_path() / "checkpoint", {});
  const auto run_task = [&](const std::function<void(const TaskContext&)>& task) {
    TaskContext context(Communicator::world());
    checkpoint.run(context, [](double /*progress*/) {}, [&] { task(context); });
  };
  const int status = run_in_child_process([&] {
    run_task([](const TaskContext& context) {
      context.replay_log.get_or_compute([] { return Int64Vector{42}; });
      context.on_progress(0.5);
      signal_and_block();
    });
  });
  BOOST_TEST(status == 75);
  run_task([](const TaskContext& context) {
    BOOST_TEST(context.replay_log.get_or_compute([] { return Int64Vector{0}; }).at(0) == 42);
  });
}

BOOST_AUTO_TEST_SUITE_END()
