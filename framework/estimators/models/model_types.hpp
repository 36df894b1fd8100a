#pragma once

#include <ballast/estimators/models/models.hpp>

#include <array>

namespace ballast {

// make_NAME_type is defined in NAME_model.cpp.
ModelType make_ensemble_type();
ModelType make_trees_type();
ModelType make_sparse_type();
ModelType make_ridge_type();
ModelType make_bba_type();
ModelType make_smooth_type();
ModelType make_logistic_type();
ModelType make_svm_type();
ModelType make_nearest_mean_type();

/// The table of all models, for both `get_model_types` and `load_predictor`.
inline constexpr std::array model_type_factories{
    make_ensemble_type, make_trees_type,    make_sparse_type, make_ridge_type,        make_bba_type,
    make_smooth_type,   make_logistic_type, make_svm_type,    make_nearest_mean_type,
};

}  // namespace ballast
