#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/core/string_utils.hpp>

#include <string_view>

namespace ballast {

/// Views of the fields of a line. The line must outlive them.
using Cells = std::vector<std::string_view>;

/// The maximum number of columns of a table, and of coordinates of a point.
inline constexpr size_t max_column_count = size_t{1} << 20;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

constexpr bool is_quote(char c) { return c == '\'' || c == '"'; }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// Trims `text` and removes its enclosing quotes.
std::string_view strip_quotes(std::string_view text);
/// Removes a trailing `#` comment from `line` and trims it. A spreadsheet error such as `#N/A` is a
/// value, not a comment.
std::string_view strip_comment(std::string_view line);

/// Splits `text` at each `separator` into trimmed `cells`.
void split_cells(char separator, std::string_view text, Cells& cells);
/// Splits `text`, without its comment, into `tokens`: at semicolons if it has any, else at commas,
/// else at whitespace.
void split_tokens(std::string_view text, Cells& tokens);

bool is_number(std::string_view cell, char decimal_mark = '.');
/// Returns whether `cell` is a number with a fractional part, which indicates a measurement rather
/// than an id.
bool is_non_integer(std::string_view cell, char decimal_mark);

/// Returns whether `cell` is empty or a missing-value marker of R, pandas, Weka or spreadsheets.
bool is_missing(std::string_view cell);

/// Returns whether `cell` is unambiguously text. `12%`, `$1,200` and `1.5 mm` are not: they are
/// unparsable numbers, and skipping them would lose data.
bool is_text(std::string_view cell);

/// Returns the canonical form of the label in `cell`, so that `1`, `1.` and `1.0` are one class. A
/// missing value gives an empty string.
std::string normalise_label(std::string_view cell, char decimal_mark = '.');

/// Quotes and truncates `cell` for an error message.
std::string quote_text(std::string_view cell);

/// Formats `shape` for an error message: "3 x 4".
std::string format_shape(const std::vector<size_t>& shape);

/// Returns the names of unnamed coordinates: x, y, z if `dimension` <= 3, else x1, x2, ...
StringVector make_default_axes(size_t dimension);

}  // namespace ballast
