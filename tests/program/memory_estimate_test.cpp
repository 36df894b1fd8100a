#include <ballast/core/random.hpp>

#include "program/cli_fixture.hpp"

#include <fmt/core.h>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// Twelve clouds of four points in 4000 dimensions, one file each.
struct HighDimensionalCloudsFixture : CliFixture {
  HighDimensionalCloudsFixture() {
    Random random{Seed(1)};
    for (int item = 0; item < 12; ++item) {
      std::string text;
      for (int i = 1; i <= 4 * 4000; ++i)
        text += fmt::format("{:.6f}{}", random.normal() + item % 2, i % 4000 == 0 ? '\n' : ',');
      write_file(fmt::format("clouds/{}/{}.csv", item % 2 == 0 ? "a" : "b", item), text);
    }
  }

  void check_estimate(const std::string& config) const {
    write_file("a.yaml", "dataset: {type: files, path: clouds, kind: cloud}\n" + config);
    const std::string text = run("check a.yaml").out;
    const std::string prefix = "memory: about ";
    const std::string amount = text.substr(text.find(prefix) + prefix.size());
    const double estimated_bytes =
        std::stod(amount) * (amount.substr(0, 8).contains("GB") ? 1e9 : 1e6);
    run("run a.yaml --out a");
    const auto peak_bytes =
        static_cast<double>(read_results("a", "run").get_int64s("peak_memory").at(0));
    BOOST_TEST(estimated_bytes < 3 * peak_bytes);
    BOOST_TEST(peak_bytes < 3 * estimated_bytes);
  }
};

const std::string estimated_config = "evaluation: {type: holdout, repeats: 1}\n";

}  // namespace

BOOST_AUTO_TEST_SUITE(memory_estimate_test)

BOOST_FIXTURE_TEST_SUITE(memory_estimate_for_wide_clouds, HighDimensionalCloudsFixture)

BOOST_AUTO_TEST_CASE(estimate_matches_peak_for_diagrams_experiment) {
  check_estimate("experiment: diagrams");
}

BOOST_AUTO_TEST_CASE(estimate_matches_peak_with_standardise) {
  check_estimate(estimated_config + "pipeline: [standardise]\nmodel: {rounds: 3, boxes: 100}");
}

BOOST_AUTO_TEST_CASE(estimate_matches_peak_with_balls) {
  check_estimate(estimated_config + "model: {rounds: 3, boxes: 0, balls: 6000}");
}

BOOST_AUTO_TEST_CASE(estimate_matches_peak_with_soft_balls) {
  check_estimate(estimated_config + "model: {type: smooth, rounds: 1, steps: 3}");
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_CASE(memory_estimate_includes_pairwise_matrix, CliFixture) {
  write_file(
      "a.yaml",
      "experiment: distances\ndataset: {type: orbits, per_class: 4000, points: 5}\npipeline: "
      "[cech]\n");
  check_fails("run a.yaml --memory 1G", {"about 3.3 GB", "4 ranks"});
}

BOOST_FIXTURE_TEST_CASE(memory_estimate_uses_pipeline_output_size, CliFixture) {
  write_file("b.yaml",
             "experiment: permutation_test\ndataset: {type: orbits, per_class: 2, points: 100000}\n"
             "pipeline: [{type: subsample, points: 30}, cech]\npermutations: 9\n");
  run("run b.yaml --memory 200M");
}

BOOST_AUTO_TEST_SUITE_END()
