#pragma once

#include <ballast/estimators/item_source.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/estimators/model.hpp>
#include <ballast/regions/mass_evaluator.hpp>

// Computes the evidence for the most important regions of a model. Item weights are ignored.
namespace ballast {

inline constexpr size_t max_evidence_region_count = 30;

/// Sets `model.evidence` and `model.training_summary` from `training_items`, which are the items of
/// `labels` at the sorted `train_indices`. Does nothing for a model without regions. Collective.
void add_training_evidence(Model& model, const ItemSource& source,
                           const DistributedItems& training_items, const Labels& labels,
                           std::span<const size_t> train_indices,
                           const InternalValidation& validation);

/// Scores the rules of a model on the test items of its fold.
class FoldEvidenceCollector {
 public:
  /// Keeps a reference to `model`, the result of `add_training_evidence`. `test_indices` is sorted.
  FoldEvidenceCollector(const Model& model, const ItemSource& source,
                        std::span<const size_t> test_indices);

  /// Adds this rank's test item number `position`, after the model's pipeline. Thread-safe.
  void add_item(size_t position, const Item& item);
  /// Returns the input of `combine_fold_evidence`. `groups` has an entry per test item. Collective.
  [[nodiscard]] DataTree finish(const Communicator& communicator,
                                const FoldPredictions& predictions,
                                std::span<const size_t> groups) const;

 private:
  const Model& model_;
  std::span<const size_t> local_indices_;
  std::vector<Region> regions_;
  MassEvaluator evaluator_;
  RegionSketcher sketcher_;
  std::vector<float> masses_;          // local items x regions
  DoubleVector sparse_member_values_;  // one per local item; empty unless the model is an ensemble
};

/// Replaces the held-out figures of `model.evidence` by those of a run: `model_fold` is that of
/// `model`, and `other_folds` are the rest.
void combine_fold_evidence(Model& model, const DataTree& model_fold,
                           std::span<const DataTree> other_folds);

/// Returns a sentence that states whether `model` is better than chance, or that this is unknown.
std::string describe_chance_test(const Model& model);

}  // namespace ballast
