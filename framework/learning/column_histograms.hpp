#pragma once

#include <ballast/learning/split_search.hpp>

namespace ballast {

/// Builds the histograms of up to `histogram_batch_size` `columns`. Only the bins that a column
/// uses are written.
void fill_column_histograms(std::span<const BinnedFeatureMatrix::Column* const> columns,
                            const WeightedRows& rows, std::span<Histogram> histograms);

}  // namespace ballast
