#include <ballast/learning/binning.hpp>
#include <ballast/regions/kernels.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace ballast {
namespace {

// Up to this size, comparing all pairs is faster than `sort_floats`, which makes a system
// call for its random pivots.
constexpr size_t max_ranked_size = 128;

// Moves each value to its rank, which equal values share, and then removes the unused indices.
void sort_unique_by_rank(std::vector<float>& values) {
  const size_t size = values.size();
  std::array<float, max_ranked_size> sorted{};
  std::array<std::uint8_t, max_ranked_size> is_used{};
  for (const float value : values) {
    std::int32_t rank = 0;
    for (const float other : values) rank += other < value ? 1 : 0;
    sorted[rank] = value;
    is_used[rank] = 1;
  }
  size_t unique_count = 0;
  for (size_t i = 0; i < size; ++i) {
    values[unique_count] = sorted[i];
    unique_count += is_used[i];
  }
  values.resize(unique_count);
}

void sort_unique(std::vector<float>& values) {
  if (!std::ranges::is_sorted(values)) {
    if (values.size() <= max_ranked_size) return sort_unique_by_rank(values);
    sort_floats(values);
  }
  size_t unique_count = std::min<size_t>(1, values.size());
  float previous = values.empty() ? 0 : values[0];
  for (size_t i = 1; i < values.size();
       ++i) {  // Branchless: integer-valued `values` repeat unpredictably.
    const float value = values[i];
    values[unique_count] = value;
    unique_count += value != std::exchange(previous, value) ? 1 : 0;
  }
  values.resize(unique_count);
}

// The result is in [low, high), even if the two are adjacent floats.
float compute_midpoint(float low, float high) {
  const float midpoint = low / 2 + high / 2;
  return low <= midpoint && midpoint < high ? midpoint : low;
}

}  // namespace

std::vector<float> compute_bin_thresholds(std::span<const float> values,
                                          const BinningOptions& binning) {
  std::vector<float> thresholds = binning.explicit_thresholds;
  if (!thresholds.empty()) {
    sort_unique(thresholds);
    return thresholds;
  }
  thread_local std::vector<float> storage;
  std::vector<float>& sorted = storage;
  sorted.assign(values.begin(), values.end());
  sort_unique(sorted);
  const size_t gap_count = sorted.empty() ? 0 : sorted.size() - 1;
  thresholds.resize(std::min(gap_count, binning.max_count));
  size_t kept_count = 0;
  const auto add_threshold = [&](size_t gap_index) {
    const float low = sorted[gap_index];
    const float high = sorted[gap_index + 1];
    thresholds[kept_count] = compute_midpoint(low, high);
    kept_count += high - low < binning.min_relative_gap * low ? 0 : 1;
  };
  const size_t range_count = thresholds.size();
  if (range_count == gap_count) {
    for (size_t gap_index = 0; gap_index < gap_count; ++gap_index) add_threshold(gap_index);
  } else if (range_count > 0) {
    // Range i ends at (i + 1) * gap_count / range_count, which is computed incrementally.
    const size_t min_range_size = gap_count / range_count;
    const size_t remainder_step = gap_count % range_count;
    for (size_t gap_index = 0, remainder = 0; gap_index < gap_count;) {
      remainder += remainder_step;
      const size_t carry = remainder >= range_count ? 1 : 0;
      remainder -= carry * range_count;
      // The maximum key has the widest gap and, among equal ones, the lowest index.
      std::uint64_t max_key = 0;
      for (const size_t end = gap_index + min_range_size + carry; gap_index < end; ++gap_index) {
        const std::uint64_t width_bits =
            std::bit_cast<std::uint32_t>(sorted[gap_index + 1] - sorted[gap_index]);
        max_key = std::max(max_key, width_bits << 32 | (UINT32_MAX - gap_index));
      }
      add_threshold(UINT32_MAX - static_cast<std::uint32_t>(max_key));
    }
  }
  thresholds.resize(kept_count);
  return thresholds;
}

}  // namespace ballast
