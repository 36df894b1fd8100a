#pragma once

#include <ballast/formats/csv.hpp>
#include <ballast/measure/dataset.hpp>

namespace ballast {

/// Finds the unused per-item columns of a table, such as a site or a date, that predict the label.
class ConfounderScreen {
 public:
  /// Screens the columns below `column_count` that are not in `used_columns`.
  ConfounderScreen(size_t column_count, std::span<const size_t> used_columns);

  /// Records the current row of `reader`. Items are indexed in the order of their first rows.
  void add_row(CsvReader& reader, size_t item_index);

  /// Returns a warning for each column whose association with the labels of `items` is both strong
  /// and significant.
  [[nodiscard]] StringVector list_warnings(std::span<const ItemMetadata> items,
                                           const CsvReader& reader) const;

 private:
  struct ScreenedColumn {
    size_t column;
    StringVector values;  // by item
  };

  std::vector<ScreenedColumn> screened_columns_;
  size_t item_count_ = 0;
};

}  // namespace ballast
