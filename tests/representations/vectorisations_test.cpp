#include <ballast/representations/heat_map.hpp>
#include <ballast/representations/vectorisations.hpp>

#include "representations/barcodes.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(sampled_function_distance_rejects_different_grids) {
  check_throws_input_error(
      [] {
        (void)compute_betti_curve({}, unit_grid).distance(compute_betti_curve({}, {0, 2, 33}), 2);
      },
      {"grids differ", "33 on [0, 2]"});
}

BOOST_AUTO_TEST_CASE(vectorisations_match_known_values) {
  const Barcode bars = make_barcode({0, 4, 1, 3, 1, 3, 2, infinity});
  const Grid grid{0, 4, 5};
  BOOST_TEST(compute_betti_curve(bars, grid).to_vector() == (DoubleVector{1, 3, 4, 2, 1}));
  BOOST_TEST(compute_euler_curve({{1, bars}, {2, make_barcode({0, 2})}}, grid).to_vector() ==
             (DoubleVector{0, -2, -4, -2, -1}));
  BOOST_TEST(compute_silhouette(bars, grid, 1).to_vector() == (DoubleVector{0, 0.5, 1.5, 0.5, 0}));
  BOOST_TEST(compute_length_histogram(bars, {0, 4, 4}).to_vector() == (DoubleVector{0, 0, 2, 1}));
  BOOST_TEST(bars.compute_top_lengths(4) == (DoubleVector{4, 2, 2, 0}));
  BOOST_TEST(compute_persistence_vector(make_barcode({0, 8, 1, 7, 0, 3}), 4).to_vector() ==
             (DoubleVector{1.5, 1.5, 1, 0}));
  check_near(bars.compute_entropy(), 1.5 * std::log(2));
}

BOOST_AUTO_TEST_CASE(atol_matches_known_values) {
  const DoubleVector contrasts =
      compute_atol(Measure{2, {0, 1, 0, infinity}, {3, 1}}, counting_measure(2, {0, 0, 0, 4}), 1)
          .to_vector();
  check_near(contrasts[0], 3 * std::exp(-0.5));
  check_near(contrasts[1], 3 * std::exp(-1.5));
}

BOOST_AUTO_TEST_CASE(vectorisations_of_empty_barcode_are_zero) {
  const Grid grid{0, 4, 5};
  BOOST_TEST(compute_silhouette({}, grid, 1).to_vector() == DoubleVector(5));
  BOOST_TEST(compute_heat_map({}, {grid, grid}).to_vector() == DoubleVector(25));
  BOOST_TEST(Barcode().compute_entropy() == 0);
}
