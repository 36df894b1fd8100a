#pragma once

#include <ballast/statistics/chance_test.hpp>

namespace ballast {

/// The evidence for one region of a model. A figure that is not available is NaN.
struct RegionEvidence {
  // On the training items, which selected the region, so the differences are optimistic.
  DoubleVector class_means;      ///< the mean mass in each of `ModelEvidence::classes`
  DoubleVector class_quartiles;  ///< three per class
  /// Cliff's delta of the mass, in [-1, 1]: the class that the rule's effect names against the
  /// others or, in regression, the highest tercile against the lowest.
  double effect_size = not_a_number;
  /// The rank, from 0, of a more important region with the same effect and nearly the same points.
  std::optional<size_t> duplicate_of;

  /// The balanced accuracy or, in regression, the R^2 of the region's rule alone, on test items.
  double held_out_score = not_a_number;
  /// The fraction of the compared folds that selected an overlapping region.
  double stability = not_a_number;
};

/// The evidence for a model whose features are region masses. Empty for any other model.
struct ModelEvidence {
  StringVector classes;                 ///< in regression, the terciles of the training targets
  std::vector<RegionEvidence> regions;  ///< of the most important regions, in decreasing importance
  /// The number of items behind `held_out_score`; 0 unless the model is from a task of a run. Then
  /// `stability` and `chance_test` are from the learner's validation folds, if it has any.
  size_t test_item_count = 0;
  size_t compared_fold_count = 0;
  ChanceTest chance_test;
  /// In an ensemble, whose `regions` are those of its sparse member: the test of that member alone,
  /// on the same items as `chance_test`.
  ChanceTest sparse_member_test;

  static ModelEvidence load(const DataTree& tree);
  [[nodiscard]] DataTree save() const;
};

}  // namespace ballast
