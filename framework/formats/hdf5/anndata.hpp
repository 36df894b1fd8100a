#pragma once

#include <ballast/formats/hdf5/group.hpp>

#include <optional>

// The data frames of AnnData's .h5ad format, as written by anndata 0.7 or later.
namespace ballast::hdf5 {

/// A dictionary-encoded column. Numbers are formatted exactly, and booleans as 0 and 1.
struct AnnotationColumn {
  StringVector categories;
  Int64Vector codes;  ///< an index into `categories` for each row; -1 for a missing value
};

/// `obs` or `var`.
class AnnotationFrame {
 public:
  /// Throws an InputError unless `path` is a data frame.
  AnnotationFrame(const Group& root, const std::string& path);

  [[nodiscard]] size_t get_row_count() const { return row_count_; }
  /// Returns the names of the columns, without the index, in alphabetical order.
  [[nodiscard]] StringVector list_columns() const;
  [[nodiscard]] StringVector read_index() const;
  /// Returns nullopt if the column has more than `max_category_count` distinct values.
  [[nodiscard]] std::optional<AnnotationColumn> read_column(const std::string& name,
                                                            size_t max_category_count) const;

 private:
  [[nodiscard]] std::string find_row_array(const std::string& name) const;
  [[nodiscard]] Int64Vector read_integers(const std::string& path) const;

  Group group_;
  std::string index_name_;
  size_t row_count_ = 0;
};

}  // namespace ballast::hdf5
