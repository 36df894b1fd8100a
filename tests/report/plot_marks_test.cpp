#include <ballast/report/plot_marks.hpp>
#include <ballast/report/plot_style.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(draw_marks_maps_values_to_pixels) {
  const plot::Panel panel{.marks = {plot::Line{{0, 5, not_a_number, 10}, {1, 10, 10, 100}},
                                    plot::Rectangle{2, infinity, -infinity, 10}}};
  const plot::AxisScale x({.low = 0, .high = 10}, {}, 200);
  const plot::AxisScale y({"", plot::Scale::log, 1, 100}, {plot::Scale::log}, 100);
  check_contains(plot::draw_marks(panel, x, y),
                 {"M0.0 100.0L100.0 50.0M200.0 0.0", "M40.0 105.0H205.0V50.0H40.0z"});
}

BOOST_AUTO_TEST_CASE(draw_legend_key_is_distinct_for_35_series) {
  std::set<std::string> lines;
  std::set<std::string> markers;
  for (size_t series = 0; series < 35; ++series) {
    lines.insert(plot::draw_legend_key(plot::Line{.style = {series}}));
    markers.insert(plot::draw_legend_key(plot::Scatter{.style = {series}}));
  }
  BOOST_TEST(lines.size() == 35U);
  BOOST_TEST(markers.size() == 35U);
}
