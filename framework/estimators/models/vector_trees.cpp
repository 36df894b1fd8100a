#include <ballast/estimators/models/representation_model.hpp>
#include <ballast/estimators/models/vector_trees.hpp>

namespace ballast {
namespace {

std::vector<float> to_clamped_floats(std::span<const double> values) {
  constexpr double max_float = std::numeric_limits<float>::max();
  std::vector<float> floats;
  for (const double value : values)
    floats.push_back(static_cast<float>(std::clamp(value, -max_float, max_float)));
  return floats;
}

RepresentationClassifier load_vector_trees(const StoredClassifier& stored) {
  stored.require_compatible(stored.transformer.capabilities.has_vector);
  Item empty_item;
  for (const Channel& channel : stored.channels)
    empty_item.set(channel.name, Measure{channel.axes.size()});
  const Objective objective(stored.class_count);
  Ensemble ensemble = deserialise_ensemble(
      stored.tree, objective,
      stored.transformer.transform(empty_item, stored.state).to_vector().size());
  RepresentationClassifier classifier{.is_probabilistic = true,
                                      .round_count = ensemble.get_round_count()};
  classifier.predict = [objective, trees = std::move(ensemble)](
                           const AnyRepresentation& representation, bool is_staged) {
    return predict_row(trees, objective, to_clamped_floats(representation.to_vector()), is_staged);
  };
  return classifier;
}

}  // namespace

Option make_trees_representation_option() {
  return {"representation", accepts::optional(get_representation_types().make_value_type()), "~",
          "If set, the trees use this representation's vector as their features, and the region "
          "options are ignored."};
}

Estimator make_vector_trees_estimator(const ConfigNode& config, const Channels& channels,
                                      const TreeOptions& options) {
  const auto fit = [options](const TrainingSet& training_set, const DistributedMatrix& vectors) {
    const Matrix& local_vectors = vectors.local_block;
    BinnedFeatureMatrix matrix(training_set.items.communicator, local_vectors.row_count,
                               options.binning);
    matrix.append(local_vectors.column_count, [&](size_t row, std::span<float> values) {
      std::ranges::copy(to_clamped_floats(local_vectors.get_row(row)), values.begin());
    });
    return to_tree(fit_ensemble(matrix, training_set, options));
  };
  // Per entry: a float in each of the send and receive buffers, and a one-byte bin index.
  Estimator estimator =
      make_vector_estimator(config, channels, {.distributed_bytes = 2 * sizeof(float) + 1}, fit);
  estimator.supports_item_weights = true;
  return estimator;
}

PredictorLoader make_vector_trees_loader() {
  return make_representation_loader("trees", load_vector_trees);
}

}  // namespace ballast
