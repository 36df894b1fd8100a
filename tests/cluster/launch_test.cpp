#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

#include <regex>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(launch_test)

BOOST_FIXTURE_TEST_CASE(memory_check_reports_required_rank_count, OrbitStudyFixture) {
  const std::string large_run_arguments =
      "a.yaml --out a --set dataset.per_class=100000 --set dataset.points=1000";
  const ProcessResult result = try_run(fmt::format("run {} --memory 1G", large_run_arguments), 2);
  BOOST_TEST(result.exit_status == 2);
  std::smatch rank_count_match;
  BOOST_REQUIRE(
      std::regex_search(result.err, rank_count_match, std::regex(R"(needs (\d+) ranks)")));
  // Each of 300,000 clouds has 1000 points in H0 and up to as many in H1, of 24 bytes each.
  BOOST_TEST(std::stoi(rank_count_match[1]) >= 8);
  BOOST_TEST(std::stoi(rank_count_match[1]) <= 20);
  BOOST_TEST(find_files("cache", ".h5").empty());
  check_fails(fmt::format("submit {} --memory 1G --dry-run", large_run_arguments),
              {"ranks with that much memory"});
  run(fmt::format("submit {} --memory 1G --dry-run --ranks {}", large_run_arguments,
                  rank_count_match[1].str()));
  check_fails(fmt::format("train {} --memory 1G --set 'sweep={{}}'", large_run_arguments),
              {"needs", "ranks"});
}

BOOST_FIXTURE_TEST_CASE(run_rejects_memory_below_per_rank_minimum, OrbitStudyFixture) {
  check_fails("run a.yaml --memory 10M", {"on every rank"});
}

BOOST_FIXTURE_TEST_CASE(memory_flag_requires_a_unit, OrbitStudyFixture) {
  check_fails("run a.yaml --memory 4", {"--memory", "4G"});
}

BOOST_FIXTURE_TEST_CASE(check_command_reports_insufficient_memory, OrbitStudyFixture) {
  check_contains(run("check a.yaml --memory 10M").out, {"cannot run"});
}

BOOST_FIXTURE_TEST_CASE(unconnected_mpi_processes_report_one_error, OrbitStudyFixture) {
  // The environment that the launcher of another MPI implementation sets.
  const ProcessResult result = run_script(R"(
    for rank in 0 1 2; do
      PMI_SIZE=3 PMI_RANK=$rank ballast run a.yaml && exit 1 || test $? = 2
    done)");
  check_contains(result.err, {"started 3 processes", "--mpi=pmix"});
  BOOST_TEST(result.err.find("processes") == result.err.rfind("processes"));
}

BOOST_FIXTURE_TEST_CASE(thread_count_is_limited_to_cores_unless_overridden, OrbitStudyFixture) {
  const ProcessResult result = run_script(R"sh(
    core=$(taskset -cp $$ | grep -oE '[0-9]+$')
    OMP_NUM_THREADS=64 taskset -c "$core" ballast run a.yaml --out a 2>&1
    taskset -c "$core" ballast run a.yaml --out b --threads 2)sh");
  BOOST_TEST(read_results("a", "run").get_int64s("threads").at(0) == 1);
  BOOST_TEST(!result.out.contains("warning"));
  check_contains(result.err, {"warning: ranks times threads exceed the cores"});
}

BOOST_FIXTURE_TEST_CASE(serial_processes_start_concurrently, OrbitStudyFixture) {
  const ProcessResult result = run_script(R"(
    for _ in {1..4}; do (for _ in {1..8}; do ballast --version; done) & jobs+=($!); done
    for job in "${jobs[@]}"; do wait "$job"; done
    OMPI_MCA_orte_tmpdir_base=/proc/nowhere ballast --version)");
  BOOST_TEST(result.err == "");
}

BOOST_AUTO_TEST_SUITE_END()
