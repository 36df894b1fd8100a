#pragma once

#include <ballast/core/random.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include "support/support.hpp"

#include <algorithm>

// Measures and regions on a lattice, and their masses by brute force.
namespace ballast::testing {

// Coordinates on a coarse lattice put many points exactly on boundaries.
inline double sample_lattice_coordinate(Random& random) {
  return static_cast<double>(random.uniform_index(17)) / 4 - 2;
}

inline Measure make_lattice_measure(size_t dimension, size_t point_count, bool is_weighted,
                                    Random& random) {
  Measure measure{dimension};
  for (DoubleVector point(dimension); measure.size() < point_count;) {
    for (double& x : point)
      x = random.uniform_index(50) == 0 ? infinity : sample_lattice_coordinate(random);
    measure.add(point, is_weighted ? static_cast<double>(random.uniform_index(1 << 24)) / 1024 : 1);
  }
  return measure;
}

inline std::vector<Region> make_lattice_regions(size_t dimension, Random& random) {
  std::vector<Region> regions;
  for (size_t ball_count = 1; ball_count <= 12; ++ball_count) {
    DoubleVector centre(dimension);
    for (double& x : centre) x = sample_lattice_coordinate(random);
    for (size_t r = 0; r < ball_count; ++r)
      regions.push_back({0, Ball{centre, sample_lattice_coordinate(random) + 2}});
  }
  // Radii that use the kernel's 16-bit fast path.
  const CoordinateTransform transform =
      CoordinateTransform::from_sample(counting_measure(1, {-2, 2}));
  for (int r = 0; r < 7; ++r)
    regions.push_back(
        {0, Ball{DoubleVector(dimension, 0.125), transform.round_up_radius(0.5 * r)}});
  while (regions.size() < 300) {
    Box box;
    for (const size_t axis : random.sample_indices(random.uniform_index(6), dimension)) {
      const double low = sample_lattice_coordinate(random);
      box.intervals.push_back(
          {axis, random.uniform_index(4) == 0 ? -infinity : low,
           random.uniform_index(4) == 0 ? infinity : low + sample_lattice_coordinate(random) + 2});
    }
    regions.push_back({0, box});
  }
  return regions;
}

inline bool contains_point(const Region& region, std::span<const double> point) {
  if (const auto* box = std::get_if<Box>(&region.shape)) {
    return std::ranges::all_of(box->intervals, [&](const Interval& interval) {
      return interval.low <= point[interval.axis] && point[interval.axis] <= interval.high;
    });
  }
  const Ball& ball = std::get<Ball>(region.shape);
  double squared_distance = 0;
  for (size_t a = 0; a < point.size(); ++a)
    squared_distance += (point[a] - ball.centre[a]) * (point[a] - ball.centre[a]);
  return squared_distance <= ball.radius * ball.radius;
}

inline std::vector<float> compute_reference_masses(const Measure& measure,
                                                   const std::vector<Region>& regions) {
  std::vector<float> masses;
  for (const Region& region : regions) {
    double mass = 0;
    for (size_t i = 0; i < measure.size(); ++i)
      mass += contains_point(region, measure.get_point(i)) ? measure.weights[i] : 0;
    masses.push_back(static_cast<float>(mass));
  }
  return masses;
}

inline RegionSpace make_region_space(const Measure& sample) {
  return RegionSpace::from_samples({{"points", Kind::cloud, StringVector(sample.dimension, "x")}},
                                   std::vector{sample});
}

inline std::vector<float> evaluate_masses(const Measure& measure,
                                          const std::vector<Region>& regions,
                                          const Measure& sample) {
  return MassEvaluator(make_region_space(sample), regions).evaluate(make_item("points", measure));
}

inline Measure make_corner_sample(size_t dimension) {
  DoubleVector corners(dimension, -2);
  corners.resize(2 * dimension, 2);
  return counting_measure(dimension, corners);
}

}  // namespace ballast::testing
