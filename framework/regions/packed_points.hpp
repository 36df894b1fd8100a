#pragma once

#include <ballast/regions/coordinate_transform.hpp>

namespace ballast {

/// A measure in the layout that the kernels read: single-precision coordinates in column-major
/// order, and quantised integer weights. Integer addition is associative, so results are identical
/// for every kernel, SIMD width and thread count.
struct PackedPoints {
  /// Arrays are padded to a multiple of this size, with zero-weight points at infinity.
  static constexpr size_t padding = 32;
  /// No weight exceeds 2^weight_bits, so a 32-bit lane can sum 255 of them.
  static constexpr int weight_bits = 24;

  const Measure* source = nullptr;  ///< the argument of `pack`; valid during a MassKernel's call
  size_t dimension = 0;
  size_t size = 0;
  size_t padded_size = 0;
  std::vector<float> coordinates;
  std::vector<std::uint32_t> weights;
  double weight_unit = 1;   ///< the mass of an integer weight of 1
  bool is_uniform = false;  ///< every point has weight 1

  /// Replaces the contents with the transformed `measure`, reusing the allocated memory.
  void pack(const Measure& measure, const CoordinateTransform& transform);
  /// Replaces the weights with the quantised `point_weights`. The coordinates are unchanged.
  void set_weights(std::span<const double> point_weights);

  [[nodiscard]] const float* get_axis(size_t index) const {
    return coordinates.data() + index * padded_size;
  }
  [[nodiscard]] float to_mass(std::int64_t weight) const {
    return static_cast<float>(static_cast<double>(weight) * weight_unit);
  }
};

}  // namespace ballast
