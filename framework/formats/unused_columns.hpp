#pragma once

#include <ballast/formats/csv.hpp>
#include <ballast/formats/data_file.hpp>

namespace ballast {

/// Tracks the columns of a table that are not coordinates and that no option mentions. In a table
/// of bars such a column may distinguish several diagrams, so it must be constant within each item.
class UnusedColumns {
 public:
  /// `reserved_columns` lists the columns that have another role, such as the id or the label.
  UnusedColumns(const CsvLayout& layout, const ColumnSelection& selection, Kind kind,
                const FileOptions& options, std::span<const size_t> reserved_columns = {});

  /// Records the current row of `reader`. Items are indexed in the order of their first rows.
  void add_row(CsvReader& reader, size_t item_index = 0);
  /// Throws an AmbiguousColumnsError if a tracked column varies within an item.
  void check_constant(const CsvReader& reader) const;

  [[nodiscard]] const StringVector& get_labels() const { return labels_; }

 private:
  struct TrackedColumn {
    size_t column;
    std::vector<size_t> hashes;  // by item
    bool is_varying = false;
  };

  StringVector labels_;
  std::vector<TrackedColumn> tracked_columns_;
};

/// Returns the note for `Dataset::notes` that lists `labels`, or no note if `labels` is empty.
StringVector describe_unused_columns(const StringVector& labels);

}  // namespace ballast
