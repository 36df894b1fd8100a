#pragma once

#include <ballast/report/page.hpp>
#include <ballast/report/study_results.hpp>

// The parts of a report that concern covariates, batches and the design of a test.
namespace ballast {

/// Adds the dataset's warnings and, for a test, its design.
void show_design_notes(ReportPage& page, const CaseResults& results);

/// Adds the score of the covariates alone, the permutation p-value and the scores by batch, if the
/// case has them.
void show_score_controls(ReportPage& page, const CaseResults& results);

}  // namespace ballast
