#include <ballast/analysis/rademacher.hpp>

#include "analysis/problems.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(run_rademacher_matches_enumeration_of_intervals) {
  Sample sample;
  for (const double x : {0, 1, 2, 3}) sample.add(counting_measure(1, {x}));
  // On a line, the balls select the intervals of consecutive points.
  double expected_complexity = 0;
  for (unsigned signs = 0; signs < 16; ++signs) {
    int max_sum = 0;
    for (unsigned first = 0; first < 4; ++first) {
      for (int sum = 0, last = static_cast<int>(first); last < 4; ++last) {
        sum += (signs >> last & 1U) != 0 ? 1 : -1;
        max_sum = std::max(max_sum, std::abs(sum));
      }
    }
    expected_complexity += max_sum / 4.0 / 16;
  }
  const auto problem = make_problem("rademacher", sample, {});
  const RademacherOutput output =
      run_rademacher({}, problem.source, *problem.pipeline, {problem.config, *problem.pipeline});
  check_near(output.complexity, expected_complexity);
  BOOST_TEST(output.standard_error == 0);
}

BOOST_AUTO_TEST_CASE(rademacher_settings_reject_several_channels) {
  Sample sample;
  sample.add(counting_measure(2, {0, 0}));
  const auto problem = make_problem("rademacher", sample, {{"pipeline", "[cech]"}});
  check_throws_input_error(
      [&] { std::ignore = RademacherSettings(problem.config, *problem.pipeline); },
      {"one channel", "H0, H1"});
}
