#include <ballast/learning/column_histograms.hpp>

#include <algorithm>

namespace ballast {
namespace {

template <size_t ColumnCount>
void fill_histogram_batch(std::span<const BinnedFeatureMatrix::Column* const> columns,
                          const WeightedRows& weighted_rows, std::span<Histogram> histograms) {
  std::array<const std::uint8_t*, ColumnCount> bins{};
  for (size_t c = 0; c < ColumnCount; ++c) {
    bins[c] = columns[c]->bins.data();
    std::fill_n(histograms[c].begin(), columns[c]->thresholds.size() + 1, 0);
  }
  const auto [rows, values] = weighted_rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    const RowIndex row = rows[i];
    const std::int64_t value = values[i];
    for (size_t c = 0; c < ColumnCount; ++c) histograms[c][bins[c][row]] += value;
  }
}

}  // namespace

void fill_column_histograms(std::span<const BinnedFeatureMatrix::Column* const> columns,
                            const WeightedRows& rows, std::span<Histogram> histograms) {
  static_assert(histogram_batch_size == 4);
  if (columns.size() == 4) fill_histogram_batch<4>(columns, rows, histograms);
  if (columns.size() == 3) fill_histogram_batch<3>(columns, rows, histograms);
  if (columns.size() == 2) fill_histogram_batch<2>(columns, rows, histograms);
  if (columns.size() == 1) fill_histogram_batch<1>(columns, rows, histograms);
}

}  // namespace ballast
