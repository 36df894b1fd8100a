#pragma once

#include <ballast/report/study_results.hpp>

namespace ballast {

/// Returns a table with one row per case of `studies`, up to `max_row_count`: the swept values,
/// `metrics` (by default the primary metrics) and their baselines. On the first metric, each case
/// is compared with the first row that has the same data and splits.
PrintedTable make_score_table(const std::vector<const StudyResults*>& studies,
                              StringVector metrics = {},
                              size_t max_row_count = std::numeric_limits<size_t>::max());

/// Returns the note that explains the number after ±, or an empty string if the case has none.
std::string get_stddev_note(const CaseResults& case_results);

}  // namespace ballast
