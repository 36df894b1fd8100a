#include <ballast/representations/persistence_statistics.hpp>

#include "support/support.hpp"

using namespace ballast;

BOOST_AUTO_TEST_CASE(persistence_statistics_match_numpy) {
  const Measure diagram{2, {0, 1, 1, 4, 2, 8, 3, 5, 0, infinity}, {1, 2, 1, 4, 1}};
  testing::check_near(
      compute_persistence_statistics(Barcode(diagram)).to_vector(),
      {2, 1.118034, 2.5,      2, 3, 0,      1,        3, 3,   4.625, 1.798437, 5,       1,
       7, 1,        4,        5, 8, 3.3125, 1.321398, 4, 1.5, 4.5,   0.5,      2.5,     4,
       5, 2.625,    1.408678, 2, 1, 5,      1,        2, 3,   6,     8,        1.954646},
      1e-5);
}

BOOST_AUTO_TEST_CASE(persistence_statistics_of_empty_diagram_are_zero) {
  BOOST_TEST(compute_persistence_statistics(Barcode()).to_vector() == DoubleVector(38));
}
