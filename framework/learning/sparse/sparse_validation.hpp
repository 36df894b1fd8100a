#pragma once

#include <ballast/learning/predictor.hpp>
#include <ballast/learning/sparse/selection_path.hpp>
#include <ballast/statistics/splits.hpp>

namespace ballast {

/// Returns an empty path that is trained on the increasing `rows`. Collective.
using PathFactory = std::function<SelectionPath(std::span<const size_t> rows)>;

struct SparseValidation {
  size_t region_count = 0;
  double scale = 1;  ///< the calibration factor of the raw scores
  InternalValidation outcome;
  /// Calibrated, rows x outputs; empty unless the folds hold out every row.
  DoubleVector held_out_scores;
};

/// Returns the rows of `training_set` with their classes and groups.
std::vector<LabelledItem> make_labelled_rows(const TrainingSet& training_set);

/// Selects the number of regions by running a path on each of `splits`, whose test rows have
/// `weights` in the loss. Collective.
SparseValidation validate_region_count(const TrainingSet& training_set, const DoubleVector& weights,
                                       std::span<const Split> splits, const PathFactory& make_path,
                                       size_t max_region_count);

}  // namespace ballast
