#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/representation_model.hpp>
#include <ballast/learning/linear_models.hpp>

namespace ballast {
namespace {

Estimator make_logistic_estimator(const ConfigNode& config, const Channels& channels,
                                  const StringVector& class_names) {
  require_classification(config, class_names);
  require_liblinear();
  const LogisticOptions options{config["penalty"].as_string() == "l1", config["cost"].as_double()};
  // The gathered vectors, plus LIBLINEAR's copy at 16 bytes per entry, which it transposes for an
  // L1 penalty.
  const MemoryEstimate memory_per_entry{.replicated_bytes =
                                            sizeof(double) + (options.use_l1_penalty ? 32 : 16)};
  return make_vector_estimator(
      config, channels, memory_per_entry,
      [=](const TrainingSet& training_set, const DistributedMatrix& vectors) {
        return fit_logistic(training_set, vectors.all_gather(), options).save();
      });
}

RepresentationClassifier load_logistic(const StoredClassifier& stored) {
  stored.require_compatible(stored.transformer.capabilities.has_vector && stored.class_count >= 2);
  const auto predict = [compute_log_odds =
                            LinearDecisionFunction::load(stored.tree, stored.class_count)](
                           const AnyRepresentation& representation, bool /*is_staged*/) {
    return make_argmax_prediction(
        compute_one_versus_all_probabilities(compute_log_odds(representation.to_vector())));
  };
  return {.predict = predict, .is_probabilistic = true};
}

}  // namespace

ModelType make_logistic_type() {
  return {
      {"logistic",
       "One-versus-all logistic regression on standardised feature vectors. Requires LIBLINEAR.",
       {make_representation_option("image"),
        {"penalty", accepts::one_of({"l2", "l1"}), "l2",
         "The norm of the penalty; l1 gives sparse coefficients."},
        {"cost", accepts::number(1e-9, 1e9), "1", "The inverse regularisation strength, C."}}},
      make_logistic_estimator,
      {make_representation_loader("logistic", load_logistic)}};
}

}  // namespace ballast
