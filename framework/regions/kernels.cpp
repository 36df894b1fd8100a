#include <ballast/regions/kernels.hpp>

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/regions/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, PackedPoints::padding / 2> float_tag;  // some loops use two vectors
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
constexpr hn::RebindToUnsigned<decltype(float_tag)> uint_tag;
using FloatVector = hn::Vec<decltype(float_tag)>;
using IntVector = hn::Vec<decltype(int_tag)>;

// Points are processed in blocks of this many vectors, so that their weight sums fit in a 32-bit
// lane and their distances fit in the L1 cache.
constexpr size_t vectors_per_block = 254;
// The number of concentric balls whose bounds and sums fit in registers.
constexpr size_t radii_per_pass = 5;

// Sums `lanes` as unsigned integers, without overflow.
HWY_INLINE std::int64_t sum_unsigned_lanes(IntVector lanes) {
  const auto bits = hn::BitCast(uint_tag, lanes);
  const std::int64_t high = hn::GetLane(hn::SumOfLanes(uint_tag, hn::ShiftRight<16>(bits)));
  return (high << 16) +
         hn::GetLane(hn::SumOfLanes(uint_tag, hn::And(bits, hn::Set(uint_tag, 0xffff))));
}

HWY_INLINE IntVector load_weights(const std::uint32_t* weights) {
  return hn::BitCast(int_tag, hn::LoadU(uint_tag, weights));
}

// `Dimension` is 0 where it is known only at run time.
template <size_t Dimension>
HWY_INLINE FloatVector compute_squared_distances(const float* first, size_t stride,
                                                 std::span<const float> centre) {
  const auto compute_squared_difference = [&](size_t axis) HWY_ATTR {
    const FloatVector difference =
        hn::Sub(hn::LoadU(float_tag, first + axis * stride), hn::Set(float_tag, centre[axis]));
    return hn::Mul(difference, difference);
  };
  FloatVector sum = compute_squared_difference(0);
  for (size_t axis = 1; axis < (Dimension == 0 ? centre.size() : Dimension); ++axis) {
    sum = hn::Add(sum, compute_squared_difference(axis));
  }
  return sum;
}

// Non-negative floats have the same order as their bit patterns, and more execution ports compare
// integers. Distances are therefore compared as integer keys: all 32 bits or, for rounded radii,
// the upper 16.
template <class Key>
HWY_INLINE Key compute_key_bound(float squared_radius) {
  return static_cast<Key>((std::bit_cast<std::int32_t>(squared_radius) + 1) >>
                          (32 - 8 * sizeof(Key)));
}

// Returns one vector of distance keys, for the points starting at `first`.
template <class Key, size_t Dimension>
HWY_INLINE IntVector compute_keys(const float* first, size_t stride,
                                  std::span<const float> centre) {
  const auto compute_distance_bits = [&](size_t i) HWY_ATTR {
    return hn::BitCast(int_tag, compute_squared_distances<Dimension>(first + i, stride, centre));
  };
  if constexpr (sizeof(Key) == 4) {
    return compute_distance_bits(0);
  } else {
    constexpr hn::Repartition<Key, decltype(int_tag)> half_tag;
    const auto lower =
        hn::BitCast(half_tag, hn::ShiftRight<16>(compute_distance_bits(hn::Lanes(int_tag))));
    return hn::BitCast(int_tag,
                       hn::OddEven(hn::BitCast(half_tag, compute_distance_bits(0)), lower));
  }
}

// Adds the weights of one block of points to `weights`, for the first `radii_per_pass` balls.
template <class Key, bool IsUniform, class KeySource>
HWY_INLINE void sum_block_weights(const KeySource& get_keys, size_t word_count,
                                  const std::uint32_t* point_weights,
                                  std::span<const float> squared_radii, std::int64_t* weights) {
  constexpr hn::Repartition<Key, decltype(int_tag)> key_tag;
  using KeyVector = hn::Vec<decltype(key_tag)>;
  const auto make_bound = [&](size_t r) HWY_ATTR {
    return hn::Set(key_tag,
                   compute_key_bound<Key>(squared_radii[std::min(r, squared_radii.size() - 1)]));
  };
  const KeyVector b0 = make_bound(0), b1 = make_bound(1), b2 = make_bound(2), b3 = make_bound(3),
                  b4 = make_bound(4);
  KeyVector s0 = hn::Zero(key_tag), s1 = s0, s2 = s0, s3 = s0, s4 = s0;
#pragma GCC unroll 4
  for (size_t i = 0; i < word_count; i += hn::Lanes(int_tag)) {
    const KeyVector key = hn::BitCast(key_tag, get_keys(i));
    const auto accumulate = [&](KeyVector sum, KeyVector limit) HWY_ATTR {
      if constexpr (IsUniform) {
        return hn::Sub(sum, hn::VecFromMask(key_tag, hn::Lt(key, limit)));
      } else {
        return hn::Add(sum,
                       hn::IfThenElseZero(hn::Lt(key, limit), load_weights(point_weights + i)));
      }
    };
    s0 = accumulate(s0, b0), s1 = accumulate(s1, b1), s2 = accumulate(s2, b2),
    s3 = accumulate(s3, b3), s4 = accumulate(s4, b4);
  }
  const auto store_sum = [&](size_t r, KeyVector sum) HWY_ATTR {
    if (r >= squared_radii.size()) return;
    if constexpr (IsUniform) {
      // The counts of one block fit in 16 bits, so each 32-bit word holds two.
      const std::int32_t packed_counts =
          hn::GetLane(hn::SumOfLanes(int_tag, hn::BitCast(int_tag, sum)));
      weights[r] += (packed_counts >> 16) + (packed_counts & 0xffff);
    } else {
      weights[r] += sum_unsigned_lanes(hn::BitCast(int_tag, sum));
    }
  };
  store_sum(0, s0), store_sum(1, s1), store_sum(2, s2), store_sum(3, s3), store_sum(4, s4);
}

// Key computation is fused with the first pass over the radii, because they use different execution
// ports.
template <class Key, bool IsUniform, size_t Dimension>
HWY_NOINLINE void sum_concentric_weights(const PackedPoints& points, const ConcentricBalls& balls,
                                         std::int64_t* weights,
                                         std::span<const double> prefetch_range) {
  constexpr size_t keys_per_word = 4 / sizeof(Key);
  HWY_ALIGN std::array<std::int32_t, vectors_per_block * hn::MaxLanes(int_tag)> keys;
  const size_t block_size = vectors_per_block * hn::Lanes(float_tag);
  const size_t stride = points.padded_size;
  const std::span radii = balls.squared_radii;
  // A copy can stay in registers.
  std::array<float, 2> centre_2d{balls.centre.front(), balls.centre.back()};
  const auto centre = Dimension == 2 ? std::span<const float>(centre_2d) : balls.centre;
  for (size_t first = 0; first < points.size; first += block_size) {
    const size_t word_count = ceil_div(std::min(block_size, points.size - first), keys_per_word);
    const float* const start = points.get_axis(0) + first;
    // Prefetches are spread over the loop, because a burst would stall until its first cache lines
    // arrive.
    const auto* prefetch_address = reinterpret_cast<const char*>(prefetch_range.data());
    const size_t prefetch_stride =
        std::min<size_t>(64, std::exchange(prefetch_range, {}).size_bytes() /
                                 ceil_div(word_count, hn::Lanes(int_tag)));
    const auto make_keys = [&](size_t i) HWY_ATTR {
      __builtin_prefetch(std::exchange(prefetch_address, prefetch_address + prefetch_stride), 0, 2);
      const IntVector key_vector =
          compute_keys<Key, Dimension>(start + keys_per_word * i, stride, centre);
      hn::Store(key_vector, int_tag, &keys[i]);
      return key_vector;
    };
    const auto load_keys = [&](size_t i) HWY_ATTR { return hn::Load(int_tag, &keys[i]); };
    const std::uint32_t* const block_weights = &points.weights[first];
    sum_block_weights<Key, IsUniform>(make_keys, word_count, block_weights, radii, weights);
    for (size_t r = radii_per_pass; r < radii.size(); r += radii_per_pass)
      sum_block_weights<Key, IsUniform>(load_keys, word_count, block_weights, radii.subspan(r),
                                        weights + r);
  }
}

template <size_t Dimension>
HWY_INLINE void dispatch_by_key_type(const PackedPoints& points, const ConcentricBalls& balls,
                                     std::int64_t* weights,
                                     std::span<const double> prefetch_range) {
  if (!points.is_uniform)
    return sum_concentric_weights<std::int32_t, false, Dimension>(points, balls, weights,
                                                                  prefetch_range);
#if HWY_TARGET != HWY_SCALAR  // its single lane cannot be split into 16-bit lanes
  if (balls.has_rounded_radii)
    return sum_concentric_weights<std::int16_t, true, Dimension>(points, balls, weights,
                                                                 prefetch_range);
#endif
  sum_concentric_weights<std::int32_t, true, Dimension>(points, balls, weights, prefetch_range);
}

void sum_ball_weights(const PackedPoints& points, const ConcentricBalls& balls,
                      std::int64_t* weights, std::span<const double> prefetch_range) {
  if (balls.centre.size() == 2)
    return dispatch_by_key_type<2>(points, balls, weights, prefetch_range);
  dispatch_by_key_type<0>(points, balls, weights, prefetch_range);
}

// `IntervalCount` is 0 where it is known only at run time.
template <size_t IntervalCount>
HWY_INLINE std::int64_t sum_weights_in_box(const PackedPoints& points,
                                           std::span<const PackedInterval> box) {
  const size_t block_size = vectors_per_block * hn::Lanes(float_tag);
  std::int64_t total = 0;
  for (size_t first = 0; first < points.size; first += block_size) {
    IntVector sum = hn::Zero(int_tag);
    for (size_t i = first; i < std::min(first + block_size, points.size);
         i += hn::Lanes(float_tag)) {
      IntVector weight = load_weights(&points.weights[i]);
      for (size_t s = 0; s < (IntervalCount == 0 ? box.size() : IntervalCount); ++s) {
        const FloatVector x = hn::LoadU(float_tag, points.get_axis(box[s].axis) + i);
        const auto is_inside = hn::And(hn::Ge(x, hn::Set(float_tag, box[s].low)),
                                       hn::Le(x, hn::Set(float_tag, box[s].high)));
        weight = hn::IfThenElseZero(hn::RebindMask(int_tag, is_inside), weight);
      }
      sum = hn::Add(sum, weight);
    }
    total +=
        points.is_uniform ? hn::GetLane(hn::SumOfLanes(int_tag, sum)) : sum_unsigned_lanes(sum);
  }
  return total;
}

void sum_box_weights(const PackedPoints& points, const PackedBoxes& boxes,
                     std::span<std::int64_t> weights) {
  for (size_t b = 0; b < boxes.size(); ++b) {
    const auto box = boxes[b];
    weights[b] = box.size() == 1   ? sum_weights_in_box<1>(points, box)
                 : box.size() == 2 ? sum_weights_in_box<2>(points, box)
                 : box.size() == 3 ? sum_weights_in_box<3>(points, box)
                                   : sum_weights_in_box<0>(points, box);
  }
}

// A linear scan of the edges is faster than binary search for up to a few hundred edges.
void count_edges_below(std::span<const float> values, std::span<const float> edges,
                       std::span<std::int32_t> counts) {
  const size_t lane_count = hn::Lanes(float_tag);
  size_t i = 0;
  for (; i + 2 * lane_count <= values.size(); i += 2 * lane_count) {
    const FloatVector first = hn::LoadU(float_tag, &values[i]);
    const FloatVector second = hn::LoadU(float_tag, &values[i + lane_count]);
    IntVector below_first = hn::Zero(int_tag);
    IntVector below_second = below_first;
    for (const float edge : edges) {
      const auto is_above = [&](FloatVector x) HWY_ATTR {
        return hn::VecFromMask(int_tag,
                               hn::RebindMask(int_tag, hn::Gt(x, hn::Set(float_tag, edge))));
      };
      below_first = hn::Sub(below_first, is_above(first));
      below_second = hn::Sub(below_second, is_above(second));
    }
    hn::StoreU(below_first, int_tag, &counts[i]);
    hn::StoreU(below_second, int_tag, &counts[i + lane_count]);
  }
  for (; i < values.size(); ++i) {
    counts[i] =
        static_cast<std::int32_t>(std::ranges::lower_bound(edges, values[i]) - edges.begin());
  }
}

void update_nearest_centres(const PackedPoints& points, std::span<const float> centre,
                            std::int32_t centre_index, std::span<float> squared_distances,
                            std::span<std::int32_t> nearest_centres) {
  for (size_t i = 0; i < points.size; i += hn::Lanes(float_tag)) {
    const FloatVector distance =
        compute_squared_distances<0>(points.get_axis(0) + i, points.padded_size, centre);
    const FloatVector min_distance = hn::LoadU(float_tag, &squared_distances[i]);
    const auto is_nearer = hn::RebindMask(int_tag, hn::Lt(distance, min_distance));
    hn::StoreU(hn::Min(distance, min_distance), float_tag, &squared_distances[i]);
    hn::StoreU(hn::IfThenElse(is_nearer, hn::Set(int_tag, centre_index),
                              hn::LoadU(int_tag, &nearest_centres[i])),
               int_tag, &nearest_centres[i]);
  }
}

size_t transform_points_2d(std::span<const double> points, const CoordinateTransform& transform,
                           float* xs, float* ys) {
  constexpr hn::ScalableTag<double> double_tag;
  constexpr hn::Rebind<float, decltype(double_tag)> demoted_tag;
  const auto scale = hn::Set(double_tag, transform.scale);
  const auto x_origin = hn::Set(double_tag, transform.origin[0]);
  const auto y_origin = hn::Set(double_tag, transform.origin[1]);
  size_t i = 0;
  for (; 2 * (i + hn::Lanes(double_tag)) <= points.size(); i += hn::Lanes(double_tag)) {
    auto x = scale;
    auto y = scale;
    hn::LoadInterleaved2(double_tag, &points[2 * i], x, y);
    hn::StoreU(hn::DemoteTo(demoted_tag, hn::Mul(hn::Sub(x, x_origin), scale)), demoted_tag,
               xs + i);
    hn::StoreU(hn::DemoteTo(demoted_tag, hn::Mul(hn::Sub(y, y_origin), scale)), demoted_tag,
               ys + i);
  }
  return i;
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(sum_ball_weights);
HWY_EXPORT(sum_box_weights);
HWY_EXPORT(count_edges_below);
HWY_EXPORT(update_nearest_centres);
HWY_EXPORT(transform_points_2d);

size_t transform_points_2d(std::span<const double> points, const CoordinateTransform& transform,
                           float* xs, float* ys) {
  return HWY_DYNAMIC_DISPATCH(transform_points_2d)(points, transform, xs, ys);
}

void sum_ball_weights(const PackedPoints& points, const ConcentricBalls& balls,
                      std::int64_t* weights, std::span<const double> prefetch_range) {
  HWY_DYNAMIC_DISPATCH(sum_ball_weights)(points, balls, weights, prefetch_range);
}

void sum_box_weights(const PackedPoints& points, const PackedBoxes& boxes,
                     std::span<std::int64_t> weights) {
  HWY_DYNAMIC_DISPATCH(sum_box_weights)(points, boxes, weights);
}

void count_edges_below(std::span<const float> values, std::span<const float> edges,
                       std::span<std::int32_t> counts) {
  HWY_DYNAMIC_DISPATCH(count_edges_below)(values, edges, counts);
}

void update_nearest_centres(const PackedPoints& points, std::span<const float> centre,
                            std::int32_t centre_index, std::span<float> squared_distances,
                            std::span<std::int32_t> nearest_centres) {
  HWY_DYNAMIC_DISPATCH(update_nearest_centres)(points, centre, centre_index, squared_distances,
                                               nearest_centres);
}

void sort_floats(std::span<float> values) {
  thread_local const hwy::Sorter sorter;
  // Highway 1.0 treats floats within an absolute epsilon of its random pivot as equal, and leaves
  // them unsorted. Sorting order-preserving integer keys avoids that bug.
  thread_local std::vector<std::int32_t> storage;
  std::vector<std::int32_t>& keys = storage;
  const auto flip_negative_bits = [](std::int32_t bits) {
    return bits ^ ((bits >> 31) & INT32_MAX);
  };
  keys.resize(values.size());
  std::ranges::transform(values, keys.begin(), [&](float value) {
    return flip_negative_bits(std::bit_cast<std::int32_t>(value));
  });
  sorter(keys.data(), keys.size(), hwy::SortAscending());
  std::ranges::transform(keys, values.begin(), [&](std::int32_t key) {
    return std::bit_cast<float>(flip_negative_bits(key));
  });
}

}  // namespace ballast
#endif
