#pragma once

#include <ballast/learning/binned_feature_matrix.hpp>
#include <ballast/learning/search/region_scorer.hpp>

// The columns of a BinnedFeatureMatrix of masses as candidates for forward selection. Both
// functions are collective.
namespace ballast {

/// Divides the first `column_count` columns into `kept_count` non-empty ranges, and returns the
/// column of each whose bins best predict the targets in the training rows of `problem`.
/// Neighbouring columns are alike, so this keeps more variety than the best columns overall.
std::vector<size_t> screen_columns(const BinnedFeatureMatrix& matrix, size_t column_count,
                                   const GlmProblem& problem, size_t kept_count);

/// Returns the features of `columns`, with each mass replaced by the mean of its bin.
CandidateColumns decode_columns(const BinnedFeatureMatrix& matrix, std::span<const size_t> columns);

}  // namespace ballast
