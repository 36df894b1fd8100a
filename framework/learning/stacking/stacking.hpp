#pragma once

#include <ballast/learning/binning.hpp>
#include <ballast/learning/stacking/stacked_model.hpp>
#include <ballast/learning/stacking/stacking_budget.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

/// The defaults are in the declaration of the model `ensemble`, and in `choose_stacking_budget`.
struct StackingOptions {
  RegionSamplerOptions candidates;
  BinningOptions binning;
  StackingBudget budget;
};

/// Fits the members to one matrix of masses, and weights them by their out-of-sample predictions.
/// Collective.
StackedModel fit_stack(const TrainingSet& training_set, const StackingOptions& options);

}  // namespace ballast
