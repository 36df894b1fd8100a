#pragma once

#include <ballast/estimators/candidate.hpp>
#include <ballast/estimators/models/models.hpp>

namespace ballast {

/// The estimators of hyperparameter candidates, and the fits that are needed to compare them.
struct CandidateEstimators {
  /// Throws an InputError if a candidate's model does not support its channels or `classes`.
  CandidateEstimators(const Candidates& candidates, const StringVector& classes);

  std::vector<Estimator> estimators;
  /// Each candidate's `rounds`; 0 if its model does not support staged prediction.
  std::vector<size_t> round_counts;
  /// The indices of candidates that differ only in `rounds`, keyed by the one with the maximum. One
  /// fit of that candidate scores them all.
  std::map<size_t, std::vector<size_t>> nested_candidates;
  /// The fits of the selection, plus the final one.
  size_t fit_count = 1;
};

}  // namespace ballast
