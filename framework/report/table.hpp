#pragma once

#include <ballast/core/data_tree.hpp>

namespace ballast {

struct Cell {
  std::string text;              ///< the displayed text
  double value = not_a_number;   ///< at full precision, for CSV
  double stddev = not_a_number;  ///< at full precision, for CSV

  /// Formats `value` and `stddev` as, for example, "85.1 ± 1.8". A negative `decimals` specifies
  /// significant digits instead, increased if `stddev` needs more.
  static Cell from_value(double value, double stddev = not_a_number, int decimals = -3);
};

/// A table of plain text, which each output format escapes.
struct PrintedTable {
  std::string title;
  StringVector header;
  std::vector<std::vector<Cell>> rows;
  StringVector notes;

  /// Appends `note` unless it is empty or already present.
  void add_note(const std::string& note);
};

std::string to_markdown(const PrintedTable& table);
/// Returns only the header and the rows. Standard deviations get separate columns.
std::string to_csv(const PrintedTable& table);
/// Returns a LaTeX float. It requires the package graphicx, to scale a wide table to the line
/// width.
std::string to_latex(const PrintedTable& table);
std::string to_html(const PrintedTable& table);

}  // namespace ballast
