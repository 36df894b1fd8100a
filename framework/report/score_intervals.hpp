#pragma once

#include <ballast/report/case_predictions.hpp>

namespace ballast {

struct ScoreInterval {
  double low = not_a_number;
  double high = not_a_number;
};

struct ScoreIntervals {
  /// The 95% confidence interval of each metric that has one
  std::map<std::string, ScoreInterval> by_metric;
  std::string method_description;
};

/// Returns confidence intervals around the metrics of `results`. The standard error is that of a
/// jackknife over the test groups, each deleted from all repeats at once, so that neither the size
/// of a group nor the number of repeats counts as independent data. With several splits, the
/// corrected resampled t interval, which includes the variation of the training set, is used if it
/// is wider.
ScoreIntervals compute_score_intervals(const CaseResults& results, const CasePredictions& held_out);

}  // namespace ballast
