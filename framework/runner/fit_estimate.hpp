#pragma once

#include <ballast/estimators/labels.hpp>
#include <ballast/runner/experiment.hpp>

namespace ballast {

/// Estimates the work of `fit_model` on all labelled items, in arbitrary units. Throws an
/// InputError if a model of `sweep_point` is invalid.
double estimate_fit_cost(const SweepPoint& sweep_point, const Labels& labels);

/// Estimates the memory of `fit_model` on `training_fraction` of the labelled items.
Experiment::MemoryRequirement estimate_fit_memory(const SweepPoint& sweep_point,
                                                  const Labels& labels,
                                                  double training_fraction = 1);

}  // namespace ballast
