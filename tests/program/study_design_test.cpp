#include <ballast/core/random.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

namespace {

struct SiteCohortFixture : CliFixture {
  /// Writes 36 items and their list. `site`, `age` and `date` predict the label, and `sex` does
  /// not.
  SiteCohortFixture() {
    Random random(Seed(1));
    std::string list = "file,label,site,age,sex,date\n";
    for (size_t i = 0; i < 36; ++i) {
      const size_t site = i / 12;
      const bool is_case = i % 12 < 1 + 5 * site;
      std::string points = "x,y\n";
      for (size_t k = 0; k < 10; ++k)
        points +=
            fmt::format("{},{}\n", random.normal() + static_cast<double>(site), random.normal());
      write_file(fmt::format("{}.csv", i), points);
      list += fmt::format("{}.csv,{},{},{},{},{}/{}/2020\n", i, is_case ? "case" : "control",
                          "ABC"[site], (is_case ? 60.5 : 30.5) + static_cast<double>(i % 17),
                          "FM"[i % 2], 1 + i % 28, is_case ? 11 : 2);
    }
    write_file("list.csv", list);
  }

  void write_config(const std::string& dataset_options) const {
    write_file("a.yaml", fmt::format("dataset: {{type: files, path: list.csv, {}}}\n"
                                     "model: {{type: trees, boxes: 20, rounds: 10, columns: 1}}\n",
                                     dataset_options));
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(study_design_test)

BOOST_FIXTURE_TEST_CASE(unused_columns_that_predict_label_are_reported, SiteCohortFixture) {
  const std::string config = run("init list.csv").out;
  check_contains(config, {"'site' predicts the label", "'age' predicts", "'date' predicts"});
  BOOST_TEST(!config.contains("'sex'"));
  write_config("covariates: [age]");
  const std::string notes = run("check a.yaml").err;
  check_contains(notes, {"`batch: site`"});
  BOOST_TEST(!notes.contains("'age'"));
  run("run a.yaml --out r");
  check_contains(read_file(get_path() / "r/report.html"), {"batch: site"});
}

BOOST_FIXTURE_TEST_CASE(covariates_and_batches_reach_summary_and_report, SiteCohortFixture) {
  write_config("covariates: [age, sex], batch: site");
  run("run a.yaml --out one --set evaluation.permutations=2");
  run("run a.yaml --out three --set evaluation.permutations=2", 3);
  BOOST_TEST(have_equal_results("one", "three"));
  BOOST_TEST(read_metric_mean("one", "accuracy_of_covariates") == 1);
  BOOST_TEST(read_metric_mean("one", "permutation_p_value") == 1.0 / 3);
  check_contains(
      read_file(get_path() / "one/report.html"),
      {"leave_one_batch_out", "covariates alone", "Scores by batch", "an item with age"});
}

BOOST_FIXTURE_TEST_CASE(predict_requires_covariate_columns, SiteCohortFixture) {
  write_config("covariates: [age], batch: site");
  run("train a.yaml --out m");
  write_file("new.csv", "age,file\n70,1.csv\n35,0.csv\n");
  const std::vector<CsvRow> rows = parse_csv_rows(run("predict m new.csv").out);
  BOOST_TEST(rows.at(0).at("prediction") == "case");
  BOOST_TEST(rows.at(1).at("prediction") == "control");
  write_file("new.csv", "file,sex\n1.csv,F\n");
  check_fails("predict m new.csv", {"no column 'age'", "`covariates`"});
  check_fails("predict m 1.csv", {"requires the covariates age"});
}

BOOST_AUTO_TEST_SUITE_END()
