// DIR/predictions.csv, and the metrics that `predict` prints.

#include "program/cli_fixture.hpp"

#include <algorithm>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Item i has the label `labels[i % 2]`, and one point near i % 2.
std::string make_separable_csv(const StringVector& labels) {
  std::string csv = "id,label,x\n";
  for (size_t i = 0; i < 12; ++i)
    csv += fmt::format("i{},{},{}.00{}\n", i, labels[i % 2], i % 2, 10 + i);
  return csv;
}

struct PredictionsFixture : CliFixture {
  PredictionsFixture() {
    write_file("ab.csv", make_separable_csv({"a", "b"}));
    write_file("a.yaml",
               "dataset: {type: table, path: ab.csv}\nmodel: {type: trees, boxes: 50, rounds: 20}\n"
               "evaluation: {type: cross_validation, folds: 2, repeats: 2}\n");
  }

  [[nodiscard]] std::string read_predictions() const {
    return read_file(get_path() / "out/predictions.csv");
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(predictions_file_test, PredictionsFixture)

BOOST_AUTO_TEST_CASE(run_writes_score_columns_for_classes_of_all_cases) {
  write_file("bc.csv", make_separable_csv({"b", "=c"}));
  write_file("a.yaml",
             read_file(get_path() / "a.yaml") + "sweep: {dataset.path: [ab.csv, bc.csv]}\n");
  run("run a.yaml --out out");
  BOOST_TEST(read_predictions().starts_with(
      "case,repeat,fold,id,label,prediction,score_a,score_b,score_=c\n"));
  const std::vector<CsvRow> rows = parse_csv_rows(read_predictions());
  BOOST_REQUIRE(rows.size() == 2UZ * 2 * 12);
  for (const CsvRow& row : rows) {
    const bool is_odd = std::stoi(row.at("id").substr(1)) % 2 == 1;
    const bool is_first_case = row.at("case") == "0";
    const bool is_b = is_odd == is_first_case;
    BOOST_TEST(row.at("label") == (is_b ? "b" : (is_first_case ? "a" : "'=c")));
    BOOST_TEST(row.at("prediction") == row.at("label"));
    BOOST_TEST((std::stod(row.at("score_b")) > 0.5) == is_b);
    BOOST_TEST(row.at("score_a").empty() == !is_first_case);
  }
}

BOOST_AUTO_TEST_CASE(merge_writes_same_predictions_as_run) {
  run("run a.yaml --out out");
  const std::string expected = read_predictions();
  std::filesystem::remove(get_path() / "out/predictions.csv");
  run("merge out");
  BOOST_TEST(read_predictions() == expected);
}

BOOST_AUTO_TEST_CASE(regression_predictions_have_no_score_column) {
  write_file("ab.csv", make_separable_csv({"-1.5", "2.5"}));
  run("run a.yaml --out out --set experiment=regress");
  BOOST_TEST(read_predictions().starts_with("case,repeat,fold,id,label,prediction\n"));
  DoubleVector predictions;
  for (const CsvRow& row : parse_csv_rows(read_predictions())) {
    if (row.at("repeat") == "1" && row.at("fold") == "0")
      predictions.push_back(std::stod(row.at("prediction")));
  }
  BOOST_TEST(predictions == read_results("out", "cases/0/tasks/2").get_doubles("predictions"));
}

BOOST_AUTO_TEST_CASE(unsupervised_run_removes_stale_predictions) {
  run("run a.yaml --out out");
  write_file("b.yaml", "dataset: {type: table, path: ab.csv}\nexperiment: region_test\nboxes: 5\n");
  run("run b.yaml --out out --overwrite");
  BOOST_TEST(!exists(get_path() / "out/predictions.csv"));
}

BOOST_AUTO_TEST_CASE(predict_scores_only_labels_of_model) {
  run("train a.yaml --out fitted");
  write_file("new.csv", "id,label,x\np,a,0.0015\nq,b,1.0015\nr,b,0.0015\ns,z,0.0015\nt,,1\n");
  const ProcessResult result = run("predict fitted new.csv");
  BOOST_TEST(parse_csv_rows(result.out).size() == 5U);
  BOOST_TEST(result.err.contains("not scored: 1 of 5 items"), result.err);
  BOOST_TEST(result.err.contains("scored 3 of 5 items: accuracy 0.6667,"), result.err);
}

BOOST_AUTO_TEST_SUITE_END()
