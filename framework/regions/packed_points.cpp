#include <ballast/regions/kernels.hpp>
#include <ballast/regions/packed_points.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace ballast {
namespace {

// Requires `value` <= 2^weight_bits. A call to std::round would not be vectorised.
std::int32_t round_to_int32(double value) {
  return static_cast<std::int32_t>(value + 0x1p52 - 0x1p52);
}

// Returns the minimum and the maximum. Unlike std::ranges::minmax, it has no unpredictable branch.
std::pair<double, double> find_weight_range(std::span<const double> weights) {
  constexpr size_t lane_count = 4;
  std::array<double, lane_count> minima;
  minima.fill(weights.front());
  std::array<double, lane_count> maxima = minima;
  for (size_t first = 0; first < weights.size(); first += lane_count) {
    for (size_t lane = 0; lane < lane_count; ++lane) {
      const double weight = weights[std::min(first + lane, weights.size() - 1)];
      minima[lane] = std::min(minima[lane], weight);
      maxima[lane] = std::max(maxima[lane], weight);
    }
  }
  return {std::ranges::min(minima), std::ranges::max(maxima)};
}

// Returns the minimum weight if all `weights` are multiples of it, as counts and normalised counts
// are, which makes masses exact. Otherwise returns the power of two that quantises the maximum
// weight to `weight_bits` bits.
double compute_weight_unit(std::span<const double> weights) {
  const auto [min_weight, max_weight] = find_weight_range(weights);
  const auto is_multiple = [step = min_weight](double weight) {
    return std::abs(weight / step - round_to_int32(weight / step)) < 1e-7;
  };
  if (min_weight > 0 && max_weight <= std::ldexp(min_weight, PackedPoints::weight_bits) &&
      std::ranges::all_of(weights, is_multiple)) {
    return min_weight;
  }
  if (max_weight < 1e-290) return 1;
  return std::ldexp(1, std::ilogb(max_weight) + 1 - PackedPoints::weight_bits);
}

}  // namespace

void PackedPoints::pack(const Measure& measure, const CoordinateTransform& transform) {
  source = &measure;
  dimension = measure.dimension;
  size = measure.size();
  padded_size = ceil_div(size, padding) * padding;
  coordinates.resize(dimension * padded_size);
  set_weights(measure.weights);
  if (size == 0) return;

  const size_t vectorised_count =
      dimension == 2 ? transform_points_2d(measure.coordinates, transform, coordinates.data(),
                                           &coordinates[padded_size])
                     : 0;
  // A block of points stays in the CPU cache while each of its axes is read.
  constexpr size_t block_size = 128;
  for (size_t first = vectorised_count; first < size; first += block_size) {
    for (size_t a = 0; a < dimension; ++a) {
      float* const packed = &coordinates[a * padded_size];
      const double* const values = &measure.coordinates[a];
      for (size_t i = first, end = std::min(first + block_size, size), stride = dimension; i < end;
           ++i)
        packed[i] = transform.apply(a, values[i * stride]);
    }
  }
  for (size_t a = 0; a < dimension; ++a) {
    float* const packed = &coordinates[a * padded_size];
    std::fill(packed + size, packed + padded_size, std::numeric_limits<float>::infinity());
  }
}

void PackedPoints::set_weights(std::span<const double> point_weights) {
  // Consecutive items often have the same size, so the previous weights can be reused.
  const bool is_filled_with_ones =
      is_uniform && size > 0 && size <= weights.size() && weights[size - 1] == 1;
  weights.resize(padded_size);
  std::fill(weights.data() + size, weights.data() + padded_size, 0);
  if (size == 0) return;
  is_uniform =
      std::memcmp(point_weights.data(), point_weights.data() + 1, (size - 1) * sizeof(double)) == 0;
  weight_unit = is_uniform ? point_weights[0] : compute_weight_unit(point_weights);
  if (is_uniform) {
    if (!is_filled_with_ones) std::fill_n(weights.begin(), size, 1);
  } else {
    for (size_t i = 0; i < size; ++i) weights[i] = round_to_int32(point_weights[i] / weight_unit);
  }
}

}  // namespace ballast
