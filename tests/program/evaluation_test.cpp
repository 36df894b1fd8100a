#include <ballast/estimators/labels.hpp>

#include "program/cli_fixture.hpp"
#include "program/cohort_table.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

struct EvaluationFixture : CliFixture {
  /// Writes one cloud for each numeric label in `labels`, translated in proportion to the label.
  void write_study(const StringVector& labels, const std::string& extra_yaml) const {
    CohortTable table(Seed(1));
    for (const std::string& label : labels)
      table.add_item(label, table.draw_points(10, 3 * std::stod(label)));
    write_file("data.csv", table.get_csv());
    write_file("a.yaml", "dataset: {type: table, path: data.csv}\n" + extra_yaml);
  }
};

StringVector make_labels(size_t item_count, size_t run_length) {
  StringVector labels;
  for (size_t i = 0; i < item_count; ++i) labels.push_back(std::to_string(i / run_length));
  return labels;
}

bool is_continuous(const StringVector& labels) {
  std::vector<ItemMetadata> items;
  for (const std::string& label : labels) items.push_back({.label = label});
  return has_continuous_labels(items);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(evaluation_test)

BOOST_FIXTURE_TEST_CASE(regression_summary_pools_the_stored_predictions, EvaluationFixture) {
  write_study(make_labels(12, 1),
              "experiment: regress\nmodel: {boxes: 30, rounds: 20}\n"
              "sweep: {evaluation: [{folds: 4}, {folds: 12}, leave_one_out]}\n");
  run("run a.yaml --out a");
  for (const size_t case_index : {0, 1, 2}) {
    double squared_error_sum = 0;
    const DataTree tasks = read_results("a", fmt::format("cases/{}/tasks", case_index));
    for (const auto& [task_name, task_result] : tasks.groups) {
      for (size_t i = 0; const auto item_index : task_result.get_int64s("test_items"))
        squared_error_sum += std::pow(
            task_result.get_doubles("predictions")[i++] - static_cast<double>(item_index), 2);
    }
    check_near(read_metric_mean("a", "rmse", case_index), std::sqrt(squared_error_sum / 12));
    check_near(read_metric_mean("a", "r2", case_index), 1 - squared_error_sum / 143);
  }
}

BOOST_FIXTURE_TEST_CASE(table_difference_matches_pooled_metrics, EvaluationFixture) {
  write_study(make_labels(12, 1),
              "experiment: regress\nmodel: {boxes: 30}\nevaluation: leave_one_out\n"
              "sweep: {model.rounds: [1, 20]}\n");
  run("run a.yaml --out a");
  const CsvRow row = parse_csv_rows(run("table a --format csv --metric r2").out).at(1);
  check_near(std::stod(row.at("difference (95% interval)")),
             read_metric_mean("a", "r2", 1) - read_metric_mean("a", "r2", 0), 1e-9);
  BOOST_TEST(std::stod(row.at("p")) < 1);
}

BOOST_FIXTURE_TEST_CASE(leave_one_out_defines_every_classification_metric, EvaluationFixture) {
  write_study(make_labels(10, 5),
              "model: {type: nearest_mean, representation: atol}\nevaluation: {folds: 10}\n");
  run("run a.yaml --out a");
  for (const char* metric : {"accuracy", "f1", "roc_auc", "sensitivity", "specificity"})
    BOOST_TEST(read_metric_mean("a", metric) == 1);
  BOOST_TEST(read_metric_mean("a", "majority_accuracy") == 0.5);
}

BOOST_FIXTURE_TEST_CASE(summary_of_one_repeat_has_no_standard_deviation, EvaluationFixture) {
  write_study(make_labels(10, 5),
              "model: {type: bba, rounds: 1}\nsweep: {evaluation: [holdout, cross_validation]}\n");
  BOOST_TEST(!run("run a.yaml --out a").out.contains("±"));
  for (const size_t case_index : {0, 1})
    BOOST_TEST(read_summary_row("a", "accuracy", case_index).at("std").empty());
}

BOOST_AUTO_TEST_CASE(find_positive_class_uses_names_then_label_order) {
  const std::vector<std::pair<std::string, std::string>> negative_and_positive{
      {"0", "1"},
      {"-1", "0"},
      {"2", "10"},
      {"FALSE", "TRUE"},
      {"no", "yes"},
      {"normal", "AML"},
      {"Healthy donor", "CD"},
      {"untreated", "treated"},
      {"unexposed", "exposed"},
      {"healthy", "unhealthy"},
      {"healthy", "not healthy"},
      {"non_cancer", "cancer"},
      {"other", "case"},
      {"cat", "dog"}};
  for (const auto& [negative, positive] : negative_and_positive) {
    const StringVector classes = sort_class_labels({negative, positive});
    BOOST_TEST(classes.at(find_positive_class(classes).value_or(2)) == positive);
  }
}

BOOST_FIXTURE_TEST_CASE(positive_class_appears_in_every_output, EvaluationFixture) {
  StringVector labels(5, "0");
  labels.resize(14, "1");
  write_study(labels, "model: {type: bba, rounds: 1}\n");
  check_contains(run("run a.yaml --out s/a").out, {"positive class: 1"});
  BOOST_TEST(read_summary_row("s/a", "sensitivity").at("positive") == "1");
  BOOST_TEST(parse_csv_rows(run("table s/a --format csv").out).at(0).at("positive class") == "1");
  check_contains(read_file(get_path() / "s/a/report.html"), {"The positive class is"});
  write_file("s/suite.yaml",
             "suite: {a: a.yaml}\n"
             "tables: {t: {rows: [{name: r}], columns: [{name: c, member: a, metric: f1}]}}\n");
  check_contains(run("table s").out, {"The positive class is '1'."});
}

BOOST_FIXTURE_TEST_CASE(table_does_not_compare_sensitivities_of_different_classes,
                        EvaluationFixture) {
  write_study(make_labels(10, 5),
              "model: {type: bba, rounds: 1}\nsweep: {evaluation.positive: [0, 1]}\n");
  run("run a.yaml --out a");
  check_contains(run("table a").out, {"against row"});
  BOOST_TEST(!run("table a --metric sensitivity").out.contains("against row"));
}

BOOST_AUTO_TEST_CASE(has_continuous_labels_is_false_for_class_codes) {
  StringVector ages;
  for (size_t i = 0; i < 200; ++i) ages.push_back(std::to_string(20 + i % 50));
  BOOST_TEST(is_continuous(ages));
  BOOST_TEST(is_continuous(make_labels(8, 1)));
  BOOST_TEST(!is_continuous(make_labels(200, 4)));
  BOOST_TEST(!is_continuous({"0.1", "0.1", "0.5", "0.5", "2.5", "2.5"}));
}

BOOST_FIXTURE_TEST_CASE(classifier_rejects_distinct_numbers_as_classes, EvaluationFixture) {
  write_study(make_labels(12, 1), "");
  for (const char* command : {"run", "train"})
    check_fails(fmt::format("{} a.yaml", command), {"12 distinct numbers", "experiment: regress"});
}

BOOST_FIXTURE_TEST_CASE(class_with_one_group_is_rejected_by_name, EvaluationFixture) {
  CohortTable table(Seed(1));
  for (size_t i = 0; i < 14; ++i)
    table.add_item(i < 12 ? "common" : "rare", table.draw_points(4), std::to_string(i / 2));
  write_file("data.csv", table.get_csv());
  write_file("a.yaml", "dataset: {type: table, path: data.csv}\n");
  check_fails("run a.yaml", {"class 'rare' has only 1 group (2 items)", "exclude the class"});
}

BOOST_AUTO_TEST_SUITE_END()
