#pragma once

#include <ballast/config/component.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/statistics/content_index.hpp>

namespace ballast {

/// Defines how a sweep point's labelled items are split into training and test sets.
struct Evaluation {
  size_t repeat_count = 1;
  size_t fold_count = 1;
  double training_fraction = 1;  ///< of the labelled items in a task; used for memory estimates
  /// Returns a split in which no test item has a duplicate in the training set. If duplicates leave
  /// fewer groups than folds, the last folds have empty test sets. Holds a reference to the labels
  /// and the items passed to the factory. Throws an InputError that names the class if duplicates
  /// make every such split invalid.
  std::function<Split(Seed repeat_seed, size_t fold, const ContentIndex& index)> make_split;
};

/// Throws an InputError that names the class or the item if the data cannot be split as `options`
/// specify.
using EvaluationFactory = Evaluation(const ConfigNode& options, const Labels& labels,
                                     std::span<const ItemMetadata> items);

const ComponentRegistry<EvaluationFactory>& get_evaluation_types();

}  // namespace ballast
