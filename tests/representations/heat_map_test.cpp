#include <ballast/representations/heat_map.hpp>

#include "representations/barcodes.hpp"

#include <numbers>

using namespace ballast;
using namespace ballast::testing;
using std::numbers::pi;

BOOST_AUTO_TEST_CASE(heat_map_equals_sum_of_gaussians) {
  const Grid x{0, 1, 11}, y{-0.2, 1, 6};
  for_each_random_pair(50, [&](const Barcode& a, const Barcode& /*b*/) {
    const DoubleVector image =
        compute_heat_map(a, {x, y, Ordinate::persistence, 0.1, {}, {}, make_length_weight(2)})
            .to_vector();
    const DoubleVector scale_space =
        compute_heat_map(
            a,
            {.x = x, .y = y, .bandwidth = 0.1, .is_mirrored = true, .erase_below_diagonal = true})
            .to_vector();
    Bars birth_persistence_points = a.get_finite_bars();
    for (Bar& bar : birth_persistence_points)
      bar = {bar.birth, bar.get_length(), bar.weight * std::pow(bar.get_length(), 2)};
    for (size_t i = 0; i < image.size(); ++i) {
      const double u = x.get_cell_centre(i % 11), v = y.get_cell_centre(i / 11);
      check_near(image[i] * 0.02 * pi, sum_gaussians(birth_persistence_points, u, v, 0.1));
      check_near(scale_space[i] * 0.02 * pi,
                 v < u ? 0
                       : sum_gaussians(a.get_finite_bars(), u, v, 0.1) -
                             sum_gaussians(a.get_finite_bars(), v, u, 0.1));
    }
  });
}

BOOST_AUTO_TEST_CASE(heat_map_applies_kernel_size_and_filter_options) {
  const Barcode single_bar = make_barcode({0.5, 1.5});
  HeatMapOptions options{.x = {0, 3, 3}, .y = {0, 3, 3}, .kernel_size = 0};
  check_near(compute_heat_map(single_bar, options).compute_norm(1), 1 / (2 * pi));
  options.filter = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  BOOST_TEST(compute_heat_map(single_bar, options).to_vector() ==
             (DoubleVector{2, 3, 0, 5, 6, 0, 8, 9, 0}));
  options.filter.resize(4);
  check_throws_input_error([&] { (void)compute_heat_map(single_bar, options); }, {"odd size"});
}
