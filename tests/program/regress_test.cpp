#include "program/cli_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(regress_test)

BOOST_FIXTURE_TEST_CASE(regress_outperforms_mean_baseline, CliFixture) {
  write_file("a.yaml", R"(
experiment: regress
dataset: {type: orbits, per_class: 20, points: 200, rates: [2, 2.5, 3, 3.5, 4]}
model: {boxes: 300}
evaluation: holdout
)");
  run("run a.yaml --out a");
  BOOST_TEST(read_metric_mean("a", "rmse") < 0.85 * read_metric_mean("a", "rmse_of_mean"));
  write_file("new.csv", "id,x,y\na,0.5,0.5\n");
  const double value =
      std::stod(parse_csv_rows(run("predict a/results.h5 new.csv").out).at(0).at("prediction"));
  BOOST_TEST((value > 1 && value < 5));
  check_fails("run a.yaml --out b --set model=bba", {"supports only classification"});
  write_file("rings.csv", make_rings_csv(10, 1));
  check_fails("run a.yaml --out b --set 'dataset={type: table, path: rings.csv}'",
              {"item 'ring0'", "regression requires finite numbers"});
}

BOOST_AUTO_TEST_SUITE_END()
