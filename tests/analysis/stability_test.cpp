#include <ballast/analysis/stability.hpp>
#include <ballast/measure/generators.hpp>

#include "analysis/problems.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(run_stability_matches_change_of_two_point_distance) {
  Sample sample;
  for (const double x : {2, 5}) sample.add(counting_measure(2, {0, 0, x, 0}));
  const auto problem =
      make_problem("stability", sample,
                   {{"pipeline", "[cech]"}, {"noise", "0.1"}, {"distance", "longest_bars"}});
  DoubleVector expected_distances;
  for (const Sample::Entry& entry : sample.entries) {
    Measure perturbed = entry.measure;
    Random random(Seed(default_seed).with("noise").with(std::to_string(expected_distances.size())));
    add_noise(perturbed, 0.1, random);
    const DoubleVector& x = perturbed.coordinates;
    expected_distances.push_back(
        std::abs(std::hypot(x[2] - x[0], x[3] - x[1]) - entry.measure.coordinates[2]) / 2);
  }
  const StabilityOutput output =
      run_stability({}, problem.source, *problem.pipeline,
                    {problem.config, problem.source.get_dataset(), *problem.pipeline});
  check_near(output.distances, expected_distances, 1e-9);
}

BOOST_AUTO_TEST_CASE(stability_settings_reject_dataset_without_clouds) {
  Sample sample{Kind::diagram};
  sample.add(counting_measure(2, {0, 1}));
  const auto problem = make_problem("stability", sample, {{"noise", "0.1"}});
  check_throws_input_error(
      [&] {
        std::ignore =
            StabilitySettings(problem.config, problem.source.get_dataset(), *problem.pipeline);
      },
      {"noise", "cloud or series"});
}
