#include <ballast/regions/filter_bank.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/regions/filter_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#ifndef BALLAST_FILTER_WORKSPACE
#define BALLAST_FILTER_WORKSPACE
namespace ballast {
namespace {

// Steps are processed in blocks of this size at every SIMD width, which fixes the order of sums.
constexpr size_t steps_per_block = 16;
// Limits 16-bit counts, and the rounding error of single-precision sums.
constexpr size_t steps_per_chunk = 256 * steps_per_block;
constexpr size_t thresholds_per_pass = 4;

using PassThresholds = std::array<float, thresholds_per_pass>;
using PassSums = std::array<double, thresholds_per_pass>;

// The buffers of one thread. Each has room for a block beyond its last step.
struct FilterBuffers {
  DoubleVector coordinates;  // column-major
  DoubleVector mean_point;
  DoubleVector projection;
  std::vector<float> padded_input;
  std::vector<float> tap_sum;
  std::vector<float> response;
  std::vector<float> weights;
};

FilterBuffers& prepare_buffers(const FilterBank& bank, const PackedPoints& points) {
  thread_local FilterBuffers buffers;
  const size_t count = points.size;
  buffers.coordinates.resize(points.dimension * count);
  for (size_t axis = 0; axis < points.dimension; ++axis) {
    for (size_t t = 0; t < count; ++t)
      buffers.coordinates[axis * count + t] = points.source->get_point(t)[axis];
  }
  // The mean only pads the input of filters with several taps.
  const bool has_padding = std::ranges::any_of(
      bank.inputs, [](const FilterBank::Input& input) { return input.max_tap_distance > 0; });
  buffers.mean_point =
      has_padding ? compute_mean_point(*points.source) : DoubleVector(points.dimension);
  buffers.projection.resize(count);
  buffers.padded_input.resize(3 * count + steps_per_block);
  for (auto* buffer : {&buffers.tap_sum, &buffers.response, &buffers.weights})
    buffer->resize(count + 2 * steps_per_block);
  for (size_t t = 0; t < count && !points.is_uniform; ++t)
    buffers.weights[t] = static_cast<float>(points.weights[t]);
  return buffers;
}

// Returns the median of three of `values`, or 0 if it is not finite.
double estimate_centre(const DoubleVector& values) {
  const double first = values[values.size() / 4];
  const double second = values[values.size() / 2];
  const double third = values[3 * values.size() / 4];
  const double median = std::max(std::min(first, second), std::min(std::max(first, second), third));
  return std::isfinite(median) ? median : 0;
}

// Returns the first element of `buffer` that starts a cache line.
float* align_to_block(std::vector<float>& buffer) {
  const size_t misalignment = reinterpret_cast<std::uintptr_t>(buffer.data()) / sizeof(float);
  return buffer.data() + (steps_per_block - misalignment % steps_per_block) % steps_per_block;
}

}  // namespace
}  // namespace ballast
#endif

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, steps_per_block> step_tag;
using StepVector = hn::Vec<decltype(step_tag)>;

// Writes the scaled input of `input` to `values`, and pads it at both ends. Returns the centre that
// was subtracted in double precision, so that the offset of a series costs no precision.
double compute_input(const FilterBank& bank, const FilterBank::Input& input, FilterBuffers& buffers,
                     float* values) {
  const LinearFilter& filter = *input.responses.front().filter;
  const size_t count = buffers.projection.size();
  double* HWY_RESTRICT projection = buffers.projection.data();
  std::fill_n(projection, count, 0);
  for (size_t i = 0; i < filter.axes.size(); ++i) {
    const double* HWY_RESTRICT column = &buffers.coordinates[filter.axes[i] * count];
    const double coefficient = filter.coefficients[i];
    for (size_t t = 0; t < count; ++t) projection[t] += coefficient * column[t];
  }
  const double scale = bank.scale;
  const double centre = filter.is_differenced ? 0 : estimate_centre(buffers.projection);
  if (filter.is_differenced) {
    values[0] = 0;
    for (size_t t = 1; t < count; ++t)
      values[t] = static_cast<float>((projection[t] - projection[t - 1]) * scale);
  } else {
    for (size_t t = 0; t < count; ++t)
      values[t] = static_cast<float>((projection[t] - centre) * scale);
  }
  const size_t padding = std::min(count, input.max_tap_distance);
  const double mean = filter.is_differenced ? 0 : filter.project(buffers.mean_point);
  for (float* const first : {values - padding, values + count})
    std::fill_n(first, padding, static_cast<float>((mean - centre) * scale));
  return centre;
}

// Writes `base_weight` times `base` plus the weighted `taps` of `input` to `output`, for `steps`.
// `base` may be null. A tap at a distance of `count` steps or more reads only constant padding.
void apply_taps(std::span<const FilterBank::Tap> taps, const float* input, size_t count,
                StepRange steps, const float* base, float base_weight, float* output) {
  const size_t lanes = hn::Lanes(step_tag);
  const auto max_distance = static_cast<std::ptrdiff_t>(count);
  const auto load_base = [&](size_t t) HWY_ATTR {
    if (base == nullptr) return hn::Zero(step_tag);
    return hn::Mul(hn::Load(step_tag, base + t), hn::Set(step_tag, base_weight));
  };
  const auto add_tap = [](StepVector sum, const float* values, float weight) HWY_ATTR {
    return hn::Add(sum, hn::Mul(hn::LoadU(step_tag, values), hn::Set(step_tag, weight)));
  };
  size_t t = steps.begin - steps.begin % steps_per_block;
  for (; t + 3 * lanes < steps.end; t += 4 * lanes) {
    StepVector s0 = load_base(t), s1 = load_base(t + lanes), s2 = load_base(t + 2 * lanes),
               s3 = load_base(t + 3 * lanes);
    for (const auto [offset, weight] : taps) {
      const float* const values = input + t + std::clamp(offset, -max_distance, max_distance);
      s0 = add_tap(s0, values, weight), s1 = add_tap(s1, values + lanes, weight);
      s2 = add_tap(s2, values + 2 * lanes, weight), s3 = add_tap(s3, values + 3 * lanes, weight);
    }
    hn::Store(s0, step_tag, output + t), hn::Store(s1, step_tag, output + t + lanes);
    hn::Store(s2, step_tag, output + t + 2 * lanes),
        hn::Store(s3, step_tag, output + t + 3 * lanes);
  }
  for (; t < steps.end; t += lanes) {
    StepVector sum = load_base(t);
    for (const auto [offset, weight] : taps)
      sum = add_tap(sum, input + t + std::clamp(offset, -max_distance, max_distance), weight);
    hn::Store(sum, step_tag, output + t);
  }
}

// Returns the number of `values` that are at least each of `thresholds`.
HWY_INLINE PassSums count_at_least(const float* values, size_t count,
                                   const PassThresholds& thresholds) {
  constexpr hn::RebindToSigned<decltype(step_tag)> count_tag;
  const auto low_one = hn::Set(count_tag, 1);
  const auto high_one = hn::Set(count_tag, 1 << 16);
  const size_t lanes = hn::Lanes(step_tag);
  PassSums totals{};
  for (size_t t = 0; t < count;) {
    // Each lane holds two 16-bit counts.
    auto first_pair = hn::Zero(count_tag);
    auto second_pair = first_pair;
    const auto add_vector = [&](StepVector value) HWY_ATTR {
      const auto increment = [&](auto pair, auto one, float threshold) HWY_ATTR {
        const auto is_inside =
            hn::RebindMask(count_tag, hn::Ge(value, hn::Set(step_tag, threshold)));
        return hn::IfThenElse(is_inside, hn::Add(pair, one), pair);
      };
      first_pair =
          increment(increment(first_pair, low_one, thresholds[0]), high_one, thresholds[1]);
      second_pair =
          increment(increment(second_pair, low_one, thresholds[2]), high_one, thresholds[3]);
    };
    const size_t end = std::min(count, t + steps_per_chunk);
    for (; t + lanes < end; t += lanes) add_vector(hn::LoadU(step_tag, values + t));
    add_vector(hn::IfThenElse(hn::FirstN(step_tag, end - t), hn::LoadU(step_tag, values + t),
                              hn::Set(step_tag, std::numeric_limits<float>::quiet_NaN())));
    t = end;
    const std::int32_t first = hn::GetLane(hn::SumOfLanes(count_tag, first_pair));
    const std::int32_t second = hn::GetLane(hn::SumOfLanes(count_tag, second_pair));
    totals[0] += first & 0xffff, totals[1] += first >> 16;
    totals[2] += second & 0xffff, totals[3] += second >> 16;
  }
  return totals;
}

PassSums sum_weights_at_least(const float* values, const std::uint32_t* weights, size_t count,
                              const PassThresholds& thresholds) {
  constexpr hn::RebindToUnsigned<decltype(step_tag)> weight_tag;
  constexpr size_t max_term_count = (size_t{1} << (32 - PackedPoints::weight_bits)) - 1;
  const size_t lanes = hn::Lanes(step_tag);
  const size_t vector_end = count - count % lanes;
  PassSums totals{};
  for (size_t i = 0; i < totals.size(); ++i) {
    const StepVector threshold = hn::Set(step_tag, thresholds[i]);
    std::int64_t sum = 0;
    for (size_t t = 0; t < vector_end;) {
      auto partial_sums = hn::Zero(weight_tag);
      for (const size_t end = std::min(vector_end, t + max_term_count * lanes); t < end;
           t += lanes) {
        const auto is_inside =
            hn::RebindMask(weight_tag, hn::Ge(hn::LoadU(step_tag, values + t), threshold));
        partial_sums = hn::Add(partial_sums,
                               hn::IfThenElseZero(is_inside, hn::LoadU(weight_tag, weights + t)));
      }
      std::array<std::uint32_t, steps_per_block> lane_sums{};
      hn::StoreU(partial_sums, weight_tag, lane_sums.data());
      for (const std::uint32_t lane_sum : lane_sums) sum += lane_sum;
    }
    for (size_t t = vector_end; t < count; ++t)
      sum += std::int64_t{weights[t]} * (values[t] >= thresholds[i]);
    totals[i] = static_cast<double>(sum);
  }
  return totals;
}

// Adds the `steps_per_block` aligned `sums` in a fixed order.
HWY_INLINE float add_partial_sums(float* sums) {
  constexpr hn::CappedTag<float, 4> quad_tag;
  for (float* first = sums; first < sums + 4; first += hn::Lanes(quad_tag)) {
    const auto even = hn::Add(hn::Load(quad_tag, first), hn::Load(quad_tag, first + 8));
    const auto odd = hn::Add(hn::Load(quad_tag, first + 4), hn::Load(quad_tag, first + 12));
    hn::Store(hn::Add(even, odd), quad_tag, first);
  }
  return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

// Returns the total excess of the finite `values` over each of `thresholds`. Each position in a
// block has its own partial sum. `weights` is read only if `IsWeighted`.
template <bool IsWeighted>
HWY_INLINE PassSums sum_excess(const float* values, const float* weights, size_t count,
                               const PassThresholds& thresholds) {
  PassSums totals{};
  for (size_t first = 0; first < count; first += steps_per_chunk) {
    const size_t end = std::min(count, first + steps_per_chunk);
    alignas(64) std::array<std::array<float, steps_per_block>, thresholds_per_pass> sums;
    for (size_t lane = 0; lane < steps_per_block; lane += hn::Lanes(step_tag)) {
      StepVector s0 = hn::Zero(step_tag), s1 = s0, s2 = s0, s3 = s0;
      for (size_t t = first + lane; t < end; t += steps_per_block) {
        const StepVector value = hn::LoadU(step_tag, values + t);
        auto is_included = hn::IsFinite(value);
        if (end - t < steps_per_block)
          is_included = hn::And(is_included, hn::FirstN(step_tag, end - t));
        const auto add_excess = [&](StepVector sum, float threshold) HWY_ATTR {
          const StepVector bound = hn::Set(step_tag, threshold);
          StepVector excess = hn::Sub(value, bound);
          if constexpr (IsWeighted) excess = hn::Mul(excess, hn::LoadU(step_tag, weights + t));
          return hn::IfThenElse(hn::And(is_included, hn::Gt(value, bound)), hn::Add(sum, excess),
                                sum);
        };
        s0 = add_excess(s0, thresholds[0]), s1 = add_excess(s1, thresholds[1]);
        s2 = add_excess(s2, thresholds[2]), s3 = add_excess(s3, thresholds[3]);
      }
      hn::Store(s0, step_tag, &sums[0][lane]), hn::Store(s1, step_tag, &sums[1][lane]);
      hn::Store(s2, step_tag, &sums[2][lane]), hn::Store(s3, step_tag, &sums[3][lane]);
    }
    for (size_t i = 0; i < totals.size(); ++i) totals[i] += add_partial_sums(sums[i].data());
  }
  return totals;
}

// Writes the masses of `run`. `response_offset` is the part of the response that `responses` lack.
HWY_INLINE void evaluate_run(const FilterBank& bank, const FilterBank::ThresholdRun& run,
                             const PackedPoints& points, const float* responses,
                             double response_offset, const FilterBuffers& buffers,
                             std::span<float> masses) {
  const auto [begin, end] = find_window_steps(run.window, points.size);
  const float* const values = responses + begin;
  const size_t count = end - begin;
  const double unit = bank.sums_excess ? points.weight_unit / bank.scale : points.weight_unit;
  for (size_t first = run.begin; first < run.end; first += thresholds_per_pass) {
    PassThresholds thresholds;
    for (size_t i = 0; i < thresholds_per_pass; ++i) {
      thresholds[i] = static_cast<float>(
          (bank.thresholds[std::min(first + i, run.end - 1)] - response_offset) * bank.scale);
    }
    PassSums sums;
    if (bank.sums_excess) {
      sums = points.is_uniform
                 ? sum_excess<false>(values, nullptr, count, thresholds)
                 : sum_excess<true>(values, &buffers.weights[begin], count, thresholds);
    } else {
      sums = points.is_uniform
                 ? count_at_least(values, count, thresholds)
                 : sum_weights_at_least(values, points.weights.data() + begin, count, thresholds);
    }
    // The order of the arguments also maps the NaN of an overflow to the maximum.
    for (size_t i = 0; i < thresholds_per_pass && first + i < run.end; ++i) {
      masses[bank.columns[first + i]] =
          static_cast<float>(std::min<double>(std::numeric_limits<float>::max(), unit * sums[i]));
    }
  }
}

}  // namespace

void evaluate_filters(const FilterBank& bank, const PackedPoints& points, std::span<float> masses) {
  FilterBuffers& buffers = prepare_buffers(bank, points);
  const size_t count = points.size;
  float* const input_values = &buffers.padded_input[count];
  float* const tap_sum = align_to_block(buffers.tap_sum);
  float* const values = align_to_block(buffers.response);
  for (const FilterBank::Input& input : bank.inputs) {
    const double centre = compute_input(bank, input, buffers, input_values);
    for (const FilterBank::Response& response : input.responses) {
      if (!response.summed_taps.empty())
        apply_taps(response.summed_taps, input_values, count, {0, count}, nullptr, 0, tap_sum);
      apply_taps(response.residual_taps, input_values, count,
                 find_window_steps(response.window_hull, count),
                 response.common_weight == 0 ? nullptr : tap_sum, response.common_weight, values);
      for (const FilterBank::ThresholdRun& run : response.runs)
        evaluate_run(bank, run, points, values, response.constant_gain * centre, buffers, masses);
    }
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(evaluate_filters);

void evaluate_filter_bank(const FilterBank& bank, const PackedPoints& points,
                          std::span<float> masses) {
  if (points.size > 0) return HWY_DYNAMIC_DISPATCH(evaluate_filters)(bank, points, masses);
  for (const size_t column : bank.columns) masses[column] = 0;
}

}  // namespace ballast
#endif
