#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/parallel/partitioning.hpp>

namespace ballast {

/// A submatrix that one rank needs.
struct ColumnRequest {
  std::span<const size_t> columns;
  Range rows;
};

/// Returns copies of the columns that this rank requests, restricted to its requested rows and
/// without their bin means. Collective; `requests` has an entry for each rank, and is equal on all
/// ranks.
std::vector<BinnedFeatureMatrix::Column> fetch_columns(const BinnedFeatureMatrix& matrix,
                                                       std::span<const ColumnRequest> requests);

}  // namespace ballast
