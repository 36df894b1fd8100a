#pragma once

#include <ballast/core/data_tree.hpp>

#include <span>

namespace ballast {

/// Formats `cells` as one CSV line. A cell that a spreadsheet would evaluate as a formula is
/// prefixed with an apostrophe.
std::string format_csv_line(std::span<const std::string> cells);

/// Returns the shortest string that parses back to `value`; empty for NaN.
std::string format_csv_number(double value);

/// Formats `rows` in aligned columns for a terminal.
std::string format_table(const std::vector<StringVector>& rows);

/// Formats `bytes` as, for example, "340 MB".
std::string format_bytes(size_t bytes);

}  // namespace ballast
