#pragma once

#include <ballast/config/component.hpp>
#include <ballast/learning/adaboost_model.hpp>
#include <ballast/learning/memory_estimate.hpp>

namespace ballast {

/// A configured, unfitted model.
struct Estimator {
  /// Collective over the training set's communicator. Every rank gets the same predictor.
  std::function<std::unique_ptr<Predictor>(const TrainingSet&)> fit;
  /// The maximum column count of its feature matrix, for memory and time estimates.
  size_t max_feature_count = 0;
  /// True if a fit with fewer `rounds` is a prefix of one with more, so that one fit can score
  /// every round count.
  bool supports_staged_prediction = false;
  /// Whether the fit uses `TrainingSet::item_weights`.
  bool supports_item_weights = false;
  /// If set, estimates the memory that a fit needs in addition to its items and its mass feature
  /// matrix.
  std::function<MemoryEstimate(const DatasetSize& training_size)> estimate_memory;
};

/// `class_names` is empty in regression.
using MakeEstimator = Estimator(const ConfigNode& options, const Channels& channels,
                                const StringVector& class_names);

/// Loads the trees of `Predictor::save` that have these values of the attributes `kind` and
/// `method`.
struct PredictorLoader {
  std::string kind;
  std::string method;  ///< empty if the tree has no such attribute
  std::function<std::unique_ptr<Predictor>(DataTree)> load;
};

/// Returns the loader of a predictor class with the static members `kind` and `load`.
template <class PredictorClass>
PredictorLoader make_predictor_loader() {
  return {PredictorClass::kind, "", [](const DataTree& tree) {
            return std::make_unique<PredictorClass>(PredictorClass::load(tree));
          }};
}

/// An entry of the table in model_types.hpp.
struct ModelType {
  ComponentDeclaration declaration;
  MakeEstimator* make_estimator = nullptr;
  std::vector<PredictorLoader> loaders;  ///< for every predictor that its estimators fit
};

const ComponentRegistry<MakeEstimator>& get_model_types();

/// The inverse of `Predictor::save`, for every model type.
std::unique_ptr<Predictor> load_predictor(DataTree tree);

/// Returns an `Estimator::estimate_memory` for a fit that holds a sample of up to `sample_size`
/// points, and `count_vectors` further point-sized vectors in each channel. The function is empty
/// in low dimension, where that memory is negligible and measuring the dataset would only cost
/// time.
std::function<MemoryEstimate(const DatasetSize&)> make_region_memory_estimate(
    const Channels& channels, size_t sample_size,
    std::function<double(const DatasetSize&)> count_vectors);

/// Returns `estimate`, which may be empty, plus the memory of a search for `region_count` regions.
std::function<MemoryEstimate(const DatasetSize&)> add_search_memory(
    std::function<MemoryEstimate(const DatasetSize&)> estimate, size_t class_count,
    size_t region_count);

// Options that are common to several models.
Option make_search_option();
Option make_thresholds_option(const std::string& default_value);
BinningOptions parse_binning_options(const ConfigNode& option);
Option make_weightings_option();
std::vector<Weighting> parse_weightings(const ConfigNode& option, const Channels& channels);
Option make_multiclass_option();
/// This and `parse_multiclass_strategy` throw an InputError if `class_names` is empty (regression).
void require_classification(const ConfigNode& config, const StringVector& class_names);
MulticlassStrategy parse_multiclass_strategy(const ConfigNode& config,
                                             const StringVector& class_names);

/// Returns the index of `name` in `class_names`, or reports an error at `config_node`. Numeric
/// names are compared by value, so 4 matches 4.0.
size_t find_class_index(const std::string& name, const ConfigNode& config_node,
                        const StringVector& class_names);

}  // namespace ballast
