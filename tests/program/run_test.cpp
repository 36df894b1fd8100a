#include "program/rings_fixture.hpp"

#include <cmath>
#include <numeric>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(run_test)

BOOST_FIXTURE_TEST_CASE(summary_matches_stored_predictions, RingsFixture) {
  check_contains(run("run a.yaml --out a").out, {"accuracy", "majority_accuracy", "roc_auc"});
  const DataTree result = read_results("a", "cases/0");
  const StringVector& labels = result.get_group("items").get_strings("label");
  DoubleVector accuracy_by_repeat(2);
  for (const auto& [task_name, task_result] : result.get_group("tasks").groups) {
    const Int64Vector& test_indices = task_result.get_int64s("test_items");
    size_t correct_count = 0;
    for (size_t i = 0; i < test_indices.size(); ++i)
      correct_count +=
          task_result.get_strings("predictions")[i] == labels.at(test_indices[i]) ? 1 : 0;
    BOOST_TEST(task_result.get_doubles("accuracy_by_round").back() ==
               divide_as_double(correct_count, test_indices.size()));
    BOOST_TEST(std::cmp_equal(
        task_result.get_int64s("confusion")[0] + task_result.get_int64s("confusion")[3],
        correct_count));
    accuracy_by_repeat.at(task_result.get_int64("repeat")) +=
        divide_as_double(correct_count, 3 * test_indices.size());
  }
  const CsvRow row = read_summary_row("a", "accuracy");
  BOOST_TEST(std::abs(std::stod(row.at("mean")) -
                      std::midpoint(accuracy_by_repeat[0], accuracy_by_repeat[1])) < 1e-12);
  BOOST_TEST(std::abs(std::stod(row.at("std")) -
                      std::abs(accuracy_by_repeat[0] - accuracy_by_repeat[1]) / std::sqrt(2)) <
             1e-12);
  BOOST_TEST(row.at("runs") == "6");
  BOOST_TEST(read_metric_mean("a", "accuracy") > 0.7);
  BOOST_TEST(read_metric_mean("a", "majority_accuracy") == 0.5);
}

BOOST_FIXTURE_TEST_CASE(diagrams_are_stored_before_later_stages, CliFixture) {
  write_file("square.csv", "id,x,y\ns,0,0\ns,0,1\ns,1,0\ns,1,1\n");
  write_file("a.yaml", R"(
experiment: diagrams
dataset: {type: table, path: square.csv}
pipeline: [{type: cech, dimensions: [0, 1]}, infinite_bars, merge, birth_persistence, {type: rips, prefix: rips_}]
)");
  run("run a.yaml --out a");
  const DataTree diagrams = read_results("a", "cases/0/diagrams");
  BOOST_CHECK(diagrams.get_group("H0").get_doubles("points") ==
              (DoubleVector{0, 0.5, 0, infinity}));
  BOOST_CHECK(diagrams.get_group("H0").get_doubles("weights") == (DoubleVector{3, 1}));
  BOOST_CHECK(diagrams.get_group("H1").get_int64s("offsets") == (Int64Vector{0, 1}));
  BOOST_TEST(diagrams.get_group("H1").get_string("unit") == "radius");
  const DataTree measures = read_results("a", "cases/0/measures");
  BOOST_TEST(!measures.groups.contains("H0"));
  BOOST_TEST(std::abs(measures.get_group("diagram").get_doubles("points").back() -
                      (std::sqrt(0.5) - 0.5)) < 1e-12);
}

BOOST_FIXTURE_TEST_CASE(run_reuses_matching_results_and_rejects_others, RingsFixture) {
  const std::string base_command = "run a.yaml --out a --set 'pipeline=[cech]' ";
  check_contains(run(base_command + "--set evaluation.repeats=1").err, {"diagrams of 60 items"});
  const ProcessResult extended_run = run(base_command + "--set 'sweep.model.rounds=[8, 3]'");
  check_contains(extended_run.err, {"3 of 12 tasks are done"});
  BOOST_TEST(!extended_run.err.contains("diagrams of"));
  BOOST_TEST(count_files("cache") == 2);  // one entry and the marker
  run("run a.yaml --out b --set 'pipeline=[cech]' --set 'sweep.model.rounds=[8, 3]'");
  BOOST_TEST(have_equal_results("a", "b"));

  check_fails(base_command, {"contains results of another config", "--overwrite"});
  std::filesystem::remove_all(get_path() / "b/parts");
  check_fails("run a.yaml --out b", {"--overwrite"});
  write_file("rings.csv", make_rings_csv(60, 5));
  check_fails(base_command + "--set 'sweep.model.rounds=[8, 3]'", {"other data"});
  check_contains(run(base_command + "--overwrite").err, {"diagrams of 60 items"});
  BOOST_TEST(count_files("a/parts") == 6);
}

BOOST_FIXTURE_TEST_CASE(finished_tasks_survive_failed_overwrite_and_missing_data, RingsFixture) {
  write_file("more.csv", make_rings_csv(20, 2));
  const std::string sweep_command =
      "run a.yaml --out a --set 'sweep.dataset.path=[rings.csv, more.csv]'";
  run(sweep_command);
  check_fails(sweep_command + " --overwrite --set 'pipeline=[log]'", {"stage 'log'"});
  std::filesystem::rename(get_path() / "more.csv", get_path() / "moved.csv");
  check_fails(sweep_command, {"more.csv", "restore the data"});
  std::filesystem::rename(get_path() / "moved.csv", get_path() / "more.csv");
  check_contains(run(sweep_command).err, {"12 of 12 tasks are done"});
}

BOOST_FIXTURE_TEST_CASE(sweep_continues_after_case_with_missing_data, RingsFixture) {
  check_fails("run a.yaml --out a --set 'sweep.dataset.path=[missing.csv, rings.csv]'",
              {"missing.csv"}, 2);
  BOOST_TEST(read_summary_row("a", "accuracy", 0).at("runs") == "0");
  BOOST_TEST(read_summary_row("a", "accuracy", 1).at("dataset.path") == "rings.csv");
  BOOST_TEST(read_metric_mean("a", "accuracy", 1) > 0.7);
}

BOOST_AUTO_TEST_SUITE_END()
