#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/formats/cells.hpp>
#include <ballast/formats/columns.hpp>
#include <ballast/formats/encoding.hpp>

#include <algorithm>
#include <charconv>
#include <set>

namespace ballast {
namespace {

std::optional<size_t> find_column_by_name(const StringVector& columns, std::string_view name) {
  // An exact match takes precedence, because `t` and `T` may both be columns.
  for (const bool is_case_sensitive : {true, false}) {
    const auto matches = [&](const std::string& column) {
      return column.size() == name.size() &&
             (is_case_sensitive ? column == name : to_lower(column) == to_lower(name));
    };
    const auto first = std::ranges::find_if(columns, matches);
    if (first == columns.end()) continue;
    if (std::none_of(first + 1, columns.end(), matches)) return first - columns.begin();
    throw InputError("two columns are named '{}'; rename one", name);
  }
  return std::nullopt;
}

std::string format_ambiguous_columns(const std::string& location,
                                     const std::vector<AmbiguousColumnsError::Column>& columns,
                                     std::string_view consequence) {
  StringVector labels;
  StringVector reasons;
  for (const auto& [label, reason] : columns) {
    labels.push_back(label);
    reasons.push_back(fmt::format("column {} {}", label, reason));
  }
  return fmt::format("{}: {}, {}. Set `ignore: [{}]`, or list the coordinates in `columns`",
                     location, join(reasons, "; "), consequence, join(labels));
}

}  // namespace

std::optional<size_t> find_column(const StringVector& columns, std::string_view name) {
  if (const auto column = find_column_by_name(columns, name)) return column;
  std::ptrdiff_t position = 0;
  const char* const first = name.data();
  const char* const last = first + name.size();
  if (std::from_chars(first, last, position).ptr != last) return std::nullopt;
  const std::ptrdiff_t index = position < 0 ? std::ssize(columns) + position : position - 1;
  if (index < 0 || index >= std::ssize(columns)) return std::nullopt;
  return index;
}

bool has_header(const StringVector& columns) {
  return !std::ranges::all_of(columns, &std::string::empty);
}

size_t require_column(const StringVector& columns, std::string_view name) {
  if (const auto column = find_column(columns, name)) return *column;
  if (!has_header(columns)) {
    throw InputError(
        "there is no column '{}': the file has no header, so specify a position from 1 to {}", name,
        columns.size());
  }
  if (const auto invalid = std::ranges::find_if_not(columns, is_utf8); invalid != columns.end()) {
    throw InputError("there is no column '{}', and {} in the header {}", name, quote_text(*invalid),
                     describe_invalid_text());
  }
  throw InputError("there is no column '{}'; {}", name, suggest_name(name, columns));
}

std::vector<size_t> match_axes(const StringVector& actual, const StringVector& expected,
                               std::string_view reference_name) {
  std::vector<size_t> order = make_iota(expected.size());
  if (actual == expected) return order;
  StringVector unmatched = actual;
  StringVector missing;
  for (size_t axis = 0; axis < expected.size(); ++axis) {
    if (const auto column = find_column_by_name(unmatched, expected[axis])) {
      order[axis] = *column;
      unmatched[*column].clear();
    } else {
      missing.push_back(expected[axis]);
    }
  }
  std::erase(unmatched, "");
  if (missing.empty() && unmatched.empty()) return order;
  constexpr size_t max_listed_count = 12;
  StringVector differences;
  if (!missing.empty())
    differences.push_back("missing " + join_truncated(missing, max_listed_count));
  if (!unmatched.empty())
    differences.push_back("unexpected " + join_truncated(unmatched, max_listed_count));
  throw InputError("the columns differ from those of {}: {}", reference_name,
                   join(differences, ", and "));
}

Measure ColumnSelection::apply(Measure table) const {
  for (size_t i = 0; weight && i < table.size(); ++i)
    table.weights[i] *= table.get_point(i)[*weight];
  const bool selects_all =
      coordinates.size() == table.dimension && std::ranges::is_sorted(coordinates);
  return selects_all ? std::move(table) : project(table, coordinates);
}

ColumnSelection select_columns(const StringVector& columns, std::vector<bool> is_candidate,
                               const ColumnOptions& column_options) {
  ColumnSelection selection;
  if (!column_options.weight.empty()) {
    selection.weight = require_column(columns, column_options.weight);
    is_candidate[*selection.weight] = false;
  }
  for (const std::string& name : column_options.ignore) {
    if (column_options.requires_ignored_columns || find_column(columns, name))
      is_candidate[require_column(columns, name)] = false;
  }
  for (const std::string& name : column_options.coordinates) {
    selection.coordinates.push_back(require_column(columns, name));
  }
  for (size_t column = 0; column_options.coordinates.empty() && column < columns.size(); ++column) {
    if (is_candidate[column]) selection.coordinates.push_back(column);
  }
  if (selection.coordinates.empty())
    throw InputError("no numeric column remains for the coordinates");

  selection.axes = make_default_axes(selection.coordinates.size());
  std::set<std::string> seen_names;
  for (size_t axis = 0; axis < selection.axes.size(); ++axis) {
    const std::string& name = columns[selection.coordinates[axis]];
    if (!name.empty()) selection.axes[axis] = name;
    if (seen_names.insert(selection.axes[axis]).second) continue;
    throw InputError("two columns are named '{}'; rename one", selection.axes[axis]);
  }
  return selection;
}

std::vector<size_t> find_unused_columns(const StringVector& columns,
                                        const ColumnSelection& selection,
                                        const ColumnOptions& column_options,
                                        std::span<const size_t> reserved_columns) {
  std::vector<bool> is_used(columns.size());
  for (const size_t column : reserved_columns) is_used[column] = true;
  for (const size_t column : selection.coordinates) is_used[column] = true;
  if (selection.weight) is_used[*selection.weight] = true;
  for (const std::string& name : column_options.ignore) {
    if (const auto column = find_column(columns, name)) is_used[*column] = true;
  }
  const bool has_names = has_header(columns);
  std::vector<size_t> unused;
  for (size_t column = 0; column < columns.size(); ++column) {
    const bool is_row_name = has_names && columns[column].empty();
    if (!is_used[column] && !is_row_name) unused.push_back(column);
  }
  return unused;
}

std::string get_column_label(const StringVector& columns, size_t column) {
  return columns[column].empty() ? std::to_string(column + 1) : columns[column];
}

StringVector get_column_labels(const StringVector& columns, const ColumnSelection& selection) {
  StringVector labels;
  for (const size_t column : selection.coordinates)
    labels.push_back(get_column_label(columns, column));
  return labels;
}

AmbiguousColumnsError::AmbiguousColumnsError(const std::string& location,
                                             std::vector<Column> ambiguous_columns,
                                             std::string_view consequence)
    : InputError(format_ambiguous_columns(location, ambiguous_columns, consequence)),
      columns(std::move(ambiguous_columns)) {}

}  // namespace ballast
