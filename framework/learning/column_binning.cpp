#include <ballast/learning/column_binning.hpp>
#include <ballast/regions/kernels.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace ballast {
namespace {

// Bit patterns, unlike floats, are reduced in vector registers.
struct ValueProfile {
  std::uint32_t max_bits = 0;  // Above those of any positive value if a value is negative.
  std::uint32_t nonzero_count = 0;
  std::uint32_t fraction_bits = 0;  // 0 if all values are integers, given that they are in range.
};

struct BinningBuffers {
  std::vector<float> values;
  std::vector<std::int32_t> bins;
  std::vector<std::uint32_t> rows;
  std::vector<std::uint32_t> table;
};

// Adding it rounds a value in [0, 2^23) to an integer.
constexpr float integer_rounding_offset = 0x1p23F;

ValueProfile profile_values(std::span<const float> values) {
  ValueProfile profile;
  for (const float value : values) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    profile.max_bits = std::max(profile.max_bits, bits);
    profile.nonzero_count += bits != 0 ? 1 : 0;
    profile.fraction_bits |= bits ^ std::bit_cast<std::uint32_t>(value + integer_rounding_offset -
                                                                 integer_rounding_offset);
  }
  return profile;
}

// Returns the thresholds and bin means of `buffers.values`, of which the i-th occurs
// `get_multiplicity(i)` times, and sets `buffers.bins`.
template <class GetMultiplicity>
BinnedFeatureMatrix::Column bin_buffered_values(const BinningOptions& binning,
                                                BinningBuffers& buffers,
                                                const GetMultiplicity& get_multiplicity) {
  constexpr size_t padding = 32;  // The kernel's scalar tail is slow.
  const size_t value_count = buffers.values.size();
  BinnedFeatureMatrix::Column column{compute_bin_thresholds(buffers.values, binning)};
  buffers.values.resize(ceil_div(value_count, padding) * padding);
  buffers.bins.resize(buffers.values.size());
  count_edges_below(buffers.values, column.thresholds, buffers.bins);

  const size_t bin_count = column.thresholds.size() + 1;
  std::array<double, max_threshold_count + 1> sums;
  std::array<std::int32_t, max_threshold_count + 1> counts;
  std::fill_n(sums.begin(), bin_count, 0);
  std::fill_n(counts.begin(), bin_count, 0);
  for (size_t i = 0; i < value_count; ++i) {
    const auto multiplicity = static_cast<std::int32_t>(get_multiplicity(i));
    sums[buffers.bins[i]] += multiplicity * static_cast<double>(buffers.values[i]);
    counts[buffers.bins[i]] += multiplicity;
  }
  column.bin_means.resize(bin_count);
  for (size_t bin = 0; bin < bin_count; ++bin)
    column.bin_means[bin] = static_cast<float>(sums[bin] / std::max(counts[bin], 1));
  return column;
}

// The table maps a value first to its multiplicity, then to its bin.
BinnedFeatureMatrix::Column bin_counts(std::span<const float> values, size_t max_value,
                                       const BinningOptions& binning, BinningBuffers& buffers) {
  buffers.table.assign(max_value + 1, 0);
  const auto get_entry = [table = buffers.table.data()](float value) -> std::uint32_t& {
    return table[static_cast<std::int32_t>(value)];
  };
  for (const float value : values) ++get_entry(value);
  buffers.values.resize(max_value + 1);
  size_t distinct_count = 0;
  for (std::int32_t value = 0; std::cmp_less_equal(value, max_value); ++value) {
    buffers.values[distinct_count] = static_cast<float>(value);
    distinct_count += buffers.table[value] > 0 ? 1 : 0;
  }
  buffers.values.resize(distinct_count);
  BinnedFeatureMatrix::Column column =
      bin_buffered_values(binning, buffers, [&](size_t i) { return get_entry(buffers.values[i]); });
  for (size_t i = 0; i < distinct_count; ++i) get_entry(buffers.values[i]) = buffers.bins[i];
  column.bins.resize(values.size());
  std::ranges::transform(values, column.bins.begin(), [get_entry](float value) {
    return static_cast<std::uint8_t>(get_entry(value));
  });
  return column;
}

// `values` must contain a zero.
BinnedFeatureMatrix::Column bin_sparse_values(std::span<const float> values,
                                              const BinningOptions& binning,
                                              BinningBuffers& buffers) {
  buffers.rows.resize(std::max(buffers.rows.size(), values.size()));
  std::uint32_t* const rows = buffers.rows.data();
  size_t nonzero_count = 0;
  for (size_t row = 0; row < values.size(); ++row) {
    rows[nonzero_count] = static_cast<std::uint32_t>(row);
    nonzero_count += std::bit_cast<std::uint32_t>(values[row]) != 0 ? 1 : 0;
  }
  buffers.values.assign(nonzero_count + 1, 0);
  for (size_t i = 0; i < nonzero_count; ++i) buffers.values[i + 1] = values[rows[i]];
  BinnedFeatureMatrix::Column column = bin_buffered_values(
      binning, buffers, [&](size_t i) { return i == 0 ? values.size() - nonzero_count : 1; });
  column.bins.assign(values.size(), static_cast<std::uint8_t>(buffers.bins[0]));
  for (size_t i = 0; i < nonzero_count; ++i)
    column.bins[rows[i]] = static_cast<std::uint8_t>(buffers.bins[i + 1]);
  return column;
}

}  // namespace

BinnedFeatureMatrix::Column bin_values(std::span<const float> values,
                                       const BinningOptions& binning) {
  thread_local BinningBuffers storage;
  BinningBuffers& buffers = storage;
  const ValueProfile profile = profile_values(values);
  const float max_count = std::min(4 * static_cast<float>(values.size()), integer_rounding_offset);
  const bool has_counts =
      profile.fraction_bits == 0 && profile.max_bits < std::bit_cast<std::uint32_t>(max_count);
  if (profile.nonzero_count < values.size() / (has_counts ? 16 : 2))
    return bin_sparse_values(values, binning, buffers);
  if (has_counts) {
    return bin_counts(values, static_cast<size_t>(std::bit_cast<float>(profile.max_bits)), binning,
                      buffers);
  }
  buffers.values.assign(values.begin(), values.end());
  BinnedFeatureMatrix::Column column =
      bin_buffered_values(binning, buffers, [](size_t /*i*/) { return 1; });
  column.bins.assign(buffers.bins.data(), buffers.bins.data() + values.size());
  return column;
}

}  // namespace ballast
