#pragma once

#include <ballast/learning/predictor.hpp>

namespace ballast {

/// The properties of a training set that determine the cost of a fit.
struct StackingProblemSize {
  size_t item_count = 0;
  size_t class_count = 0;
  /// The maximum, over the clouds of at least three dimensions, of the mean point count of an item.
  double searchable_point_count = 0;

  /// Collective.
  static StackingProblemSize from_training_set(const TrainingSet& training_set);
};

/// The effort that each member of a stack gets.
struct StackingBudget {
  size_t forest_tree_count = 0;
  size_t max_boosting_round_count = 0;
  size_t max_sparse_region_count = 0;
  bool uses_search = false;  ///< whether the sparse member searches the points for boxes
  /// Whether the linear ridge and the kernel ridge are both members, or only the better one.
  bool has_two_ridges = false;
};

StackingBudget choose_stacking_budget(const StackingProblemSize& size);

}  // namespace ballast
