#pragma once

#include <ballast/report/study_results.hpp>

namespace ballast {

/// Validates the key `tables` of `suite_file` and fills in its defaults. Returns a map, which is
/// empty if the key is missing. It reads no results, so a suite can call it before it runs.
ConfigNode parse_table_layouts(const ConfigNode& suite_file);

/// Builds the table specified by `layout`, one entry of the result of `parse_table_layouts`.
PrintedTable make_suite_table(const ConfigNode& layout, const ResultsDirectory& suite);

}  // namespace ballast
