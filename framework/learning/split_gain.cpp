#include <ballast/learning/split_gain.hpp>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/learning/split_gain.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, CumulativeHistogram::padding> float_tag;
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;

void subtract_histogram(const CumulativeHistogram& parent, const CumulativeHistogram& sibling,
                        const CumulativeHistogram& node) {
  const size_t padded_count = node.get_padded_split_count();
  for (const size_t offset : {size_t{0}, node.stride}) {
    const std::int32_t* const parent_values = parent.values + offset;
    const std::int32_t* const sibling_values = sibling.values + offset;
    std::int32_t* const node_values = node.values + offset;
    for (size_t i = 0; i < padded_count; i += hn::Lanes(int_tag)) {
      hn::StoreU(
          hn::Sub(hn::LoadU(int_tag, parent_values + i), hn::LoadU(int_tag, sibling_values + i)),
          int_tag, node_values + i);
    }
  }
}

float score_splits(const CumulativeHistogram& cumulative, QuantisedGradientPair total,
                   const Regularisation& regularisation, float* scores) {
  const auto l2 = hn::Set(float_tag, regularisation.l2);
  const auto max_rejected_weight = hn::Set(int_tag, regularisation.min_child_weight - 1);
  const std::int32_t* const gradients = cumulative.get_gradients();
  const std::int32_t* const hessians = cumulative.get_hessians();
  auto max_scores = hn::Zero(float_tag);
  for (size_t i = 0, padded_count = cumulative.get_padded_split_count(); i < padded_count;
       i += hn::Lanes(float_tag)) {
    const auto left_gradient = hn::LoadU(int_tag, gradients + i);
    const auto left_hessian = hn::LoadU(int_tag, hessians + i);
    const auto right_hessian = hn::Sub(hn::Set(int_tag, total.hessian), left_hessian);
    const auto g0 = hn::ConvertTo(float_tag, left_gradient);
    const auto g1 =
        hn::ConvertTo(float_tag, hn::Sub(hn::Set(int_tag, total.gradient), left_gradient));
    const auto h0 = hn::Add(hn::ConvertTo(float_tag, left_hessian), l2);
    const auto h1 = hn::Add(hn::ConvertTo(float_tag, right_hessian), l2);
    // Uses a common denominator: one division costs as much as the rest of the loop.
    const auto numerator = hn::Add(hn::Mul(hn::Mul(g0, g0), h1), hn::Mul(hn::Mul(g1, g1), h0));
    const auto is_allowed = hn::RebindMask(
        float_tag, hn::Gt(hn::Min(left_hessian, right_hessian), max_rejected_weight));
    const auto score = hn::IfThenElseZero(is_allowed, hn::Div(numerator, hn::Mul(h0, h1)));
    hn::StoreU(score, float_tag, scores + i);
    max_scores = hn::Max(max_scores, score);
  }
  return hn::GetLane(hn::MaxOfLanes(float_tag, max_scores));
}

template <class Value>
HWY_INLINE size_t partition_values(std::span<Value> values, const std::uint64_t* bits,
                                   Value* right_values) {
  constexpr hn::CappedTag<Value, 16> tag;
  alignas(64) constexpr Value lane_bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                               256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  const auto get_bits = [bits](size_t i) { return bits[i / 64] >> (i % 64); };
  size_t right_count = 0;
  size_t i = 0;
  // A store may write a whole vector, but no value that has yet to be loaded.
  for (; i + hn::Lanes(tag) <= values.size(); i += hn::Lanes(tag)) {
    const auto vector = hn::LoadU(tag, &values[i]);
    const auto is_right =
        hn::TestBit(hn::Set(tag, static_cast<Value>(get_bits(i))), hn::Load(tag, lane_bits));
    hn::StoreU(hn::Compress(vector, hn::Not(is_right)), tag, &values[i - right_count]);
    hn::StoreU(hn::Compress(vector, is_right), tag, right_values + right_count);
    right_count += hn::CountTrue(tag, is_right);
  }
  for (; i < values.size(); ++i) {
    values[i - right_count] = right_values[right_count] = values[i];
    right_count += get_bits(i) & 1;
  }
  return right_count;
}

size_t partition_uint32_values(std::span<std::uint32_t> values, const std::uint64_t* bits,
                               std::uint32_t* right_values) {
  return partition_values(values, bits, right_values);
}

size_t partition_int64_values(std::span<std::int64_t> values, const std::uint64_t* bits,
                              std::int64_t* right_values) {
  return partition_values(values, bits, right_values);
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(subtract_histogram);
HWY_EXPORT(score_splits);
HWY_EXPORT(partition_uint32_values);
HWY_EXPORT(partition_int64_values);

void accumulate_histogram(const std::int64_t* histogram, const CumulativeHistogram& cumulative) {
  std::int32_t* const gradients = cumulative.get_gradients();
  std::int32_t* const hessians = cumulative.get_hessians();
  const size_t split_count = cumulative.split_count;
  std::int64_t sum = 0;
  for (size_t bin = 0; bin < split_count; ++bin) {
    sum += histogram[bin];
    gradients[bin] = QuantisedGradientPair::unpack(sum).gradient;
    hessians[bin] = QuantisedGradientPair::unpack(sum).hessian;
  }
  const QuantisedGradientPair total = QuantisedGradientPair::unpack(sum + histogram[split_count]);
  for (size_t bin = split_count, end = cumulative.get_padded_split_count(); bin < end; ++bin) {
    gradients[bin] = total.gradient;
    hessians[bin] = total.hessian;
  }
}

void subtract_histogram(const CumulativeHistogram& parent, const CumulativeHistogram& sibling,
                        const CumulativeHistogram& node) {
  HWY_DYNAMIC_DISPATCH(subtract_histogram)(parent, sibling, node);
}

float score_splits(const CumulativeHistogram& cumulative, QuantisedGradientPair total,
                   const Regularisation& regularisation, float* scores) {
  return HWY_DYNAMIC_DISPATCH(score_splits)(cumulative, total, regularisation, scores);
}

size_t partition_by_bits(std::span<std::uint32_t> values, const std::uint64_t* bits,
                         std::uint32_t* right_values) {
  return HWY_DYNAMIC_DISPATCH(partition_uint32_values)(values, bits, right_values);
}

size_t partition_by_bits(std::span<std::int64_t> values, const std::uint64_t* bits,
                         std::int64_t* right_values) {
  return HWY_DYNAMIC_DISPATCH(partition_int64_values)(values, bits, right_values);
}

}  // namespace ballast
#endif
