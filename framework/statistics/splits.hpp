#pragma once

#include <ballast/core/random.hpp>

#include <span>

namespace ballast {

/// An item's index, with the stratum and group that splits and permutation tests use.
struct LabelledItem {
  size_t item_index = 0;
  size_t stratum = 0;  ///< The class index.
  size_t group = 0;    ///< A group is never divided between the training and test sets.
};

/// A train/test split. Both lists hold item indices in increasing order.
struct Split {
  std::vector<size_t> train;
  std::vector<size_t> test;
};

/// Stratified group k-fold: each item is in exactly one test set. Without groups, the counts of any
/// stratum differ by at most 1 between folds.
std::vector<Split> make_stratified_folds(std::span<const LabelledItem> items, size_t fold_count,
                                         Seed seed);

/// Assigns as close to `test_fraction` of each stratum to the test set as the groups allow. A
/// stratum with at least two groups has at least one in each set.
Split make_stratified_holdout(std::span<const LabelledItem> items, double test_fraction, Seed seed);

/// The test set is the group at `group_index`, in order of first appearance; it is empty if the
/// index is out of range.
Split make_leave_one_group_out_split(std::span<const LabelledItem> items, size_t group_index);

size_t count_groups(std::span<const LabelledItem> items);

/// Returns, for each stratum, the number of groups with an item in it.
std::vector<size_t> count_groups_by_stratum(std::span<const LabelledItem> items);

}  // namespace ballast
