#include <ballast/learning/column_histograms.hpp>
#include <ballast/learning/split_search.hpp>

#include <algorithm>
#include <cstring>

namespace ballast {

void fill_histograms(const BinnedFeatureMatrix& matrix, std::span<const size_t> columns,
                     const WeightedRows& rows, std::span<Histogram> histograms) {
  std::array<const BinnedFeatureMatrix::Column*, histogram_batch_size> batch{};
  std::ranges::transform(columns, batch.begin(), [&](size_t c) { return &matrix.get_column(c); });
  fill_column_histograms(std::span(batch).first(columns.size()), rows, histograms);
}

size_t find_gap_midpoint(const Histogram& histogram, size_t bin, size_t threshold_count) {
  size_t last = bin;
  while (last + 1 < threshold_count && histogram[last + 1] == 0) ++last;
  return (bin + last) / 2;
}

SplitResult apply_split(const BinnedFeatureMatrix& matrix, const SplitPoint& split_point,
                        std::span<const RowIndex> rows) {
  // One broadcast carries the per-row flags, followed by the threshold.
  SplitResult result{.is_above = std::vector<std::uint8_t>(rows.size() + sizeof(double))};
  std::uint8_t* const message = result.is_above.data();
  if (matrix.is_local_column(split_point.feature_index)) {
    const BinnedFeatureMatrix::Column& column = matrix.get_column(split_point.feature_index);
    const std::uint8_t* const bins = column.bins.data();
    for (size_t i = 0, bin = split_point.bin; i < rows.size(); ++i)
      message[i] = bins[rows[i]] > bin ? 1 : 0;
    const double threshold = column.get_upper_threshold(split_point.bin);
    std::memcpy(message + rows.size(), &threshold, sizeof(double));
  }
  matrix.get_communicator().broadcast_in_place(std::span(result.is_above),
                                               matrix.get_owner_rank(split_point.feature_index));
  std::memcpy(&result.threshold, message + rows.size(), sizeof(double));
  result.is_above.resize(rows.size());
  return result;
}

}  // namespace ballast
