#pragma once

#include <ballast/estimators/model.hpp>
#include <ballast/learning/stacking/stacked_model.hpp>

namespace ballast {

/// Returns the predictor of `model` if it is of type `ensemble`, and otherwise null.
inline const StackedModel* find_stacked_model(const Model& model) {
  return dynamic_cast<const StackedModel*>(model.predictor.get());
}

/// Returns sentences that give the score of the sparse member, and the weights of all members.
/// `model` must be an ensemble.
std::string describe_ensemble_members(const Model& model);

}  // namespace ballast
