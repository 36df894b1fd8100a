#pragma once

#include <ballast/report/page.hpp>
#include <ballast/report/study_results.hpp>

namespace ballast {

/// The report content that is specific to one experiment type, in addition to the scores and the
/// config.
struct ReportSection {
  std::string experiment;
  /// Called for each of the first few cases that ran. May be null.
  void (*show_case)(ReportPage& page, const CaseResults& results) = nullptr;
  /// Called once per study, instead of the default `show_score_by_case`. May be null.
  void (*show_study)(ReportPage& page, const StudyResults& results) = nullptr;
};

/// Returns the registered sections. For an unlisted experiment type, the report shows only the
/// scores and the config.
const std::vector<ReportSection>& get_report_sections();

// The callbacks of the registered sections, defined in the other files of this directory.
void show_classification(ReportPage& page, const CaseResults& results);
void show_regression(ReportPage& page, const CaseResults& results);
void show_measures(ReportPage& page, const CaseResults& results);
void show_representation(ReportPage& page, const CaseResults& results);
void show_distances(ReportPage& page, const CaseResults& results);
void show_clusters(ReportPage& page, const CaseResults& results);
void show_frechet_means(ReportPage& page, const CaseResults& results);
void show_confidence_bands(ReportPage& page, const CaseResults& results);
void show_permutation_test(ReportPage& page, const CaseResults& results);
void show_region_test(ReportPage& page, const CaseResults& results);

/// Plots the primary metric against a numeric swept key, or as one bar per case.
void show_score_by_case(ReportPage& page, const StudyResults& results);
/// Plots `metric` against a numeric swept key. Returns nullopt if there is no such key.
std::optional<plot::Panel> make_metric_curves(const StudyResults& study, const std::string& metric);

void show_measures_by_case(ReportPage& page, const StudyResults& results);
void show_models_by_case(ReportPage& page, const StudyResults& results);
void show_rademacher(ReportPage& page, const StudyResults& results);
void show_diagram_limit(ReportPage& page, const StudyResults& results);
void show_stability(ReportPage& page, const StudyResults& results);

/// Plots the birth and death locations, in the input data, of the bars in the most important
/// regions of the model.
void show_origins(ReportPage& page, const CaseResults& results);

}  // namespace ballast
