#include <ballast/core/random.hpp>

#include "program/rings_fixture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(classify_test)

BOOST_FIXTURE_TEST_CASE(random_labels_score_at_chance, RingsFixture) {
  write_file("rings.csv", make_rings_csv(400, 3, /*has_random_labels=*/true));
  run("run a.yaml --out a --set evaluation.repeats=1 --set 'select={model.rounds: [1, 8], "
      "model.radii: [3, 10]}'");
  BOOST_TEST(std::abs(read_metric_mean("a", "balanced_accuracy") - 0.5) <
             0.08);  // three standard errors
  for (const char* model :
       {"{boxes: 300}", "{boxes: 300, method: forest, rounds: 30}", "{type: smooth, rounds: 2}"}) {
    run(fmt::format("run a.yaml --out b --overwrite --set evaluation.repeats=1 --set 'model={}'",
                    model));
    BOOST_TEST(std::abs(read_metric_mean("b", "balanced_accuracy") - 0.5) < 0.08);
  }
}

BOOST_FIXTURE_TEST_CASE(model_is_independent_of_test_items, RingsFixture) {
  const auto write_with_test_items = [&](const std::string& test_rows) {
    std::string csv = "id,label,x,y,split\n";
    for (const CsvRow& row : parse_csv_rows(make_rings_csv(30, 4))) {
      csv += fmt::format("{},{},{},{},train\n", row.at("id"), row.at("label"), row.at("x"),
                         row.at("y"));
    }
    write_file("rings.csv", csv + test_rows);
  };
  const std::string overrides = " --set evaluation=given_split --set 'select.model.radii=[3, 10]'";
  write_with_test_items("a,wide,0,1,test\nb,narrow,1,0,test\n");
  run("run a.yaml --out a" + overrides);
  write_with_test_items("a,narrow,500,1,test\na,narrow,9,9,test\nb,narrow,-70,0,test\n");
  run("run a.yaml --out b" + overrides);
  BOOST_CHECK(read_results("a", "cases/0/tasks/0/model") ==
              read_results("b", "cases/0/tasks/0/model"));
}

BOOST_FIXTURE_TEST_CASE(selection_scores_of_truncated_fit_match_shorter_fits, RingsFixture) {
  run("run a.yaml --out a --set 'select.model.rounds=[2, 8]'");
  run("run a.yaml --out b --set 'select.model.rounds=[1, 2]'");
  const auto read_selection_scores = [&](const char* output_directory) {
    return read_results(output_directory, "cases/0/tasks/1/model/selection").get_doubles("scores");
  };
  BOOST_TEST(read_selection_scores("a")[0] == read_selection_scores("b")[1]);
}

BOOST_FIXTURE_TEST_CASE(default_model_classifies_small_separable_dataset, CliFixture) {
  Random random{Seed(1)};
  std::string csv = "id,label,x,y\n";
  for (int point = 0; point < 14 * 20; ++point) {
    const int item = point / 20;
    csv += fmt::format("i{},{},{},{}\n", item, item % 2, 20 * (item % 2) + random.normal(),
                       random.normal());
  }
  write_file("far.csv", csv);
  write_file("a.yaml", "dataset: {type: table, path: far.csv}");
  run("run a.yaml --out a");
  BOOST_TEST(read_metric_mean("a", "accuracy") == 1);
}

BOOST_FIXTURE_TEST_CASE(accuracy_is_invariant_to_scaling_and_translation, RingsFixture) {
  for (const char* pipeline : {"[]", "[cech]"}) {
    DoubleVector accuracies;
    for (const auto& [scale, shift] :
         {std::pair(1.0, 0.0), std::pair(1e-6, 0.0), std::pair(1e6, 0.0), std::pair(1.0, 1e6)}) {
      std::string csv = "id,label,x,y\n";
      for (const CsvRow& row : parse_csv_rows(make_rings_csv(60, 1))) {
        csv += fmt::format("{},{},{},{}\n", row.at("id"), row.at("label"),
                           std::stod(row.at("x")) * scale + shift,
                           std::stod(row.at("y")) * scale + shift);
      }
      write_file("rings.csv", csv);
      run(fmt::format("run a.yaml --out a --overwrite --set 'pipeline={}'", pipeline));
      accuracies.push_back(read_metric_mean("a", "accuracy"));
    }
    BOOST_TEST(std::ranges::max(accuracies) - std::ranges::min(accuracies) < 0.04);
  }
}

BOOST_AUTO_TEST_SUITE_END()
