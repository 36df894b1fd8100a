#include <ballast/core/string_utils.hpp>
#include <ballast/report/plot_axis.hpp>

#include "support/support.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

std::string format_ticks(double low, double high, plot::Scale scale = plot::Scale::linear) {
  StringVector labels;
  for (const auto& tick : plot::AxisScale({"", scale, low, high}, {scale}, 300).compute_ticks(50))
    labels.push_back(tick.text);
  return join(labels, " ");
}

}  // namespace

BOOST_AUTO_TEST_CASE(compute_ticks_returns_distinct_round_labels) {
  BOOST_TEST(format_ticks(0, 1) == "0 0.2 0.4 0.6 0.8 1.0");
  BOOST_TEST(format_ticks(-12, 13) == "−10 −5 0 5 10");
  BOOST_TEST(format_ticks(1e6, 1e6 + 0.02) ==
             "1000000.000 1000000.005 1000000.010 1000000.015 1000000.020");
  BOOST_TEST(format_ticks(0, 2e-6) == "0 5e-7 1.0e-6 1.5e-6 2.0e-6");
  BOOST_TEST(format_ticks(10, 1e6, plot::Scale::log) == "10 100 1000 10000 1e5 1e6");
  BOOST_TEST(format_ticks(1, 30, plot::Scale::log) == "1 2 5 10 20");
}

BOOST_AUTO_TEST_CASE(compute_ticks_shows_data_values_on_arcsinh_scale) {
  const auto to_data_units = [](double x) { return 5 * std::sinh(x); };
  const plot::AxisScale scale({.low = -1, .high = 6.5, .to_tick_value = to_data_units}, {}, 200);
  StringVector texts;
  for (const auto& [position, text] : scale.compute_ticks(35)) {
    texts.push_back(text);
    BOOST_TEST(std::abs(to_data_units(position) - std::stod(text)) < 1e-6);
  }
  BOOST_TEST(texts == (StringVector{"0", "10", "100", "1000"}), boost::test_tools::per_element());
}
