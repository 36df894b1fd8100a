#include "program/cli_fixture.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(unsupervised_test)

BOOST_FIXTURE_TEST_CASE(unlabelled_diagrams_give_tables_and_figures, CliFixture) {
  write_file("bars.csv",
             "id,birth,death\na,0,10\nb,0,10.5\nc,0,11\nd,0,30\ne,0,30.5\n=<f>,0,31\ng,0,200\n");
  write_file("a.yaml",
             "experiment: cluster\ndataset: {type: table, path: bars.csv, kind: diagram}\n"
             "representation: bottleneck\n");
  run_on_one_and_three_ranks();
  const auto rows = parse_csv_rows(read_file(get_path() / "one/item_results.csv"));
  std::string clusters;
  std::string flags;
  for (const CsvRow& row : rows) {
    clusters += row.at("cluster");
    flags += row.at("is_outlier");
  }
  BOOST_TEST(clusters == "0001112");
  BOOST_TEST(flags == "0000001");
  BOOST_TEST(rows.at(5).at("id") == "'=<f>");
  check_contains(
      read_file(get_path() / "one/report.html"),
      {"embedding-cluster.svg", "outlier-scores.svg", "Clusters by k-medoids", "=&lt;f&gt;"});

  write_file("b.yaml",
             "experiment: frechet_mean\ndataset: {type: table, path: bars.csv, kind: diagram}\n");
  run("run b.yaml --out one --overwrite");
  BOOST_TEST(parse_csv_rows(read_file(get_path() / "one/result_bars.csv")).at(0).at("diagram") ==
             "all");
  check_contains(read_file(get_path() / "one/report.html"), {"the Frechet mean of each class"});
  run("run a.yaml --out one --overwrite");
  BOOST_TEST(!exists(get_path() / "one/result_bars.csv"));
}

BOOST_FIXTURE_TEST_CASE(confidence_band_lists_and_draws_signal, CliFixture) {
  std::string csv = "id,x,y\n";
  for (int i = 0; i < 100; ++i)
    csv += "circle," + std::to_string(std::cos(i)) + "," + std::to_string(std::sin(i)) + "\n";
  write_file("circle.csv", csv);
  write_file(
      "a.yaml",
      "experiment: confidence_band\ndataset: {type: table, path: circle.csv}\npipeline: [cech]\n");
  run_on_one_and_three_ranks();
  const auto bars = parse_csv_rows(read_file(get_path() / "one/result_bars.csv"));
  BOOST_REQUIRE(bars.size() == 2U);
  BOOST_TEST(bars.at(0).at("death") == "inf");
  BOOST_TEST(bars.back().at("channel") == "H1");
  check_contains(read_file(get_path() / "one/report.html"), {"band-h1.svg", "confidence band"});
}

BOOST_FIXTURE_TEST_CASE(transform_reproduces_stored_vectors_from_a_subset, CliFixture) {
  write_file("rings.csv", make_rings_csv(4, 1));
  write_file("first.csv", make_rings_csv(1, 1));
  write_file("a.yaml",
             "experiment: represent\ndataset: {type: table, path: rings.csv}\n"
             "pipeline: [standardise, normalise_mass]\nrepresentation: {type: atol, centres: 3}\n");
  run("run a.yaml --out fitted");
  DoubleVector expected = read_results("fitted", "cases/0").get_doubles("vectors");
  expected.resize(3);
  const auto rows = parse_csv_rows(run("transform fitted first.csv").out);
  BOOST_REQUIRE(rows.size() == 1U);
  DoubleVector actual;
  for (const auto& [name, cell] : rows[0]) {
    if (name != "id") actual.push_back(std::stod(cell));
  }
  BOOST_TEST(actual == expected);
  check_fails("predict fitted first.csv", {"not a model", "ballast transform"});
  check_fails("transform fitted first.csv --case 1", {"no fitted representation"});
}

BOOST_AUTO_TEST_SUITE_END()
