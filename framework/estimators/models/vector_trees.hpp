#pragma once

#include <ballast/estimators/models/models.hpp>
#include <ballast/learning/trees.hpp>

// The model `trees` with the option `representation`: its features are that representation's
// vector.
namespace ballast {

Option make_trees_representation_option();
Estimator make_vector_trees_estimator(const ConfigNode& config, const Channels& channels,
                                      const TreeOptions& options);
PredictorLoader make_vector_trees_loader();

}  // namespace ballast
