#include <ballast/report/plot.hpp>

#include "report/special_characters.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(to_svg_writes_only_finite_numbers) {
  const std::vector<DoubleVector> value_lists{{},
                                              {0},
                                              {7, 7},
                                              {infinity, not_a_number},
                                              {-1, infinity, 1e-320},
                                              {-1e299, 1e299},
                                              {1e15, 1e15 + 1},
                                              {1e-290, 2e-290}};
  for (const DoubleVector& values : value_lists) {
    for (const auto scale : {plot::Scale::linear, plot::Scale::log}) {
      plot::Figure figure;
      for (const plot::Mark& mark : std::vector<plot::Mark>{
               plot::Line{values, values, {}, values, values}, plot::Scatter{values, values},
               plot::Density{values, values}, plot::make_histogram(values, {}),
               plot::make_matrix_heat_map(values, 1, "")}) {
        figure.panels.push_back(
            {.x = {"", scale},
             .y = {"", scale},
             .marks = {mark, plot::Rectangle{-infinity, 1, 0, infinity, {}, "1"},
                       plot::Outline{{0, 1e30, -1e30, 0}, {1e30, -1e30, -1e30, 1e30}, {}, "2"},
                       plot::ReferenceLine{}}});
      }
      const std::string svg = plot::to_svg(figure);
      BOOST_TEST(count_occurrences(svg, "nan") + count_occurrences(svg, "inf") == 0U,
                 svg.substr(0, 2000));
      BOOST_TEST(svg.size() < 100'000U);
    }
  }
}

BOOST_AUTO_TEST_CASE(make_histogram_bins_finite_values) {
  const plot::Bars bars = plot::make_histogram({0, 1, 1.5, 4, infinity}, {}, 4);
  BOOST_TEST(bars.lengths == (DoubleVector{1, 2, 0, 1}));
  BOOST_TEST(bars.positions == (DoubleVector{0.5, 1.5, 2.5, 3.5}));
}
