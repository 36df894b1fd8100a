#pragma once

#include <ballast/core/random.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/topology/diagram.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast::testing {

/// Checks that `diagram` has exactly the points and weights of `expected`, in the same order.
inline void check_diagram_equals(const Measure& diagram, const Bars& expected,
                                 double tolerance = 1e-6) {
  Measure points{2};
  for (const FiltrationBar& bar : expected) points.add({bar.birth, bar.death}, bar.multiplicity);
  BOOST_TEST(diagram.dimension == 2U);
  check_near(diagram.coordinates, points.coordinates, tolerance);
  check_near(diagram.weights, points.weights);
}

inline Bars to_bars(const Measure& diagram) {
  Bars bars;
  for (size_t i = 0; i < diagram.size(); ++i) {
    bars.push_back({diagram.get_point(i)[0], diagram.get_point(i)[1], diagram.weights[i]});
  }
  return bars;
}

/// Checks that the bars of `diagram` and `expected` can be matched within `tolerance`, to each
/// other or to the diagonal.
inline void check_diagram_matches(const Measure& diagram, Bars expected, double tolerance = 1e-9) {
  Bars actual = to_bars(diagram);
  for (FiltrationBar& bar : actual) {
    for (FiltrationBar& other : expected) {
      if (!is_near(bar.birth, other.birth, tolerance)) continue;
      if (!is_near(bar.death, other.death, tolerance)) continue;
      const double matched = std::min(bar.multiplicity, other.multiplicity);
      bar.multiplicity -= matched;
      other.multiplicity -= matched;
    }
  }
  for (const Bars* bars : {&actual, &expected}) {
    const auto unmatched = std::ranges::find_if(*bars, [&](const FiltrationBar& bar) {
      return bar.multiplicity > 0 && !is_near(bar.birth, bar.death, 2 * tolerance);
    });
    if (unmatched == bars->end()) continue;
    BOOST_ERROR((bars == &actual ? "extra" : "missing")
                << " bar " << unmatched->birth << ", " << unmatched->death);
  }
}

/// Returns the radius of the minimum enclosing ball of up to three `vertices` of `cloud`.
inline double compute_enclosing_radius(const Measure& cloud, const std::vector<Index>& vertices) {
  std::vector<double> squared_sides{0};
  for (size_t i = 0; i < vertices.size(); ++i) {
    squared_sides.push_back(compute_squared_distance(
        cloud.get_point(vertices[i]), cloud.get_point(vertices[(i + 1) % vertices.size()])));
  }
  std::ranges::sort(squared_sides, std::greater());
  if (vertices.size() < 3 || squared_sides[0] >= squared_sides[1] + squared_sides[2])
    return std::sqrt(squared_sides[0]) / 2;
  const double heron = 4 * squared_sides[1] * squared_sides[2] -
                       std::pow(squared_sides[1] + squared_sides[2] - squared_sides[0], 2);
  return std::sqrt(squared_sides[0] * squared_sides[1] * squared_sides[2] / heron);
}

inline Measure make_random_cloud(Random& random, size_t point_count, size_t dimension) {
  std::vector<double> coordinates(point_count * dimension);
  for (double& coordinate : coordinates) coordinate = random.uniform();
  return counting_measure(dimension, coordinates);
}

/// Returns random points of a small integer lattice, which include many duplicate, collinear and
/// cospherical points.
inline Measure make_lattice_cloud(Random& random, size_t point_count, size_t dimension,
                                  double lattice_size) {
  Measure cloud = make_random_cloud(random, point_count, dimension);
  for (double& coordinate : cloud.coordinates) coordinate = std::floor(lattice_size * coordinate);
  return cloud;
}

inline Measure make_grid(size_t points_per_axis, size_t dimension) {
  Measure cloud{dimension};
  std::vector<double> point(dimension);
  for (size_t i = 0; i < static_cast<size_t>(std::pow(points_per_axis, dimension)); ++i) {
    for (size_t axis = 0, quotient = i; axis < dimension; ++axis, quotient /= points_per_axis) {
      point[axis] = static_cast<double>(quotient % points_per_axis);
    }
    cloud.add(point);
  }
  return cloud;
}

inline Measure scale_and_shift(Measure cloud, double scale, double shift) {
  for (double& coordinate : cloud.coordinates) coordinate = scale * coordinate + shift;
  return cloud;
}

inline Measure make_circle(size_t count) {
  Measure cloud{2};
  for (size_t i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * divide_as_double(i, count);
    cloud.add({std::cos(angle), std::sin(angle)});
  }
  return cloud;
}

inline void check_diagrams_match(const Diagrams& actual, const std::vector<Bars>& expected) {
  BOOST_REQUIRE_EQUAL(actual.size(), expected.size());
  for (size_t k = 0; k < actual.size(); ++k) {
    BOOST_TEST_CONTEXT("H" << k) { check_diagram_matches(actual[k], expected[k]); }
  }
}

}  // namespace ballast::testing
