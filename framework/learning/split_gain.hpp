#pragma once

// The SIMD kernels of boosted trees: the split criterion, vectorised over the split points of one
// feature, and the partition of a node.

#include <ballast/core/numeric.hpp>

#include <span>

namespace ballast {

/// Sums of gradients and Hessians over a set of rows, quantised to integers. Both are packed into
/// one 64-bit word, so building a histogram takes one addition per row.
struct QuantisedGradientPair {
  std::int32_t gradient = 0;
  std::int32_t hessian = 0;  ///< Non-negative, so it never borrows from the packed gradient.

  [[nodiscard]] std::int64_t pack() const { return gradient * (std::int64_t{1} << 32) + hessian; }
  static QuantisedGradientPair unpack(std::int64_t packed_value) {
    return {static_cast<std::int32_t>(packed_value >> 32), static_cast<std::int32_t>(packed_value)};
  }
};

/// Regularisation parameters, in the units of `QuantisedGradientPair::hessian`.
struct Regularisation {
  float l2 = 0;
  std::int32_t min_child_weight = 1;  ///< The minimum sum of Hessians in each child.
};

/// The gradient and Hessian sums of the left child at each split point of a feature. `values` holds
/// `stride` gradients, then `stride` Hessians. The entries from `split_count` up to the next
/// multiple of `padding` hold the node's totals.
struct CumulativeHistogram {
  static constexpr size_t padding = 16;

  std::int32_t* values = nullptr;
  size_t stride = 0;
  size_t split_count = 0;

  [[nodiscard]] std::int32_t* get_gradients() const { return values; }
  [[nodiscard]] std::int32_t* get_hessians() const { return values + stride; }
  [[nodiscard]] size_t get_padded_split_count() const {
    return ceil_div(split_count, padding) * padding;
  }
};

/// Writes the prefix sums of `histogram`, which has `cumulative.split_count + 1` packed bins.
void accumulate_histogram(const std::int64_t* histogram, const CumulativeHistogram& cumulative);

/// Histogram subtraction: sets `node` to `parent` minus `sibling`.
void subtract_histogram(const CumulativeHistogram& parent, const CumulativeHistogram& sibling,
                        const CumulativeHistogram& node);

/// Writes the score of each split to `scores` and returns the maximum. The score is the sum of
/// gradient^2 / (hessian + l2) over both children, or 0 if either is below `min_child_weight`.
/// `scores` must hold `cumulative.get_padded_split_count()` values.
float score_splits(const CumulativeHistogram& cumulative, QuantisedGradientPair total,
                   const Regularisation& regularisation, float* scores);

/// A stable partition. Moves `values[i]` to `right_values` if bit i of `bits` is set, and the
/// others to the front of `values`. Returns the number of the former. `right_values` must have room
/// for all `values`.
size_t partition_by_bits(std::span<std::uint32_t> values, const std::uint64_t* bits,
                         std::uint32_t* right_values);
size_t partition_by_bits(std::span<std::int64_t> values, const std::uint64_t* bits,
                         std::int64_t* right_values);

}  // namespace ballast
