#include <ballast/statistics/classical_scaling.hpp>

#include "statistics/planar_points.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(classical_scaling_recovers_planar_distances) {
  Random random(Seed(1));
  PlanarPoints blob;
  add_planar_blob(blob, 5, 120, random);
  // A square has a repeated eigenvalue, and a pair has no second one.
  for (const PlanarPoints& points :
       {blob, PlanarPoints{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, PlanarPoints{{0, 0}, {3, 4}}}) {
    const Matrix distances = make_planar_distances(points);
    const auto scaling = ClassicalScaling::fit(distances, 2);
    PlanarPoints embedded;
    for (size_t i = 0; i < points.size(); ++i) {
      const DoubleVector coordinates = scaling.embed(distances.get_row(i));
      embedded.emplace_back(coordinates[0], coordinates[1]);
    }
    check_near(make_planar_distances(embedded).values, distances.values, 1e-9);
    check_near(scaling.variance_fractions[0] + scaling.variance_fractions[1], 1, 1e-9);
  }
}
