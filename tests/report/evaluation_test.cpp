#include <ballast/report/sections/evaluation.hpp>

#include "support/support.hpp"

using namespace ballast;

BOOST_AUTO_TEST_CASE(compute_roc_curve_joins_tied_scores_in_one_segment) {
  const plot::Line curve = compute_roc_curve(
      {.y_true = {1, 1, 0, 0}, .scores = {0.1, 0.9, 0.5, 0.5, 0.5, 0.5, 0.8, 0.2}}, 1);
  BOOST_TEST(curve.x == (DoubleVector{0, 0, 0.5, 1}), boost::test_tools::per_element());
  BOOST_TEST(curve.y == (DoubleVector{0, 0.5, 1, 1}), boost::test_tools::per_element());
}
