#include <ballast/formats/unused_columns.hpp>

#include <algorithm>

namespace ballast {

UnusedColumns::UnusedColumns(const CsvLayout& layout, const ColumnSelection& selection, Kind kind,
                             const FileOptions& options, std::span<const size_t> reserved_columns) {
  static const StringVector derived_column_names{"persistence", "pers", "lifetime", "lifespan",
                                                 "length"};
  if (!options.columns.coordinates.empty()) return;
  const bool requires_constant = kind == Kind::diagram && !options.uses_format_1_rules;
  for (const size_t column :
       find_unused_columns(layout.columns, selection, options.columns, reserved_columns)) {
    labels_.push_back(get_column_label(layout.columns, column));
    if (requires_constant && !std::ranges::contains(derived_column_names, to_lower(labels_.back())))
      tracked_columns_.push_back({column});
  }
}

void UnusedColumns::add_row(CsvReader& reader, size_t item_index) {
  for (TrackedColumn& tracked : tracked_columns_) {
    const size_t hash = std::hash<std::string_view>()(reader.get_cell(tracked.column));
    if (item_index == tracked.hashes.size()) tracked.hashes.push_back(hash);
    tracked.is_varying |= tracked.hashes[item_index] != hash;
  }
}

void UnusedColumns::check_constant(const CsvReader& reader) const {
  std::vector<AmbiguousColumnsError::Column> ambiguous_columns;
  for (const TrackedColumn& tracked : tracked_columns_) {
    if (tracked.is_varying)
      ambiguous_columns.push_back(
          {reader.get_label(tracked.column), "varies between the bars of one item"});
  }
  if (ambiguous_columns.empty()) return;
  throw AmbiguousColumnsError(
      reader.get_file_name(), std::move(ambiguous_columns),
      "so the item may contain several diagrams, which `ignore` merges and `where` filters");
}

StringVector describe_unused_columns(const StringVector& labels) {
  if (labels.empty()) return {};
  return {"Columns that have no role and are not coordinates: " + join(labels)};
}

}  // namespace ballast
