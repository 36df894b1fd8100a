#include "program/paper_config_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(real_data_test)

BOOST_FIXTURE_TEST_CASE(paper_graph_config_classifies_mutag, CliFixture) {
  const std::string quoted_data_path =
      fmt::format("'{}'", get_real_data_path("graphs/MUTAG").string());
  run(fmt::format("run {} --out a --set dataset.path={} --set evaluation.repeats=1",
                  quote_config_path("paper/graphs.yaml"), quoted_data_path),
      2);
  BOOST_TEST(read_metric_mean("a", "accuracy") > read_metric_mean("a", "majority_accuracy") + 0.15);
  check_predictions(run("predict a/results.h5 " + quoted_data_path).out,
                    read_results("a", "cases/0/tasks/0"));
}

BOOST_FIXTURE_TEST_CASE(paired_region_test_finds_bcr_xl_stimulation, CliFixture) {
  write_file("a.yaml", fmt::format("experiment: region_test\npipeline: [arcsinh]\ndataset: {{type: "
                                   "files, path: '{}', group: patient}}\n",
                                   get_real_data_path("cytometry/bcr-xl/files.csv").string()));
  run("run a.yaml --out a");
  BOOST_TEST(read_metric_mean("a", "p_value") == 2.0 / 256);
  check_contains(run("explain a --top 100").out, {"paired", "pS6"});
}

BOOST_AUTO_TEST_SUITE_END()
