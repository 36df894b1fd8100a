#include "program/cli_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct ExplainExportFixture : CliFixture {
  ExplainExportFixture() { write_file("rings.csv", make_rings_csv(24, 1)); }

  // Checks the exports of `a` against the class means of its region of rank 2 in `explain`.
  void check_exports() const {
    const std::string table = run("explain a rings.csv --format csv --top 2").out;
    BOOST_TEST(table.starts_with("id,label,region_1,region_2\n"));
    std::map<std::string, double> masses;
    for (const CsvRow& row : parse_csv_rows(run("explain a rings.csv --region 2").out))
      masses[row.at("id")] += std::stod(row.at("weight"));
    double sum = 0;
    for (const CsvRow& row : parse_csv_rows(table)) {
      check_near(masses[row.at("id")], std::stod(row.at("region_2")), 1e-6);
      if (row.at("label") == "wide") sum += masses[row.at("id")];
    }
    const std::string json = run("explain a --format json --top 2").out;
    const size_t position = json.find("\"wide\":", json.rfind("class_means"));
    check_near(sum / 12, std::stod(json.substr(position + 7)), 1e-5);
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(explain_export_test, ExplainExportFixture)

BOOST_AUTO_TEST_CASE(model_exports_match_listed_region) {
  write_file("a.yaml",
             "dataset: {type: table, path: rings.csv}\npipeline: [standardise]\n"
             "model: {type: trees, boxes: 50, rounds: 10, early_stopping: false}\n");
  run("train a.yaml --out a");
  check_exports();
  check_fails("explain a rings.csv --region 0", {"--region 0", "from 1"});
  check_fails("explain a --region 1", {"PATH"});
}

BOOST_AUTO_TEST_CASE(region_test_exports_match_listed_region) {
  write_file("a.yaml",
             "experiment: region_test\ndataset: {type: table, path: rings.csv}\n"
             "pipeline: [standardise]\nboxes: 20\nsearch: 0\npermutations: 99\n");
  run("run a.yaml --out a");
  check_exports();
}

BOOST_AUTO_TEST_SUITE_END()
