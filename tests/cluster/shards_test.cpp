#include "cluster/orbit_study_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;
namespace fs = std::filesystem;

BOOST_AUTO_TEST_SUITE(shards_test)

BOOST_FIXTURE_TEST_CASE(concurrent_shards_merge_to_serial_results, OrbitStudyFixture) {
  // More shards than tasks, so that some have none.
  run_script(R"(
    for i in {0..13}; do ballast run a.yaml --out a --shard $i/14 & jobs+=($!); done
    for job in "${jobs[@]}"; do wait "$job"; done)");
  BOOST_TEST(!fs::exists(get_path() / "a/results.h5"));
  check_contains(run("status a").out, {"12 of 12 tasks are done", "`ballast merge`"});
  check_contains(run("merge a", 2).out, {"rectangles", "accuracy"});
  check_contains(run("status a").out, {"results.h5 contains all of them"});
  check_equals_serial_run("a");
  BOOST_TEST(read_results("a", "run").get_strings("task_processor").size() == 12U);
}

BOOST_FIXTURE_TEST_CASE(merge_rejects_missing_foreign_or_corrupt_task_files, OrbitStudyFixture) {
  run("run a.yaml --out a --shard 0/3");
  run("run a.yaml --out a --shard 2/3", 2);
  check_fails("merge a", {"8 of 12", "missing: case 1 (rectangles): repeat", "of shard 1/3"}, 2);
  check_fails("run a.yaml --out a --shard 1/3 --set seed=2", {"another config"});
  run("run a.yaml --out a --shard 1/3");

  run("run a.yaml --out b --shard 0/12 --set seed=2");
  const fs::path foreign_file = *find_files("b/parts", ".h5").begin();
  fs::copy(foreign_file, get_path() / "a/parts");
  check_fails("merge a", {"another config", foreign_file.filename().string()});
  const fs::path overwritten_file =
      *find_files("a/parts", ".h5").begin() == get_path() / "a/parts" / foreign_file.filename()
          ? *find_files("a/parts", ".h5").rbegin()
          : *find_files("a/parts", ".h5").begin();
  fs::copy(foreign_file, overwritten_file, fs::copy_options::overwrite_existing);
  check_fails("merge a --overwrite", {"corrupt: ", overwritten_file.filename().string()});
  BOOST_TEST(!fs::exists(get_path() / "a/results.h5"));

  fs::remove(get_path() / "a/parts" / foreign_file.filename());
  check_contains(run("run a.yaml --out a").err, {"is corrupt", "11 of 12 tasks are done"});
  check_equals_serial_run("a");
}

BOOST_FIXTURE_TEST_CASE(merge_rejects_directory_without_manifest, OrbitStudyFixture) {
  check_fails("merge nowhere", {"nowhere", "contains no run"});
}

BOOST_FIXTURE_TEST_CASE(shard_flag_rejects_invalid_values, OrbitStudyFixture) {
  for (const char* shard : {"3/3", "1", "a/2", "0/0", "-1/2"})
    check_fails(std::string("run a.yaml --shard=") + shard, {"--shard", "I/N"});
}

BOOST_FIXTURE_TEST_CASE(merge_uses_manifest_instead_of_changed_inputs, CliFixture) {
  write_file("base/rings.csv", make_rings_csv(30, 1));
  write_file("base/base.yaml", "dataset: {type: table, path: rings.csv}\npipeline: [cech]");
  write_file("a.yaml",
             "extends: base/base.yaml\nmodel: {type: bba, rounds: 2}\nevaluation: {folds: 2}");
  run("run a.yaml --out one");
  run("run a.yaml --out a --shard 0/1");
  fs::remove(get_path() / "a.yaml");
  write_file("base/rings.csv", make_rings_csv(30, 2));
  run("merge a");
  BOOST_TEST(have_equal_results("one", "a"));

  fs::remove_all(get_path() / "cache");
  check_fails("merge a", {"the data has changed"});
  write_file("base/rings.csv", make_rings_csv(30, 1));
  run("merge a");
  BOOST_TEST(have_equal_results("one", "a"));
}

BOOST_FIXTURE_TEST_CASE(item_cache_key_depends_on_build_but_not_on_path, OrbitStudyFixture) {
  write_file("rings.csv", make_rings_csv(30, 1));
  write_file("b.yaml",
             "dataset: {type: table, path: rings.csv}\npipeline: [cech]\nexperiment: diagrams");
  check_contains(run("run b.yaml --out a").err, {"diagrams of 30"});
  const ProcessResult equivalent_path_result =
      run("run b.yaml --out b --set dataset.path=./rings.csv");
  BOOST_TEST(!equivalent_path_result.err.contains("diagrams of"));
  check_contains(run_script(R"sh(
    cp "$(command -v ballast)" other && echo >>other
    ./other run b.yaml --out a && exit 1 || test $? = 2
    ./other merge a && exit 1 || test $? = 2
    ./other run b.yaml --out c)sh")
                     .err,
                 {"results of another build", "started by another build", "diagrams of 30"});
}

BOOST_FIXTURE_TEST_CASE(suite_runs_members_directly_or_in_shards, OrbitStudyFixture) {
  write_file("lost.yaml", "dataset: {type: table, path: lost.csv}");
  write_file("all.yaml", R"(
suite:
  lost: lost.yaml
  plain: a.yaml
  short: {config: a.yaml, set: [model.rounds=2]}
)");
  check_fails("run all.yaml --out a", {"lost.csv"}, 2);
  check_equals_serial_run("a/short", "--set model.rounds=2");
  check_fails("run all.yaml --out b --shard 0/2", {"lost.csv"});
  check_fails("merge b", {"b/plain: 6 of 12", "b/short: 6 of 12"});
  check_fails("run all.yaml --out b --shard 1/2", {"lost.csv"});
  run("merge b");
  BOOST_TEST(have_equal_results("a/plain", "b/plain"));
  write_file("suite.yaml", "suite: {plain: a.yaml}  # mine");
  check_fails("run suite.yaml --out .", {"suite.yaml: is an input"});
  check_fails("run suite.yaml --out a/plain", {"contains a run"});
}

BOOST_FIXTURE_TEST_CASE(read_suite_rejects_invalid_member_name, OrbitStudyFixture) {
  write_file("bad.yaml", "suite: {../up: a.yaml}");
  check_fails("run bad.yaml", {"bad.yaml:1", "directory name"});
}

BOOST_AUTO_TEST_SUITE_END()
