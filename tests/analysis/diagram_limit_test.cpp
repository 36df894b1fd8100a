#include <ballast/analysis/diagram_limit.hpp>

#include "analysis/problems.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(run_diagram_limit_counts_deaths_in_rescaled_interval) {
  // With 4 points and the rate 0.75, the scale is 2^-1.5: the deaths in [0.124, 0.247) are counted,
  // and divided by 4^2 * 2^-3 = 2.
  Sample sample;
  sample.add(counting_measure(2, {0, 0, 0.3, 0, 5, 0, 5, 3}), "one");
  sample.add(counting_measure(2, {0, 0, 0.3, 0, 5, 0, 5, 0.4}), "two");
  const auto problem =
      make_problem("diagram_limit", sample, {{"pipeline", "[cech]"}, {"rate", "0.75"}});
  const DiagramLimitOutput output =
      run_diagram_limit({}, problem.source, *problem.pipeline,
                        {problem.config, problem.source.get_dataset(), *problem.pipeline});
  check_near(output.rescaled_masses, {0.5, 1});
  check_near(output.ratios.at("two"), 2);
}

BOOST_AUTO_TEST_CASE(diagram_limit_settings_reject_divergent_rate) {
  Sample sample;
  sample.add(counting_measure(2, {0, 0}));
  const auto problem =
      make_problem("diagram_limit", sample, {{"pipeline", "[cech]"}, {"rate", "0.5"}});
  check_throws_input_error(
      [&] {
        std::ignore =
            DiagramLimitSettings(problem.config, problem.source.get_dataset(), *problem.pipeline);
      },
      {"rate", "between 0.5 and 1"});
}
