#include <ballast/topology/alpha_complex.hpp>
#include <ballast/topology/cech.hpp>
#include <ballast/topology/rips.hpp>

#include "topology/checks.hpp"

#include <numbers>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Rotates `cloud` in the plane of each pair of consecutive axes, which introduces rounding errors
// in every coordinate.
Measure rotate_cloud(Measure cloud) {
  for (size_t i = 0; i < cloud.size(); ++i) {
    const std::span<double> point = cloud.get_point(i);
    for (size_t axis = 1; axis < cloud.dimension; ++axis) {
      const double x = point[axis - 1];
      point[axis - 1] = 0.6 * x - 0.8 * point[axis];
      point[axis] = 0.8 * x + 0.6 * point[axis];
    }
  }
  return cloud;
}

Measure append_constant_axis(Measure cloud, double constant) {
  append_column(cloud, std::vector(cloud.size(), constant));
  return cloud;
}

void check_cech_against_gudhi(const Measure& cloud) {
  std::vector<Bars> expected = compute_alpha_bars(cloud, cloud.dimension);
  for (Bars& bars : expected) {
    for (FiltrationBar& bar : bars) bar = {std::sqrt(bar.birth), std::sqrt(bar.death)};
  }
  BOOST_TEST_CONTEXT(cloud.size() << " points in dimension " << cloud.dimension) {
    check_diagrams_match(compute_cech_diagrams(cloud, cloud.dimension), expected);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(cech)

BOOST_AUTO_TEST_CASE(cech_diagrams_of_square_and_triangles_match_known_values) {
  const Diagrams square = compute_cech_diagrams(make_grid(2, 2), 1);
  check_diagram_equals(square[0], {{0, 0.5, 3}, {0, infinity}});
  check_diagram_equals(square[1], {{0.5, 0.707107}});
  const Measure equilateral = counting_measure(2, {0, 0, 1, 0, 0.5, std::sqrt(0.75)});
  check_diagram_equals(compute_cech_diagrams(equilateral, 1)[1], {{0.5, 0.577350}});
  check_diagram_equals(compute_cech_diagrams(counting_measure(2, {0, 0, 4, 0, 2, 1}), 1)[1], {});
}

BOOST_AUTO_TEST_CASE(cech_diagrams_of_grid_have_no_rounding_artefacts) {
  for (const Measure& cloud : {make_grid(10, 2), rotate_cloud(make_grid(10, 2)),
                               scale_and_shift(rotate_cloud(make_grid(10, 2)), 1, 1e6)}) {
    const Diagrams diagrams = compute_cech_diagrams(cloud, 1);
    check_diagram_equals(diagrams[0], {{0, 0.5, 99}, {0, infinity}});
    check_diagram_equals(diagrams[1], {{0.5, 0.707107, 81}});
  }
}

BOOST_AUTO_TEST_CASE(cech_diagrams_handle_empty_collinear_and_duplicate_points) {
  const auto compute_h0 = [](std::vector<double> points) {
    const Diagrams diagrams = compute_cech_diagrams(counting_measure(2, std::move(points)), 1);
    check_diagram_equals(diagrams[1], {});
    return diagrams[0];
  };
  check_diagram_equals(compute_h0({}), {});
  check_diagram_equals(compute_h0({0, 0}), {{0, infinity}});
  check_diagram_equals(compute_h0({1, 2, 1, 2, 1, 2}), {{0, infinity}});
  check_diagram_equals(compute_h0({0, 0, 0, 2}), {{0, 1}, {0, infinity}});
  check_diagram_equals(compute_h0({3, 3, 0, 0, 1, 1, 0, 0}),
                       {{0, 0.707107}, {0, 1.414214}, {0, infinity}});
}

BOOST_AUTO_TEST_CASE(cech_diagrams_match_gudhi) {
  Random random{Seed(1)};
  for (const size_t dimension : {1, 2, 3}) {
    for (const size_t count : {3, 4, 5, 8, 13, 30, 70, 200}) {
      check_cech_against_gudhi(make_random_cloud(random, count, dimension));
      check_cech_against_gudhi(make_lattice_cloud(random, count, dimension, 5));
      check_cech_against_gudhi(rotate_cloud(make_lattice_cloud(random, count, dimension, 5)));
    }
  }
  check_cech_against_gudhi(make_circle(60));
  Measure clustered = scale_and_shift(make_random_cloud(random, 150, 2), 1e-5, 0.5);
  append_points(clustered, scale_and_shift(make_random_cloud(random, 20, 2), 100, 0));
  check_cech_against_gudhi(clustered);
}

BOOST_AUTO_TEST_CASE(cech_diagrams_of_cubes_match_known_values) {
  for (const Measure& cube : {make_grid(2, 3), rotate_cloud(make_grid(2, 3)),
                              rotate_cloud(append_constant_axis(make_grid(2, 3), 0))}) {
    const Diagrams diagrams = compute_cech_diagrams(cube, 2);
    check_diagram_equals(diagrams[0], {{0, 0.5, 7}, {0, infinity}});
    check_diagram_equals(diagrams[1], {{0.5, 0.707107, 5}});
    check_diagram_equals(diagrams[2], {{0.707107, 0.866025}});
  }
  check_diagram_equals(compute_cech_diagrams(rotate_cloud(make_grid(5, 3)), 2)[2],
                       {{0.707107, 0.866025, 64}});
}

BOOST_AUTO_TEST_CASE(cech_diagrams_match_gudhi_on_cospherical_points) {
  Random random{Seed(3)};
  Measure sphere = scale_and_shift(make_random_cloud(random, 100, 3), 2, -1);
  for (size_t i = 0; i < sphere.size(); ++i) {
    const double norm =
        std::sqrt(compute_squared_distance(sphere.get_point(i), std::vector(3, 0.0)));
    for (double& coordinate : sphere.get_point(i)) coordinate /= norm;
  }
  check_cech_against_gudhi(sphere);
}

BOOST_AUTO_TEST_CASE(cech_diagrams_are_independent_of_ambient_dimension) {
  Random random{Seed(4)};
  for (const size_t dimension : {1, 2, 3}) {
    const Measure cloud = make_random_cloud(random, 30, dimension);
    // Duplicates the first axis, scaled to preserve distances: the cloud lies exactly in a subspace
    // that is not axis-aligned.
    Measure oblique = cloud;
    for (size_t i = 0; i < cloud.size(); ++i) oblique.get_point(i)[0] /= std::numbers::sqrt2;
    append_column(oblique, extract_column(oblique, 0));
    const Diagrams expected = compute_cech_diagrams(cloud, 3);
    for (const Measure& embedded : {append_constant_axis(append_constant_axis(cloud, 7), 1e9),
                                    rotate_cloud(append_constant_axis(cloud, 1)), oblique}) {
      const Diagrams actual = compute_cech_diagrams(embedded, 3);
      for (size_t k = 0; k < actual.size(); ++k)
        check_diagram_matches(actual[k], to_bars(expected[k]));
    }
  }
}

BOOST_AUTO_TEST_CASE(cech_diagrams_support_dimension_four) {
  check_diagram_equals(compute_cech_diagrams(make_grid(2, 4), 3)[3], {{0.866025, 1}});
}

BOOST_AUTO_TEST_CASE(cech_diagrams_reject_large_high_dimensional_clouds) {
  Random random{Seed(5)};
  check_throws_input_error([&] { compute_cech_diagrams(make_random_cloud(random, 200, 7), 1); },
                           {"dimension 7", "has 200", "'rips'"});
}

BOOST_AUTO_TEST_CASE(cech_and_rips_diagrams_are_equivariant_under_similarity) {
  using DiagramFunction = Diagrams (*)(const Measure&, size_t);
  const DiagramFunction compute_rips = [](const Measure& cloud, size_t max_dimension) {
    return compute_rips_diagrams(cloud, max_dimension);
  };
  Random random{Seed(2)};
  for (const DiagramFunction compute_diagrams :
       {DiagramFunction{compute_cech_diagrams}, compute_rips}) {
    for (const size_t dimension : {2, 3}) {
      const Measure cloud = make_random_cloud(random, 80, dimension);
      for (size_t k = 0; k < dimension; ++k) {
        const Bars expected = to_bars(compute_diagrams(cloud, k)[k]);
        for (const double scale : {1e-200, 1e-6, 1e6, 1e200}) {
          check_diagram_equals(
              scale_and_shift(compute_diagrams(scale_and_shift(cloud, scale, 0), k)[k], 1 / scale,
                              0),
              expected, 1e-12);
        }
        check_diagram_matches(compute_diagrams(scale_and_shift(cloud, 1, 1e6), k)[k], expected,
                              1e-8);
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
