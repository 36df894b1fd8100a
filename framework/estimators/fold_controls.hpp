#pragma once

#include <ballast/estimators/cross_validation.hpp>

// The reference predictions against which a cross-validated score is judged: those from the
// covariates alone, and those under permuted labels.
namespace ballast {

/// Computes the controls of the folds of one cross-validation.
class FoldControls {
 public:
  /// The arguments must outlive this object. Throws an InputError if the covariates cannot be
  /// encoded, or the labels cannot be permuted.
  FoldControls(const Candidates& candidates, const Labels& labels,
               std::span<const ItemMetadata> items);

  /// Returns the number of fits of a task of `repeat`, including that of the observed labels.
  [[nodiscard]] size_t count_fits(size_t repeat) const;

  /// Returns the controls of the fold with `split`, for `pool_fold_controls`. Only the first repeat
  /// is refitted to permuted labels. Collective.
  [[nodiscard]] DataTree compute(const Context& context, const ItemSource& source, size_t repeat,
                                 size_t fold, const Split& split,
                                 const ReplayLog& replay_log = {}) const;

 private:
  struct Permutations;

  [[nodiscard]] Labels permute_labels(size_t index) const;

  const Candidates& candidates_;
  const Labels& labels_;
  std::span<const ItemMetadata> items_;
  std::shared_ptr<const Permutations> permutations_;  // null without the option `permutations`
};

/// Returns the metrics of the `controls` of one repeat, whose model predicted `folds`: those that
/// end in `_of_covariates`, and `permutation_p_value`.
MetricValues pool_fold_controls(std::span<const FoldPredictions> folds,
                                std::span<const DataTree> controls, const MetricOptions& options);

/// The held-out predictions of each batch.
using BatchPredictions = std::map<std::string, FoldPredictions>;

/// Appends the predictions of `fold` to those of their batches, which `controls` lists.
void append_batch_predictions(BatchPredictions& batches, const FoldPredictions& fold,
                              const DataTree& controls);

}  // namespace ballast
