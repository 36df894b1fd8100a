#pragma once

#include <ballast/measure/dataset.hpp>
#include <ballast/statistics/relabellings.hpp>

#include <optional>

namespace ballast {

/// The prediction targets of a dataset's items.
struct Labels {
  /// Sorted by value if all are numbers, else alphabetically; empty in regression
  StringVector classes;
  DoubleVector targets;  ///< per item: its class index or its value; NaN if unlabelled
  std::vector<LabelledItem> labelled_items;  ///< in increasing item index
  DoubleVector weights;  ///< per item: its weight in training; empty if all are equal

  /// Throws an InputError unless there are at least two classes.
  static Labels from_class_labels(std::span<const ItemMetadata> items);

  /// Throws an InputError if a label is not a finite number.
  static Labels from_numeric_labels(std::span<const ItemMetadata> items);

  /// Like `from_class_labels`, but throws an InputError if the labels are mostly distinct numbers.
  static Labels make_for_classification(std::span<const ItemMetadata> items);

  /// If `is_numeric`, the strata are the distinct values in increasing order.
  static Labels make_for_permutation_test(std::span<const ItemMetadata> items, bool is_numeric);

  [[nodiscard]] LabelScale get_scale() const {
    return classes.empty() ? LabelScale::ordinal : LabelScale::nominal;
  }
  /// Returns the labels of the `selected` items, reindexed from 0. Throws an InputError if a class
  /// has no selected item.
  [[nodiscard]] Labels select_subset(std::span<const LabelledItem> selected) const;
  /// For numeric labels: returns the terciles of the targets of the sorted `item_indices`, as
  /// classes.
  [[nodiscard]] Labels split_into_terciles(std::span<const size_t> item_indices) const;

  [[nodiscard]] DoubleVector get_targets(std::span<const size_t> item_indices) const;
  [[nodiscard]] size_t get_class_index(size_t item_index) const {
    return static_cast<size_t>(targets[item_index]);
  }
  [[nodiscard]] std::vector<size_t> list_labelled_indices() const;
  /// Returns the labelled items whose index is in the sorted `item_indices`.
  [[nodiscard]] std::vector<LabelledItem> filter_labelled_items(
      std::span<const size_t> item_indices) const;
  [[nodiscard]] std::vector<size_t> count_by_class(std::span<const size_t> item_indices) const;
  /// Returns a description with the counts of items, classes and unlabelled items.
  [[nodiscard]] std::string describe() const;
};

/// Sorts distinct `labels` into the order of `Labels::classes`, and removes the empty label.
StringVector sort_class_labels(StringVector labels);

/// Returns whether the labels are measurements rather than classes: numbers that are mostly
/// distinct, or more than ten distinct numbers other than the codes 0, 1, 2... or 1, 2, 3...
bool has_continuous_labels(std::span<const ItemMetadata> items);

/// Of two `classes` in the order of `Labels::classes`, returns the index of the one whose name does
/// not denote controls (false, no, healthy...), else 1. Returns nullopt unless there are two
/// classes.
std::optional<size_t> find_positive_class(const StringVector& classes);

}  // namespace ballast
