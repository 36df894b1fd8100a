#include "program/rings_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(predict_test)

BOOST_FIXTURE_TEST_CASE(predict_on_raw_input_matches_run_predictions, RingsFixture) {
  run("run a.yaml --out a");
  const DataTree task_result = read_results("a", "cases/0/tasks/4");
  const std::string csv = run("predict a/results.h5 rings.csv --task 4").out;
  check_predictions(csv, task_result);
  const auto rows = parse_csv_rows(csv);
  for (size_t i = 0; const auto item_index : task_result.get_int64s("test_items")) {
    BOOST_TEST(std::stod(rows.at(item_index).at("score_wide")) ==
               task_result.get_doubles("scores")[2 * i++ + 1]);
  }
  BOOST_TEST(run("predict a/results.h5 rings.csv --task 4", 3).out == csv);
}

BOOST_FIXTURE_TEST_CASE(trained_model_predicts_items_with_matching_columns, RingsFixture) {
  check_contains(run("train a.yaml --out a --set 'select.model.rounds=[1, 8]'").err,
                 {"selected model.rounds="});
  write_file("new.csv", make_rings_csv(100, 2));
  const auto rows = parse_csv_rows(run("predict a/model.h5 new.csv").out);
  size_t correct_count = 0;
  for (size_t i = 0; i < rows.size(); ++i)
    correct_count += rows[i].at("prediction") == (i % 2 == 0 ? "wide" : "narrow") ? 1 : 0;
  BOOST_TEST(correct_count > 70U);
  write_file("bare.csv", "y,x,id\n0,1,=1+1\n");
  BOOST_TEST(parse_csv_rows(run("predict a/model.h5 bare.csv").out).at(0).at("id") == "'=1+1");
  write_file("other.csv", "id,x,z\na,0,1\n");
  check_fails("predict a/model.h5 other.csv", {"other.csv", "z"});
  check_fails("train a.yaml --out a", {"another model", "--overwrite"});
}

BOOST_AUTO_TEST_SUITE_END()
