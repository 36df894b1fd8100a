#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/regions/region_description.hpp>

namespace ballast {

/// The output of `explain` for a model or a region test, in all its formats.
struct RegionListing {
  /// A NaN is a figure that is not available.
  using Value = std::variant<double, std::string>;

  struct Row {
    RegionDescription region;
    std::vector<Value> values;     ///< one for each of `column_names`
    DoubleVector class_means;      ///< one for each of `classes`, or empty
    DoubleVector class_quartiles;  ///< three for each of `classes`, or empty
  };

  std::string verdict;  ///< a sentence on whether the result is better than chance
  std::vector<std::pair<std::string, Value>> summary;
  StringVector classes;
  StringVector column_names;
  std::vector<Row> rows;  ///< in decreasing importance
  std::string text;       ///< for a terminal
};

std::string format_json(const RegionListing& listing);
std::string format_csv(const RegionListing& listing);

/// Returns the headings of the cells that `format_class_means` returns.
StringVector format_class_mean_headings(const StringVector& classes);
/// Returns a cell for each class or, if there are many, for the highest and the lowest of `means`.
StringVector format_class_means(const StringVector& classes, const DoubleVector& means);

}  // namespace ballast
