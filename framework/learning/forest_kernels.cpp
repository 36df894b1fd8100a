#include <ballast/learning/forest_kernels.hpp>

#include <bit>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/learning/forest_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

// Lanes never interact in floating point, so the result does not depend on the vector width.
HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint8_t, block_width> byte_tag;
constexpr hn::CappedTag<float, block_width> float_tag;
constexpr hn::RebindToSigned<decltype(float_tag)> int_tag;
constexpr hn::Rebind<std::uint8_t, decltype(float_tag)> narrow_tag;

/// Sums over the rows above each lane's threshold (right), and over the others (left).
struct alignas(block_width) LaneSums {
  std::array<float, block_width> right_weights;
  std::array<float, block_width> right_values;  // Of the current output.
  std::array<float, block_width> right_squares;
  std::array<float, block_width> left_squares;
};

HWY_INLINE void find_bin_ranges(const BlockRow* block, std::span<const std::uint32_t> rows,
                                BlockRow& min_bins, BlockRow& widths) {
  for (size_t lane = 0; lane < block_width; lane += hn::Lanes(byte_tag)) {
    auto low = hn::Set(byte_tag, UINT8_MAX);
    auto high = hn::Zero(byte_tag);
    for (const std::uint32_t row : rows) {
      const auto bins = hn::Load(byte_tag, &block[row].bins[lane]);
      low = hn::Min(low, bins);
      high = hn::Max(high, bins);
    }
    hn::Store(low, byte_tag, &min_bins.bins[lane]);
    hn::Store(hn::Sub(high, low), byte_tag, &widths.bins[lane]);
  }
}

// Zeroes all but `max_count` of the non-zero `widths`. An odd stride visits every lane once.
HWY_INLINE void limit_lane_count(BlockRow& widths, size_t max_count, std::uint32_t random_bits) {
  const BlockRow all_widths = std::exchange(widths, {});
  const size_t stride = random_bits / block_width | 1;
  for (size_t lane = random_bits % block_width; max_count > 0;
       lane = (lane + stride) % block_width) {
    widths.bins[lane] = all_widths.bins[lane];
    max_count -= all_widths.bins[lane] > 0 ? 1 : 0;
  }
}

HWY_INLINE void add_run(const BlockRow* block, const std::uint32_t* rows, RowRun run,
                        const BlockRow& thresholds, LaneSums& sums) {
  BlockRow counts;
  for (size_t lane = 0; lane < block_width; lane += hn::Lanes(byte_tag)) {
    const auto threshold = hn::Load(byte_tag, &thresholds.bins[lane]);
    auto count = hn::Zero(byte_tag);
    for (size_t i = 0; i < run.size; ++i) {
      const auto excess =
          hn::SaturatedSub(hn::Load(byte_tag, &block[rows[i]].bins[lane]), threshold);
      count = hn::Add(count, hn::Min(excess, hn::Set(byte_tag, 1)));
    }
    hn::Store(count, byte_tag, &counts.bins[lane]);
  }
  for (size_t lane = 0; lane < block_width; lane += hn::Lanes(float_tag)) {
    const auto add_product = [&](float* totals, auto a, auto b) HWY_ATTR {
      hn::Store(hn::Add(hn::Load(float_tag, totals + lane), hn::Mul(a, b)), float_tag,
                totals + lane);
    };
    const auto count =
        hn::ConvertTo(float_tag, hn::PromoteTo(int_tag, hn::Load(narrow_tag, &counts.bins[lane])));
    add_product(sums.right_weights.data(), count, hn::Set(float_tag, run.weight));
    const auto right = hn::Add(hn::Load(float_tag, &sums.right_values[lane]),
                               hn::Mul(count, hn::Set(float_tag, run.value)));
    hn::Store(run.ends_output ? hn::Zero(float_tag) : right, float_tag, &sums.right_values[lane]);
    if (!run.ends_output) continue;
    const auto left = hn::Sub(hn::Set(float_tag, run.output_total), right);
    add_product(sums.right_squares.data(), right, right);
    add_product(sums.left_squares.data(), left, left);
  }
}

// A key is the bit pattern of a gain, whose lowest bits are replaced by the lane XOR `lane_mask`.
// Returns -1 if no lane has an allowed split.
HWY_INLINE std::int32_t find_max_key(const LaneSums& sums, const BlockRow& widths,
                                     const RunEncodedRows& node, std::int32_t lane_mask) {
  const auto no_key = hn::Set(int_tag, -1);
  auto max_keys = no_key;
  for (size_t lane = 0; lane < block_width; lane += hn::Lanes(float_tag)) {
    const auto right_weight = hn::Load(float_tag, &sums.right_weights[lane]);
    const auto left_weight = hn::Sub(hn::Set(float_tag, node.total_weight), right_weight);
    const auto numerator =
        hn::Add(hn::Mul(hn::Load(float_tag, &sums.left_squares[lane]), right_weight),
                hn::Mul(hn::Load(float_tag, &sums.right_squares[lane]), left_weight));
    const auto gain = hn::Sub(hn::Div(numerator, hn::Mul(left_weight, right_weight)),
                              hn::Set(float_tag, node.unsplit_score));
    const auto lanes =
        hn::Xor(hn::Iota(int_tag, static_cast<std::int32_t>(lane)), hn::Set(int_tag, lane_mask));
    const auto key = hn::Or(hn::AndNot(hn::Set(int_tag, block_width - 1),
                                       hn::Max(hn::BitCast(int_tag, gain), hn::Zero(int_tag))),
                            lanes);
    const auto is_allowed =
        hn::And(hn::RebindMask(int_tag, hn::Ge(hn::Min(left_weight, right_weight),
                                               hn::Set(float_tag, node.min_child_weight))),
                hn::Gt(hn::PromoteTo(int_tag, hn::Load(narrow_tag, &widths.bins[lane])),
                       hn::Zero(int_tag)));
    max_keys = hn::Max(max_keys, hn::IfThenElse(is_allowed, key, no_key));
  }
  return hn::GetLane(hn::MaxOfLanes(int_tag, max_keys));
}

BlockSplit find_block_split(const BlockRow* block, const RunEncodedRows& node,
                            const std::uint16_t* fractions, size_t max_column_count,
                            std::uint32_t random_bits) {
  BlockRow thresholds;
  BlockRow widths;
  find_bin_ranges(block, node.rows, thresholds, widths);
  BlockSplit split;
  for (size_t lane = 0; lane < block_width; lane += hn::Lanes(byte_tag)) {
    split.tried_column_count +=
        hn::CountTrue(byte_tag, hn::Ne(hn::Load(byte_tag, &widths.bins[lane]), hn::Zero(byte_tag)));
  }
  if (split.tried_column_count == 0) return split;
  if (split.tried_column_count > max_column_count) {
    limit_lane_count(widths, max_column_count, random_bits / block_width);
    split.tried_column_count = max_column_count;
  }
  for (size_t lane = 0; lane < block_width; ++lane) {
    thresholds.bins[lane] +=
        static_cast<std::uint8_t>(std::uint32_t{widths.bins[lane]} * fractions[lane] >> 16);
  }

  LaneSums sums;
  for (size_t lane = 0; lane < block_width; lane += hn::Lanes(float_tag)) {
    hn::Store(hn::Zero(float_tag), float_tag, &sums.right_weights[lane]);
    hn::Store(hn::Zero(float_tag), float_tag, &sums.right_values[lane]);
    hn::Store(hn::Zero(float_tag), float_tag, &sums.right_squares[lane]);
    hn::Store(hn::Zero(float_tag), float_tag, &sums.left_squares[lane]);
  }
  for (const std::uint32_t* rows = node.rows.data(); const RowRun& run : node.runs) {
    add_run(block, rows, run, thresholds, sums);
    rows += run.size;
  }
  const auto lane_mask = static_cast<std::int32_t>(random_bits % block_width);
  const std::int32_t key = find_max_key(sums, widths, node, lane_mask);
  if (key < 0) return split;
  split.gain = std::bit_cast<float>(key & -std::int32_t{block_width});
  split.lane = static_cast<size_t>(key ^ lane_mask) % block_width;
  split.bin = thresholds.bins[split.lane];
  return split;
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(find_block_split);

BlockSplit find_block_split(const BlockRow* block, const RunEncodedRows& node,
                            const std::uint16_t* fractions, size_t max_column_count,
                            std::uint32_t random_bits) {
  return HWY_DYNAMIC_DISPATCH(find_block_split)(block, node, fractions, max_column_count,
                                                random_bits);
}

}  // namespace ballast
#endif
