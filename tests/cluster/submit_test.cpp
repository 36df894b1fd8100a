#include "cluster/orbit_study_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(submit_test)

BOOST_FIXTURE_TEST_CASE(submit_dry_run_prints_jobs_without_writing_files, OrbitStudyFixture) {
  const std::string site_file = (get_source_directory() / "slurm/site.yaml").string();
  const ProcessResult result =
      run(fmt::format("submit a.yaml --out a --dry-run --site '{}' --partition short "
                      "--tasks-per-element 4 --throttle 2",
                      site_file));
  check_contains(result.out,
                 {"--partition=short", "--account=my-project", "--array=0-2%2", "--ntasks=64",
                  "--ntasks=8", "--cpus-per-task=2", "--mem-per-cpu=2048M",
                  "module load gcc openmpi hdf5\n} || exit", "afterok:JOB1", "afterany:JOB2"});
  BOOST_TEST(!std::filesystem::exists(get_path() / "a"));
  BOOST_TEST(!std::filesystem::exists(get_path() / "cache"));
}

BOOST_FIXTURE_TEST_CASE(submit_omits_completed_tasks, OrbitStudyFixture) {
  run("run a.yaml --out a --set evaluation.repeats=1");
  const ProcessResult resumed_result = run("submit a.yaml --out a --dry-run --tasks-per-element 1");
  check_contains(resumed_result.out, {"--array=0-5%"});
  BOOST_TEST(!resumed_result.out.contains("--cache-only"));
  check_contains(run("submit a.yaml --out a --dry-run --set evaluation.repeats=1").out,
                 {"nothing is left"});
}

BOOST_FIXTURE_TEST_CASE(submit_serialises_jobs_that_share_diagrams, OrbitStudyFixture) {
  write_file("b.yaml", "extends: a.yaml\nmodel: {rounds: 3}");
  const ProcessResult result = run("submit a.yaml b.yaml --out both --dry-run --elements 1");
  check_contains(result.out,
                 {"afterany:JOB1", "afterok:JOB4", "-b/slurm/1/merge.sbatch", "--array=0-0%"});
}

BOOST_FIXTURE_TEST_CASE(submit_rejects_duplicate_configs, OrbitStudyFixture) {
  check_fails("submit a.yaml a.yaml --dry-run", {"two configs"});
}

BOOST_FIXTURE_TEST_CASE(submit_rejects_invalid_site_options, OrbitStudyFixture) {
  write_file("site.yaml", "partition: \"a\\n#SBATCH --exclusive\"");
  check_fails("submit a.yaml --dry-run --site site.yaml", {"site.yaml:1", "partition"});
  write_file("site.yaml", "partiton: a");
  check_fails("submit a.yaml --dry-run --site site.yaml", {"site.yaml:1", "partition"});
  check_fails("submit a.yaml --dry-run --account 'a b'", {"--account"});
  check_fails("submit a.yaml --dry-run --time 2:00", {"--time", "no time"});
  check_fails("submit a.yaml --dry-run --nodes 4 --ranks 2",
              {"2 ranks are fewer than the 4 nodes"});
  run("submit a.yaml --dry-run --time 0-1 --sbatch=--qos=long");
}

BOOST_AUTO_TEST_SUITE_END()
