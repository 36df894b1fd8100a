#include <ballast/core/string_utils.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

#include <cmath>

// Tests on files that earlier releases wrote. If a change fails here, fix the change; never
// regenerate the fixtures.
using namespace ballast;
using namespace ballast::testing;

namespace {

struct StoredFilesFixture : CliFixture {
  explicit StoredFilesFixture(const char* format_directory) {
    std::filesystem::copy(get_source_directory() / "tests/fixtures" / format_directory,
                          get_path() / "old", std::filesystem::copy_options::recursive);
  }

  void check_predictions(const std::string& name) const {
    check_predictions(name + ".h5", "rings.csv", name + ".csv");
  }

  // Scores may differ in their last digits between math libraries.
  void check_predictions(const std::string& model_file, const std::string& data_path,
                         const std::string& predictions_file) const {
    BOOST_TEST_INFO_SCOPE(model_file);
    const auto actual =
        parse_csv_rows(run(fmt::format("predict old/{} old/{}", model_file, data_path)).out);
    const auto expected = parse_csv_rows(read_file(get_path() / "old" / predictions_file));
    BOOST_REQUIRE_GE(expected.size(), 8U);
    BOOST_REQUIRE_EQUAL(actual.size(), expected.size());
    for (size_t row = 0; row < actual.size(); ++row) {
      for (const auto& [column, field] : expected[row]) {
        if (const auto number = parse_double(field)) {
          BOOST_CHECK_SMALL(std::stod(actual[row].at(column)) - *number, 1e-6);
        } else {
          BOOST_TEST(actual[row].at(column) == field);
        }
      }
    }
  }
};

struct Format1Fixture : StoredFilesFixture {
  Format1Fixture() : StoredFilesFixture("format-1") {}
};

struct Format2Fixture : StoredFilesFixture {
  Format2Fixture() : StoredFilesFixture("format-2") {}
};

}  // namespace

BOOST_AUTO_TEST_SUITE(backward_compatibility_test)

BOOST_FIXTURE_TEST_CASE(format_1_region_models_keep_their_predictions, Format1Fixture) {
  for (const char* name : {"trees", "forest", "regression", "bba", "smooth", "results"}) {
    check_predictions(name);
    check_contains(run(fmt::format("explain old/{}.h5", name)).out, {"rank", "points"});
  }
  check_contains(run("explain old/bba.h5 old/rings.csv").out, {"ring11", "born at points"});
}

// Format 1 seeded `subsample` by the item's id; later formats seed it by the item's content.
BOOST_FIXTURE_TEST_CASE(format_1_model_with_subsample_keeps_its_predictions, Format1Fixture) {
  check_predictions("subsample");
}

BOOST_FIXTURE_TEST_CASE(format_1_baselines_keep_their_predictions, Format1Fixture) {
  for (const char* name : {"logistic", "nearest_mean", "vector_trees", "svm"})
    check_predictions(name);
}

BOOST_FIXTURE_TEST_CASE(format_1_models_read_their_input_as_in_training, Format1Fixture) {
  check_predictions("reading/tubes.h5", "reading/tubes", "reading/tubes.predictions.csv");
  check_predictions("reading/bars.h5", "reading/bars", "reading/bars.predictions.csv");
  check_predictions("reading/table.h5", "reading/table.csv", "reading/table.predictions.csv");
}

BOOST_FIXTURE_TEST_CASE(format_2_models_keep_their_predictions, Format2Fixture) {
  for (const char* name : {"trees", "regression", "sparse", "ridge", "ensemble", "bba", "smooth",
                           "logistic", "euler", "svm", "results"})
    check_predictions(name);
  check_contains(run("explain old/bba.h5").out, {"rank", "points"});
}

BOOST_FIXTURE_TEST_CASE(format_2_results_keep_their_pooled_scores, Format2Fixture) {
  const auto table = parse_csv_rows(run("table old --format csv").out);
  BOOST_CHECK_CLOSE(std::stod(table.at(0).at("accuracy (%)")),
                    100 * read_metric_mean("old", "accuracy"), 1e-9);
  run("report old --out page");
}

BOOST_FIXTURE_TEST_CASE(format_1_results_support_table_and_report, Format1Fixture) {
  const auto table = parse_csv_rows(run("table old --format csv --metric majority_accuracy").out);
  BOOST_CHECK_CLOSE(std::stod(table.at(0).at("majority_accuracy (%)")),
                    100 * read_metric_mean("old", "majority_accuracy"), 1e-9);
  run("report old --out page");
  check_contains(read_file(get_path() / "page/report.html"), {"<svg", "middle", "H1 point"});
}

BOOST_FIXTURE_TEST_CASE(format_1_diagrams_round_trip_through_export, Format1Fixture) {
  run("export old --format csv");
  write_file("exported.yaml",
             "experiment: diagrams\ndataset: {type: files, path: "
             "old/export/0/diagrams/files.csv}\n");
  run("run exported.yaml --out again");
  const DoubleVector stored_points =
      read_results("old", "cases/0/diagrams/H1").get_doubles("points");
  BOOST_TEST(stored_points.size() >= 24U);
  BOOST_TEST(read_results("again", "cases/0/measures/H1").get_doubles("points") == stored_points);
}

BOOST_FIXTURE_TEST_CASE(commands_reject_newer_format_version, Format1Fixture) {
  std::filesystem::create_directory(get_path() / "new");
  hdf5::Group::write_file(get_path() / "new/results.h5", [](const hdf5::Group& root) {
    root.set_attribute("format_version", format_version + 1);
    root.set_attribute("ballast_version", "9.0");
    root.create_group("cases").set_attribute("layout", "unknown");
  });
  write_file("reads.yaml", "dataset: {type: hdf5, path: new/results.h5}\n");
  for (const char* command : {"predict new/results.h5 old/rings.csv", "explain new/results.h5",
                              "table new", "report new", "export new", "check reads.yaml"})
    check_fails(command, {"results.h5", "Ballast 9.0", "upgrade"});
}

BOOST_AUTO_TEST_SUITE_END()
