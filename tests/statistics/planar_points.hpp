#pragma once

#include <ballast/core/random.hpp>
#include <ballast/statistics/matrix.hpp>

#include <cmath>

namespace ballast::testing {

using PlanarPoints = std::vector<std::pair<double, double>>;

/// Appends `count` standard normal points around (`x`, 0).
inline void add_planar_blob(PlanarPoints& points, double x, size_t count, Random& random) {
  for (size_t i = 0; i < count; ++i) {
    const double offset = random.normal();
    points.emplace_back(x + offset, random.normal());
  }
}

inline Matrix make_planar_distances(const PlanarPoints& points) {
  Matrix distances{points.size(), points.size()};
  for (const auto& [x, y] : points) {
    for (const auto& [u, v] : points) distances.values.push_back(std::hypot(x - u, y - v));
  }
  return distances;
}

}  // namespace ballast::testing
