#include "program/cli_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(baselines_test)

BOOST_FIXTURE_TEST_CASE(saved_baseline_models_reproduce_run_predictions, CliFixture) {
  StringVector models{"{type: nearest_mean, representation: atol}",
                      "{type: trees, rounds: 30, columns: 1, representation: atol}",
                      "{type: trees, rounds: 30, method: forest, representation: image}"};
  if (BALLAST_HAS_LIBLINEAR) {
    models.emplace_back("{type: logistic}");
    models.emplace_back("{type: logistic, penalty: l1, representation: grid_landscape}");
  }
  if (BALLAST_HAS_LIBSVM) {
    models.emplace_back("{type: svm}");
    models.emplace_back("{type: svm, kernel: linear, representation: scale_space}");
  }
  std::string yaml_list;
  for (const std::string& model : models) yaml_list += model + ", ";
  std::string csv = "id,label,birth,death\n";
  for (size_t i = 0; i < 90; ++i) {
    const double jitter = divide_as_double(i * 37 % 90, 300);
    csv += fmt::format("{0},{1},{2},{3}\n{0},{1},0,{2}\n", i, i % 3, 1 + jitter,
                       divide_as_double(3 + 2 * (i % 3), 1) - jitter);
  }
  write_file("bars.csv", csv);
  write_file("a.yaml",
             "seed: 4\ndataset: {type: table, path: bars.csv, kind: diagram}\n"
             "evaluation: {type: holdout, repeats: 1}\nsweep: {model: [" +
                 yaml_list + "]}\n");
  run_on_one_and_three_ranks();
  for (size_t c = 0; c < models.size(); ++c) {
    const DataTree task_result = read_results("one", fmt::format("cases/{}/tasks/0", c));
    BOOST_CHECK_MESSAGE(task_result.get_group("metrics").get_double("accuracy") > 0.9, models[c]);
    check_predictions(run(fmt::format("predict one/results.h5 bars.csv --case {}", c)).out,
                      task_result);
  }
  check_fails("explain one/results.h5", {"no rules"}, 2);
}

BOOST_FIXTURE_TEST_CASE(baseline_grid_is_fitted_on_training_items_only, CliFixture) {
  write_file("a.pers", "0 0 1\n");
  write_file("b.pers", "0 0 2\n");
  write_file("far.pers", "0 0 50\n");
  write_file("empty.pers", "0 1 1\n");
  write_file(
      "list.csv",
      "file,label,split\na.pers,a,train\nb.pers,b,train\nfar.pers,b,test\nempty.pers,a,test\n");
  write_file(
      "a.yaml",
      "dataset: {type: files, path: list.csv}\nmodel: nearest_mean\nevaluation: given_split\n");
  run("run a.yaml --out a");
  BOOST_TEST(
      read_results("a", "cases/0/tasks/0/model/representation_state/H0").get_doubles("range") ==
      (DoubleVector{0, 2}));
  BOOST_TEST(read_metric_mean("a", "accuracy") == 1);
}

BOOST_AUTO_TEST_SUITE_END()
