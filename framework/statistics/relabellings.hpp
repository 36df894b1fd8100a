#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/statistics/splits.hpp>

namespace ballast {

/// The class index of each item.
using Labelling = std::vector<size_t>;

enum class LabelScale {
  nominal,  ///< strata are classes
  ordinal,  ///< strata are the distinct values of a numeric label, in increasing order
};

/// The labellings that a permutation test compares, including the observed one. Labels are permuted
/// between groups, so all items of a group keep a common label.
class Relabellings {
 public:
  /// Holds the observed labelling and `permutation_count` random ones or, if there are at most that
  /// many in total, every distinct labelling once. Throws an InputError if a group has two labels
  /// or a class is empty.
  Relabellings(std::span<const LabelledItem> items, size_t permutation_count, Seed seed,
               LabelScale scale = LabelScale::nominal);

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_exhaustive() const { return is_exhaustive_; }
  [[nodiscard]] bool is_ordinal() const { return !class_ranks_.empty(); }
  [[nodiscard]] size_t get_class_count() const { return group_counts_by_class_.size(); }
  [[nodiscard]] Labelling get_observed() const { return expand_to_items(group_labels_); }
  [[nodiscard]] Labelling operator[](size_t index) const;
  /// For ordinal labels, returns each item's mid-rank among the groups, scaled to [0, 1].
  [[nodiscard]] DoubleVector get_label_ranks(const Labelling& labelling) const;

 private:
  [[nodiscard]] Labelling expand_to_items(const Labelling& group_labels) const;

  std::vector<size_t> group_indices_;
  Labelling group_labels_;
  std::vector<size_t> group_counts_by_class_;
  DoubleVector class_ranks_;
  size_t size_;
  bool is_exhaustive_ = false;
  Seed seed_;
};

}  // namespace ballast
