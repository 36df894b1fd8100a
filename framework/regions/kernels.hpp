#pragma once

// SIMD kernels. Each dispatches at run time to the widest supported instruction set, and its
// results are bitwise identical for every vector width.

#include <ballast/regions/packed_points.hpp>

#include <bit>

namespace ballast {

/// An Interval in transformed coordinates.
struct PackedInterval {
  std::uint32_t axis = 0;
  float low = 0;
  float high = 0;
};

/// Boxes in transformed coordinates. Box b has the intervals with indices in [offsets[b], offsets[b
/// + 1]).
struct PackedBoxes {
  std::vector<PackedInterval> intervals;
  std::vector<size_t> offsets{0};

  [[nodiscard]] size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] std::span<const PackedInterval> operator[](size_t box_index) const {
    return {intervals.data() + offsets[box_index], intervals.data() + offsets[box_index + 1]};
  }
};

/// Rounds `squared_radius` up by setting its lower 16 bits. Uniformly weighted points are counted
/// twice as fast in such balls, because only the upper 16 bits of each squared distance are
/// compared.
inline float round_up_squared_radius(float squared_radius) {
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(squared_radius) | 0xffffU);
}

/// Balls with a common centre, which share one distance computation.
struct ConcentricBalls {
  std::vector<float> centre;
  std::vector<float> squared_radii;  ///< finite
  bool has_rounded_radii = true;     ///< true if `round_up_squared_radius` changes none

  void add(float squared_radius) {
    squared_radii.push_back(squared_radius);
    has_rounded_radii &= squared_radius == round_up_squared_radius(squared_radius);
  }
};

/// Adds the total weight of `points` in each of `balls` to `weights`, while prefetching
/// `prefetch_range` into the cache.
void sum_ball_weights(const PackedPoints& points, const ConcentricBalls& balls,
                      std::int64_t* weights, std::span<const double> prefetch_range);

void sum_box_weights(const PackedPoints& points, const PackedBoxes& boxes,
                     std::span<std::int64_t> weights);

/// Writes the number of `edges` below each of `values` to `counts`. `edges` must be sorted.
void count_edges_below(std::span<const float> values, std::span<const float> edges,
                       std::span<std::int32_t> counts);

/// For each point closer to `centre` than its entry in `squared_distances`, updates that entry and
/// sets its entry in `nearest_centres` to `centre_index`. Both spans have the padded size.
void update_nearest_centres(const PackedPoints& points, std::span<const float> centre,
                            std::int32_t centre_index, std::span<float> squared_distances,
                            std::span<std::int32_t> nearest_centres);

void sort_floats(std::span<float> values);

/// Applies `transform` to interleaved 2D `points`, writing the coordinates to `xs` and `ys`.
/// Returns the number of points processed; the caller handles the remainder, which is less than one
/// vector.
size_t transform_points_2d(std::span<const double> points, const CoordinateTransform& transform,
                           float* xs, float* ys);

}  // namespace ballast
