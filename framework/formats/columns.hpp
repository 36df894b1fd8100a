#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/core/error.hpp>
#include <ballast/measure/measure.hpp>

#include <optional>
#include <string_view>

namespace ballast {

/// Finds the column with this `name`, case-insensitively, or else interprets `name` as a position,
/// counted from 1 or backwards from -1. Throws if two columns have the name.
std::optional<size_t> find_column(const StringVector& columns, std::string_view name);

/// Like `find_column`, but throws an InputError if the column does not exist.
size_t require_column(const StringVector& columns, std::string_view name);

/// Returns whether any column has a name.
bool has_header(const StringVector& columns);

/// Returns the index in `actual` of each axis in `expected`. Both must contain the same names, in
/// any order and letter case. `reference_name` names the origin of `expected` in the error message.
std::vector<size_t> match_axes(const StringVector& actual, const StringVector& expected,
                               std::string_view reference_name);

/// The options that select the columns of a file, by name or position.
struct ColumnOptions {
  StringVector coordinates;  ///< empty: all candidate columns except those in `ignore`
  StringVector ignore;
  std::string weight;  ///< empty: each point has weight 1
  /// Whether the columns in `ignore` must exist. False for prediction input.
  bool requires_ignored_columns = true;
};

/// The column indices that `ColumnOptions` resolves to in one file.
struct ColumnSelection {
  std::vector<size_t> coordinates;
  StringVector axes;
  std::optional<size_t> weight;

  /// Extracts the selected coordinates and weights from `table`, which has one point per row and
  /// one axis per column.
  [[nodiscard]] Measure apply(Measure table) const;
};

/// Resolves `column_options` against `columns`. `is_candidate` marks the columns that are
/// coordinates by default. A file without a header has empty names, and gets the default axis
/// names.
ColumnSelection select_columns(const StringVector& columns, std::vector<bool> is_candidate,
                               const ColumnOptions& column_options);

/// Returns the columns that are not in `selection` or `reserved_columns`, not ignored and not row
/// names.
std::vector<size_t> find_unused_columns(const StringVector& columns,
                                        const ColumnSelection& selection,
                                        const ColumnOptions& column_options,
                                        std::span<const size_t> reserved_columns = {});

/// Returns the label by which options refer to `column`: its name, or else its 1-based position.
std::string get_column_label(const StringVector& columns, size_t column);
StringVector get_column_labels(const StringVector& columns, const ColumnSelection& selection);

/// Thrown for columns that may or may not be data. The option `columns` or `ignore` resolves the
/// ambiguity.
struct AmbiguousColumnsError : InputError {
  struct Column {
    std::string label;
    std::string reason;  ///< such as "follows the order of the rows"
  };

  /// `consequence` completes the sentence that lists the columns and their reasons.
  AmbiguousColumnsError(const std::string& location, std::vector<Column> ambiguous_columns,
                        std::string_view consequence);

  std::vector<Column> columns;
};

}  // namespace ballast
