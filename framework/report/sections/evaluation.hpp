#pragma once

#include <ballast/report/case_predictions.hpp>
#include <ballast/report/page.hpp>

// The parts of a supervised report that need only the config, the labels and the predictions.
namespace ballast {

/// Adds a table of the data, class sizes, pipeline, model, protocol and positive class.
void show_study_design(ReportPage& page, const CaseResults& results,
                       const CasePredictions& held_out);

/// Adds the ROC curves of the first repeat and, if `has_probabilities`, its calibration curve.
void show_roc_and_calibration(ReportPage& page, const CasePredictions& held_out,
                              bool has_probabilities);

/// Lists the misclassified items of the first repeat or, in regression, its largest errors.
void show_prediction_errors(ReportPage& page, const CasePredictions& held_out,
                            bool has_probabilities);

/// Returns the ROC curve of class `class_index` against all others. Tied scores give one segment.
plot::Line compute_roc_curve(const FoldPredictions& predictions, size_t class_index);

}  // namespace ballast
