#include <ballast/representations/sliced_wasserstein.hpp>

#include "representations/barcodes.hpp"

#include <algorithm>
#include <numbers>

using namespace ballast;
using namespace ballast::testing;
using std::numbers::pi;

BOOST_AUTO_TEST_CASE(sliced_wasserstein_rejects_overflowing_projections) {
  check_throws_input_error(
      [] { (void)SlicedWassersteinProjection(make_barcode({1e308, 1.7e308}), 10); }, {"too large"});
  check_throws_input_error(
      [] { (void)SlicedWassersteinProjection(make_barcode({0, 1}), 10, infinity); }, {"too large"});
}

BOOST_AUTO_TEST_CASE(sliced_wasserstein_equals_cost_of_sorted_projections) {
  for_each_random_pair(30, [](const Barcode& a, const Barcode& b) {
    double expected = 0;
    for (size_t k = 0; k < 7; ++k) {
      const auto project_to_line = [angle =
                                        pi * (divide_as_double(k, 7) - 0.5)](const Bars& points) {
        DoubleVector line;
        for (const Bar& p : points)
          line.push_back(p.birth * std::cos(angle) + p.death * std::sin(angle));
        std::ranges::sort(line);
        return line;
      };
      const DoubleVector u = project_to_line(augment_with_projections(a, b)),
                         v = project_to_line(augment_with_projections(b, a));
      for (size_t i = 0; i < u.size(); ++i) expected += std::abs(u[i] - v[i]) / 7;
    }
    check_near(SlicedWassersteinProjection(a, 7).distance(SlicedWassersteinProjection(b, 7), 1),
               expected);
    const double coarse_distance = SlicedWassersteinProjection(a, 7, 0.005)
                                       .distance(SlicedWassersteinProjection(b, 7, 0.005), 1);
    BOOST_TEST(coarse_distance <= expected + 1e-12);
    BOOST_TEST(coarse_distance >=
               expected - 0.005 * static_cast<double>(augment_with_projections(a, b).size()));
  });
}
