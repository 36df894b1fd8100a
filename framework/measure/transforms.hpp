#pragma once

#include <ballast/core/random.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

inline double compute_squared_distance(std::span<const double> a, std::span<const double> b) {
  double sum = 0;
  for (size_t axis = 0; axis < a.size(); ++axis) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return sum;
}

/// The minimum and maximum coordinate on each axis.
struct BoundingBox {
  std::vector<double> low;
  std::vector<double> high;
};

BoundingBox compute_bounding_box(const Measure& measure);

/// Returns coordinate `axis` of every point.
std::vector<double> extract_column(const Measure& measure, size_t axis);

/// Appends the points of `other`, which must have the same dimension, to `measure`.
void append_points(Measure& measure, const Measure& other);

/// Sorts the points lexicographically, and merges equal points by summing their weights.
void merge_duplicate_points(Measure& measure);

/// Removes the points of weight 0, and keeps the order of the others.
void drop_zero_weight_points(Measure& measure);

/// Merges duplicate points, then sets every positive weight to 1.
void binarise_weights(Measure& measure);

/// Appends `values[i]` to point i as a new coordinate.
void append_column(Measure& measure, std::span<const double> values);

/// Keeps at most `max_point_count` points, sampled uniformly. Preserves their order and the total
/// mass.
void subsample(Measure& measure, size_t max_point_count, Random& random);

/// Keeps the first `max_point_count` points. Preserves the total mass.
void crop(Measure& measure, size_t max_point_count);

/// Returns the weighted mean of the inliers on each axis, followed by their standard deviation on
/// each axis (1 for a constant axis).
std::vector<double> compute_means_and_stddevs(const Measure& measure);

/// Centres and scales each axis by `moments`, the result of `compute_means_and_stddevs`.
void standardise(Measure& measure, std::span<const double> moments);

}  // namespace ballast
