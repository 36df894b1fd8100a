#include <ballast/config/yaml.hpp>

#include "cluster/orbit_study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct StatusFixture : OrbitStudyFixture {
  StatusFixture() { write_file("a.yaml", tiny_config); }

  /// Checks the state and the exit status for the directory `a`, and returns the run's entry.
  ConfigNode check_state(const std::string& expected_state, int expected_exit_status) const {
    const ProcessResult result =
        run_shell("PATH=$PWD/mocks:$PATH '" + get_program_path() + "' status a --format json");
    BOOST_TEST(result.exit_status == expected_exit_status);
    ConfigNode entry = parse_yaml(result.out, "status")["runs"].children.at(0);  // JSON is YAML
    BOOST_TEST(entry["state"].as_string() == expected_state);
    return entry;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(status_test, StatusFixture)

BOOST_AUTO_TEST_CASE(status_reports_each_state_of_a_sharded_run) {
  run("run a.yaml --out a --shard 0/2");
  const ConfigNode entry = check_state("incomplete", 0);
  BOOST_TEST(entry["done_count"].as_size() == 1U);
  BOOST_TEST(entry["task_count"].as_size() == 2U);
  run("run a.yaml --out a --shard 1/2");
  check_state("unmerged", 0);
  run("merge a");
  check_state("complete", 0);
}

BOOST_AUTO_TEST_CASE(status_marks_results_outdated_after_failed_overwrite) {
  run("run a.yaml --out a");
  check_fails("run a.yaml --out a --overwrite --set 'pipeline=[{type: log, offset: -9}]'", {"log"});
  const ConfigNode entry = check_state("failed", 1);
  check_contains(entry["errors"].as_strings().at(0), {"stage 'log'"});
  BOOST_TEST(entry["has_outdated_results"].as_bool());
  check_contains(run("table a").err, {"results.h5 is from an earlier run"});
  run("run a.yaml --out a");
  check_state("complete", 0);
}

BOOST_AUTO_TEST_CASE(status_reports_dequeued_jobs_without_results_as_failed) {
  run_script(std::string(mock_slurm_script) + "ballast submit a.yaml --out a");
  BOOST_TEST(check_state("running", 0)["jobs"].children.at(1)["states"]["pending"].as_size() == 1U);
  std::filesystem::remove(get_path() / "queued");
  write_file("a/slurm/1/tasks-0.log", "*** JOB 2 ON n1 CANCELLED ***\nlater output\n");
  check_contains(check_state("failed", 1)["errors"].as_strings().at(0), {"job 2_0", "CANCELLED"});
}

BOOST_AUTO_TEST_SUITE_END()
