#pragma once

#include <ballast/estimators/models/models.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

// The common part of the models whose features come from a representation instead of region masses.
// Such a model supplies two functions: one fits its classifier and returns it serialised, and the
// other loads that.
namespace ballast {

/// The fraction of a fit's progress that is allotted to computing the vectors or the pairwise
/// matrix.
inline constexpr double encoding_time_fraction = 0.7;

/// A serialised classifier, and the fitted representation that it reads.
struct StoredClassifier {
  const DataTree& tree;
  const RepresentationTransformer& transformer;
  const DataTree& state;  ///< of `transformer`
  const Channels& channels;
  size_t class_count = 0;  ///< 0 in regression
  std::string method;

  /// Throws an InputError for a corrupt model unless `is_compatible`.
  void require_compatible(bool is_compatible) const;
};

/// A loaded classifier or regressor. It must not reference its StoredClassifier.
struct RepresentationClassifier {
  std::function<Prediction(const AnyRepresentation&, bool is_staged)> predict;
  bool is_probabilistic = false;
  size_t round_count = 0;
};

/// Returns the loader of the representation models of type `method`.
PredictorLoader make_representation_loader(
    std::string method, RepresentationClassifier (*load_classifier)(const StoredClassifier&));

Option make_representation_option(const std::string& default_value);

/// Returns the transformer of a model, for the value of its option `representation`.
RepresentationTransformer make_model_transformer(const ConfigNode& representation,
                                                 const Channels& channels);

/// Fits a classifier, given the fitted `state` of the representation, and returns it serialised.
using FitClassifier = std::function<DataTree(const TrainingSet&, const DataTree& state)>;

Estimator make_representation_estimator(
    const ConfigNode& config, const RepresentationTransformer& transformer,
    const FitClassifier& fit_classifier,
    std::function<MemoryEstimate(const DatasetSize&)> estimate_memory);

/// `fit` receives the vectors of the training items, needs `memory_per_entry` additional bytes per
/// matrix entry, and returns the classifier serialised.
Estimator make_vector_estimator(
    const ConfigNode& config, const Channels& channels, MemoryEstimate memory_per_entry,
    const std::function<DataTree(const TrainingSet&, const DistributedMatrix&)>& fit);

}  // namespace ballast
