#include "program/paper_config_fixture.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_SUITE(theory_test)

BOOST_FIXTURE_TEST_CASE(rademacher_complexity_scales_with_item_count_and_dimension,
                        PaperConfigFixture) {
  run_paper_config("rademacher.yaml",
                   "--set centres=100 --set 'sweep.dataset.per_class=[128, 2048]' "
                   "--set 'sweep.dataset.dimension=[1, 2, 8]'");
  for (size_t d = 0; d < 3; ++d) {
    const double slope = std::log(read_metric_mean("a", "complexity", 3 + d) /
                                  read_metric_mean("a", "complexity", d));
    BOOST_TEST(is_close(0.1, slope / std::log(16), -0.5));
    if (d > 0)
      BOOST_TEST(read_metric_mean("a", "complexity", 3 + d) >
                 1.05 * read_metric_mean("a", "complexity", 2 + d));
  }
  // On a line the maximum is the range of a random walk, whose mean is sqrt(8 N / pi) (Feller).
  BOOST_TEST(is_close(0.1, read_metric_mean("a", "complexity", 3),
                      std::sqrt(8 / std::numbers::pi / 2048)));
}

BOOST_FIXTURE_TEST_CASE(rademacher_complexity_scales_with_rms_mass, PaperConfigFixture) {
  run_paper_config("rademacher-mass.yaml",
                   "--set centres=100 --set 'sweep.dataset.mass_spread=[0, 1]'");
  const double growth =
      read_metric_mean("a", "complexity", 1) / read_metric_mean("a", "complexity", 0);
  BOOST_TEST(is_close(0.1, growth, read_metric_mean("a", "rms_mass", 1)));
  BOOST_TEST(growth > 1.3 * read_metric_mean("a", "mean_mass", 1));
}

BOOST_FIXTURE_TEST_CASE(single_rectangle_error_decreases_with_point_count, PaperConfigFixture) {
  run_paper_config("manifold-points.yaml",
                   "--set dataset.per_class=100 --set evaluation.repeats=1 "
                   "--set 'sweep.pipeline.subsample.points=[5, 320]'");
  BOOST_TEST(1 - read_metric_mean("a", "accuracy", 0) >
             3 * (1 - read_metric_mean("a", "accuracy", 1)));
  BOOST_TEST(read_metric_mean("a", "accuracy", 1) > 0.95);
}

BOOST_FIXTURE_TEST_CASE(diagram_limit_rescaled_mass_converges, PaperConfigFixture) {
  run_paper_config("diagram-limit.yaml",
                   "--set dataset.per_class=5 --set 'sweep.dataset.points=[1000, 50000]'");
  BOOST_TEST(read_metric_mean("a", "integral_1", 0) < 0.9 * read_metric_mean("a", "integral_1", 2));
  BOOST_TEST(is_close(0.1, read_metric_mean("a", "integral_0", 2), 1));
  BOOST_TEST(is_close(0.15, read_metric_mean("a", "integral_1", 2), 16.0 / 9));
  BOOST_TEST(is_close(0.2, read_metric_mean("a", "ratio_1", 3), 4));
  // Acute triangles with a circumradius below v have the measure pi^2 v^4 / 2.
  const double expected_mass =
      std::pow(std::numbers::pi, 2) / 2 * (std::pow(0.7, 4) - std::pow(0.35, 4));
  BOOST_TEST(is_close(0.15, read_metric_mean("a", "mass_0", 3), expected_mass));
}

BOOST_FIXTURE_TEST_CASE(diagram_limit_converges_on_embedded_surface, CliFixture) {
  write_file("a.yaml", R"(
experiment: diagram_limit
dataset: {type: torus, per_class: 1, points: 10000, radius: 4, tube: 2}
pipeline: [{type: cech, dimensions: [0]}]
dimension: 2
deaths: [0, 8]
)");
  run("run a.yaml --out a");
  BOOST_TEST(
      is_close(0.15, read_metric_mean("a", "integral"), 1 / (32 * std::pow(std::numbers::pi, 2))));
  check_fails("run a.yaml --out b --set homology=1", {"must output H1"});
  check_fails("run a.yaml --out b --set homology=2", {"less than the dimension"});
  check_fails("run a.yaml --out b --set rate=0.5", {"between 0.5 and 1"});
  check_fails("run a.yaml --out b --set 'births=[1, 2]'", {"born at 0"});
  check_fails("run a.yaml --out b --set deaths=1", {"[low, high]"});
}

BOOST_FIXTURE_TEST_CASE(stability_distance_is_bounded_by_noise, CliFixture) {
  write_file("a.yaml", R"(
experiment: stability
dataset: {type: cube, per_class: 5, points: 60, tilts: [0, 1]}
pipeline: [cech]
sweep: {noise: [0, 0.001]}
)");
  run("run a.yaml --out a");
  BOOST_TEST(read_metric_mean("a", "distance_1", 0) == 0);
  const DataTree task_result = read_results("a", "cases/1/tasks/0");
  for (const double distance : task_result.get_doubles("distances", 10))
    BOOST_TEST((distance > 0.0005 && distance < 0.005));
}

BOOST_FIXTURE_TEST_CASE(theory_experiments_match_on_one_and_three_ranks, CliFixture) {
  write_file("a.yaml", R"(
dataset: {type: cube, per_class: 10, points: 30, tilts: [0, 1]}
pipeline: [cech]
)");
  for (const char* overrides : {"experiment=diagram_limit", "experiment=stability --set noise=0.1",
                                "experiment=rademacher --set 'pipeline=[cech, merge]'"}) {
    run(fmt::format("run a.yaml --out a --overwrite --threads 1 --set {}", overrides));
    run(fmt::format("run a.yaml --out b --overwrite --set {}", overrides), 3);
    BOOST_TEST(have_equal_results("a", "b"), overrides);
  }
  check_fails("run a.yaml --out c --set experiment=rademacher", {"H0, H1", "merge"});
  check_fails("run a.yaml --out c --set dataset.mass_spread=1", {"mass: count"});
}

BOOST_AUTO_TEST_SUITE_END()
