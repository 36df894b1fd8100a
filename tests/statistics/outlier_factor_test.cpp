#include <ballast/statistics/outlier_factor.hpp>

#include "statistics/planar_points.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

// python/tests/test_unsupervised.py compares the factors of distinct objects with scikit-learn's.
BOOST_AUTO_TEST_CASE(outlier_factor_is_finite_beside_duplicates) {
  PlanarPoints points(20, {0, 0});
  points.emplace_back(3, 0);
  const Matrix distances = make_planar_distances(points);
  const auto factor = LocalOutlierFactor::fit(distances, 4);
  check_near(factor.compute_score(distances.get_row(0), 0), 1);
  check_near(factor.compute_score(distances.get_row(20), 20), 5);
}
