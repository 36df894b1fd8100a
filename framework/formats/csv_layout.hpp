#pragma once

#include <ballast/formats/cells.hpp>
#include <ballast/formats/source.hpp>

namespace ballast {

/// The user's options for a table. The rest of the dialect is inferred from the first rows.
struct CsvOptions {
  std::optional<bool> header;
  std::optional<char> decimal_mark;
  /// Column names that identify a row as the header.
  StringVector expected_names;
};

/// The dialect and the columns of a table.
struct CsvLayout {
  char separator = ',';  ///< a space means any sequence of spaces and tabs
  char decimal_mark = '.';
  size_t preamble_line_count = 0;  ///< title lines and the header
  StringVector columns;            ///< empty names if there is no header
  /// By column. False for text, for the row names of pandas and R, and for columns without a value.
  std::vector<bool> is_numeric;
};

/// Infers the layout from the first rows of `source`. If it is ambiguous, throws an InputError that
/// names the option to set.
CsvLayout infer_csv_layout(const Source& source, const CsvOptions& options);

/// Returns whether `line` is a comment. `#7,a` and `#,x,y` are not.
bool is_comment(std::string_view line);

/// Splits `row` into `cells` and strips their quotes. Returns false if a quote is unterminated.
bool split_row(std::string_view row, char separator, Cells& cells);

/// Returns `cell` with each doubled quote replaced by a single one.
std::string unescape_quotes(std::string_view cell);

}  // namespace ballast
