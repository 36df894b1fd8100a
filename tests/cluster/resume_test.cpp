#include <ballast/core/file_checksum.hpp>
#include <ballast/core/random.hpp>

#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>

using namespace ballast;
using namespace ballast::testing;
namespace fs = std::filesystem;

namespace {

void flip_bit(const fs::path& file) {
  std::string bytes = read_file(file);
  bytes[bytes.size() * 3 / 4] ^= 1;
  std::ofstream(file, std::ios::binary) << bytes;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(resume_test)

BOOST_FIXTURE_TEST_CASE(run_keeps_completed_tasks_across_sigkill, OrbitStudyFixture) {
  const std::string command = "run a.yaml --threads 1 --checkpoint 0 --set evaluation.repeats=4";
  const auto start = std::chrono::steady_clock::now();
  run(command + " --out expected/out");
  const std::chrono::duration<double> duration = std::chrono::steady_clock::now() - start;

  Random random{Seed(1)};
  std::set<fs::path> completed_files;
  for (size_t kill_count = 0; kill_count < 10;) {
    const ProcessResult result = run_shell(fmt::format(
        "timeout --foreground --preserve-status -s KILL {:.3f} '{}' {} --out a",
        random.uniform(0.01, 0.05 + duration.count() / 2), get_program_path(), command));
    BOOST_REQUIRE_MESSAGE(result.exit_status == 0 || result.exit_status == 137,
                          result.exit_status << ": " << result.err);
    const std::set<fs::path> task_files = find_files("a/parts", ".h5");
    BOOST_TEST(std::ranges::includes(task_files, completed_files));
    completed_files = task_files;
    for (const auto& files :
         {task_files, find_files("a/parts", ".checkpoint"), find_files("cache", ".h5")})
      BOOST_TEST(std::ranges::all_of(files, has_valid_checksum));
    if (fs::exists(get_path() / "a/results.h5"))
      BOOST_TEST(have_equal_results("a", "expected/out"));
    kill_count += result.exit_status == 0 ? 0 : 1;
    if (result.exit_status != 0) continue;
    BOOST_TEST(find_files("a", ".draft").empty());
    for (const char* directory : {"a", "cache"}) fs::remove_all(get_path() / directory);
    completed_files.clear();
  }
  run(command + " --out a", 3);
  BOOST_TEST(have_equal_results("a", "expected/out"));
}

BOOST_FIXTURE_TEST_CASE(run_resumes_from_checkpoint_after_each_signal, OrbitStudyFixture) {
  const ProcessResult result = run_script(fmt::format(R"sh(
    stop_run() {{
      signal=$1 status=$2; shift 2
      before=$(cat a/parts/*.checkpoint 2>/dev/null | cksum)
      "$@" ballast run a.yaml --out a --threads 1 --checkpoint 0 {} &
      wait_until '[[ $(cat a/parts/*.checkpoint 2>/dev/null | cksum) != "$before" ]]'
      kill -s "$signal" $!
      wait $! && exit 1 || test $? = "$status"
    }}
    stop_run USR1 75 "${{launcher[@]}}" 3
    stop_run USR2 75
    stop_run TERM 75
    stop_run KILL 137)sh",
                                                      long_fit_overrides));
  check_contains(result.err, {"stopped by a signal", "from its checkpoint"});
  check_contains(run("status a").out, {"0 of 1", "started: "});
  check_contains(run(std::string("run a.yaml --out a") + long_fit_overrides, 2).err,
                 {"from its checkpoint"});
  check_equals_serial_run("a", long_fit_overrides);
  BOOST_TEST(find_files("a", ".checkpoint").empty());
}

BOOST_FIXTURE_TEST_CASE(train_resumes_selection_from_checkpoint, OrbitStudyFixture) {
  const std::string train_command =
      "train a.yaml --set 'sweep={}' --set model.rounds=60 --set 'select.model.radii=[3, 4, 5]'";
  run_script(fmt::format(R"sh(
    ballast {0} --out a --checkpoint 0 &
    wait_until 'compgen -G "a/*.checkpoint"'
    kill -USR1 $!
    wait $! && exit 1 || test $? = 75
    ballast {0} --out a 2>&1 | grep 'from its checkpoint'
    ballast {0} --out b
    test -z "$(h5diff --exclude-path /run a/model.h5 b/model.h5 2>&1)")sh",
                         train_command));
}

BOOST_FIXTURE_TEST_CASE(corrupt_task_and_cache_files_are_recomputed, OrbitStudyFixture) {
  run("run a.yaml --out a");
  flip_bit(*find_files("a/parts", ".h5").begin());
  flip_bit(*find_files("cache", ".h5").begin());
  fs::resize_file(*find_files("a/parts", ".h5").rbegin(), 0);
  fs::resize_file(*find_files("cache", ".h5").rbegin(), 100);
  check_contains(run("status a").out, {"10 of 12", "corrupt: "});
  check_contains(run("run a.yaml --out a", 2).err, {"is corrupt", "10 of 12", "diagrams of"});
  check_equals_serial_run("a");
}

BOOST_AUTO_TEST_SUITE_END()
