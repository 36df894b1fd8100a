#include <ballast/config/yaml.hpp>

#include "api/samples.hpp"
#include "program/cli_fixture.hpp"

#include <fmt/core.h>

#include <numeric>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// The same overlapping classes as a table file and as a Sample.
struct ParityFixture : CliFixture {
  ParityFixture() {
    const std::string csv = make_rings_csv(30, 1);
    write_file("training.csv", csv);
    training_sample = parse_sample(csv);
  }

  static Sample parse_sample(const std::string& csv) {
    Sample sample;
    std::string last_id;
    for (const CsvRow& row : parse_csv_rows(csv)) {
      if (std::exchange(last_id, row.at("id")) != row.at("id"))
        sample.add(Measure{2}, row.at("label"));
      sample.entries.back().measure.add({std::stod(row.at("x")), std::stod(row.at("y"))});
    }
    return sample;
  }

  void write_config(const FitOptions& options) const {
    std::string yaml =
        fmt::format("experiment: {}\nseed: {}\ndataset: {{type: table, path: training.csv}}\n",
                    options.is_regression ? "regress" : "classify", options.seed);
    for (const auto& [key, value] : {std::pair("pipeline", options.pipeline),
                                     {"model", options.model},
                                     {"select", options.select},
                                     {"evaluation", options.evaluation}}) {
      if (!value.empty()) yaml += fmt::format("{}: {}\n", key, value);
    }
    write_file("a.yaml", yaml);
  }

  /// Returns the tree of `model` without the entries that describe how files are read.
  static DataTree strip_reader_settings(const FittedModel& model) {
    DataTree tree = model.to_tree();
    ConfigNode config = parse_yaml(tree.get_string("config"), "config");
    config.erase("dataset");
    tree.attributes["config"] = to_yaml(config);
    tree.groups.erase("reading");
    return tree;
  }

  void check_fit_equals_train(const FitOptions& options) const {
    BOOST_TEST_INFO_SCOPE(options.pipeline << ' ' << options.model);
    write_config(options);
    run("train a.yaml --out a --overwrite");
    const FittedModel model = FittedModel::fit({}, training_sample, options);
    BOOST_CHECK(strip_reader_settings(model) ==
                strip_reader_settings(FittedModel::load(get_path() / "a/model.h5")));

    const std::string csv = make_rings_csv(10, 2);
    write_file("new.csv", csv);
    const std::string output = run("predict a/model.h5 new.csv").out;
    std::string expected_rows;
    for (size_t i = 0; const Answer& answer : model.predict({}, parse_sample(csv))) {
      expected_rows += fmt::format("ring{},{}", i++, answer.label);
      for (const double score : answer.scores) expected_rows += fmt::format(",{}", score);
      expected_rows += fmt::format(",{},{},{}\n", answer.point_count, answer.novelty.score,
                                   answer.novelty.is_outlier());
    }
    BOOST_TEST(output.substr(output.find('\n') + 1) == expected_rows);
    model.save(get_path() / "saved.h5");
    BOOST_TEST(run("predict saved.h5 new.csv").out == output);
  }

  Sample training_sample;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(api_parity_test, ParityFixture)

BOOST_AUTO_TEST_CASE(fit_equals_train_for_every_model_type) {
  for (const FitOptions& options : list_model_options()) check_fit_equals_train(options);
}

BOOST_AUTO_TEST_CASE(fit_equals_train_with_default_options) { check_fit_equals_train({}); }

BOOST_AUTO_TEST_CASE(fit_equals_train_with_subsample) {
  for (const char* pipeline :
       {"[{type: subsample, points: 15}, cech]", "[standardise, {type: subsample, points: 15}]"})
    check_fit_equals_train({.pipeline = pipeline, .model = small_trees, .seed = 7});
}

BOOST_AUTO_TEST_CASE(fit_equals_train_with_select) {
  check_fit_equals_train(
      {.pipeline = "[standardise, cech]",
       .model = "{type: bba, centre_count: 10}",
       .select = "{model.rounds: [1, 4], pipeline.standardise.enabled: [true, false]}"});
}

BOOST_AUTO_TEST_CASE(fit_equals_train_in_regression) {
  std::string csv = "id,label,x,y\n";
  for (const CsvRow& row : parse_csv_rows(make_rings_csv(30, 1))) {
    csv += fmt::format("{},{},{},{}\n", row.at("id"), row.at("label") == "wide" ? 1.2 : 1,
                       row.at("x"), row.at("y"));
  }
  write_file("training.csv", csv);
  training_sample = parse_sample(csv);
  check_fit_equals_train({.model = small_trees, .is_regression = true});
}

BOOST_AUTO_TEST_CASE(cross_validate_equals_run) {
  const FitOptions options{.pipeline = "[{type: subsample, points: 15}, standardise]",
                           .model = small_trees,
                           .seed = 7,
                           .select = "{model.depth: [1, 2]}",
                           .evaluation = "{type: cross_validation, folds: 3, repeats: 2}"};
  write_config(options);
  run("run a.yaml --out a");
  const CrossValidationResult result = cross_validate({}, training_sample, options);
  BOOST_REQUIRE(result.folds.size() == 6);
  for (size_t task_index = 0; const auto& fold : result.folds) {
    const DataTree task_result = read_results("a", fmt::format("cases/0/tasks/{}", task_index++));
    BOOST_TEST(task_result.get_indices("test_items", fold.test_indices.size(), 30) ==
               fold.test_indices);
    BOOST_TEST(task_result.get_doubles("scores") == fold.predictions.scores);
    BOOST_TEST(task_result.get_group("metrics").get_double("accuracy") ==
               fold.metrics.at("accuracy"));
  }
  BOOST_TEST(result.repeat_metrics.at(0).contains("roc_auc"));
  for (const auto& [metric, first_value] : result.repeat_metrics.at(0)) {
    BOOST_TEST_INFO_SCOPE(metric);
    check_near(read_metric_mean("a", metric),
               std::midpoint(first_value, result.repeat_metrics.at(1).at(metric)));
  }
}

BOOST_AUTO_TEST_SUITE_END()
