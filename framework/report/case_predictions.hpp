#pragma once

#include <ballast/report/study_results.hpp>
#include <ballast/statistics/pooled_metrics.hpp>

namespace ballast {

/// The predictions for the test items of all folds of one repeat. No item occurs twice.
struct RepeatPredictions {
  std::vector<size_t> items;
  FoldPredictions predictions;  ///< `y_baseline` is not stored, and is 0
};

/// The labels and the out-of-fold predictions of a `classify` or `regress` case.
struct CasePredictions {
  StringVector classes;  ///< empty in regression
  std::optional<size_t> positive_class;
  StringVector ids;
  DoubleVector targets;  ///< per item: its class index or its value; NaN if unlabelled
  /// Per item: an id that it shares with the other items of its group and with its duplicates
  std::vector<size_t> groups;
  std::vector<RepeatPredictions> repeats;  ///< the first few; at least one
  size_t fold_count = 1;

  static CasePredictions read(const CaseResults& results);
};

}  // namespace ballast
