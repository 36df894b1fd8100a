#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/representation_model.hpp>
#include <ballast/learning/linear_models.hpp>

namespace ballast {
namespace {

Estimator make_nearest_mean_estimator(const ConfigNode& config, const Channels& channels,
                                      const StringVector& class_names) {
  require_classification(config, class_names);
  return make_vector_estimator(
      config, channels, {.distributed_bytes = sizeof(double)},
      [](const TrainingSet& training_set, const DistributedMatrix& vectors) {
        return fit_nearest_mean(training_set, vectors).save();
      });
}

RepresentationClassifier load_nearest_mean(const StoredClassifier& stored) {
  stored.require_compatible(stored.transformer.capabilities.has_vector && stored.class_count >= 2);
  return {[compute_scores = LinearDecisionFunction::load(stored.tree, stored.class_count)](
              const AnyRepresentation& representation, bool /*is_staged*/) {
    return make_argmax_prediction(compute_scores(representation.to_vector()));
  }};
}

}  // namespace

ModelType make_nearest_mean_type() {
  return {{"nearest_mean",
           "A nearest-centroid classifier: predicts the class whose mean vector is nearest in "
           "Euclidean distance.",
           {make_representation_option("grid_landscape")}},
          make_nearest_mean_estimator,
          {make_representation_loader("nearest_mean", load_nearest_mean)}};
}

}  // namespace ballast
