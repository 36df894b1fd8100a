#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/models/covariate_representation.hpp>
#include <ballast/estimators/models/outlier_bars.hpp>
#include <ballast/estimators/models/representation_model.hpp>
#include <ballast/measure/covariates.hpp>

#include <list>

namespace ballast {
namespace {

constexpr const char* representation_model_kind = "baseline";
// The approximate cost of a fit, in columns of a mass feature matrix. It is used to assign tasks to
// ranks.
constexpr size_t nominal_feature_count = 1000;

// Format 1 stored no homology dimensions; its Euler curves parsed them from the trailing digits of
// the channel names.
Channels restore_homology_dimensions(Channels channels) {
  for (Channel& channel : channels) {
    const auto suffix =
        parse_double(channel.name.substr(channel.name.find_last_not_of("0123456789") + 1));
    if (!channel.homology_dimension && suffix && *suffix < 100)
      channel.homology_dimension = static_cast<size_t>(*suffix);
  }
  return channels;
}

/// A representation followed by a classifier. It is always constructed from its serialised form, so
/// a loaded model predicts exactly as the evaluated one did.
class RepresentationPredictor : public Predictor {
 public:
  RepresentationPredictor(DataTree tree,
                          RepresentationClassifier (*load_classifier)(const StoredClassifier&))
      : tree_(std::move(tree)),
        channels_(deserialise_channels(tree_.get_group("channels"))),
        transformer_(make_model_transformer(
            get_representation_types().resolve(
                parse_yaml(tree_.get_string("representation"), "the model's representation")),
            restore_homology_dimensions(channels_))),
        bar_limits_(tree_.groups.contains("bar_limits") ? tree_.get_group("bar_limits")
                                                        : DataTree{}),
        state_(tree_.get_group("representation_state")),
        class_count_(static_cast<size_t>(tree_.get_int64("class_count"))) {
    const StoredClassifier stored{
        tree_.get_group("classifier"), transformer_, state_, channels_, class_count_,
        tree_.get_string("method")};
    stored.require_compatible(class_count_ <= size_t{1} << 20);
    classifier_ = load_classifier(stored);
  }

  [[nodiscard]] Prediction predict(const Item& item, bool is_staged) const override {
    const std::optional<Item> filtered = drop_outlier_bars(item, channels_, bar_limits_);
    return classifier_.predict(transformer_.transform(filtered ? *filtered : item, state_),
                               is_staged);
  }
  [[nodiscard]] size_t get_round_count() const override { return classifier_.round_count; }
  [[nodiscard]] size_t get_class_count() const override { return class_count_; }
  [[nodiscard]] const Channels& get_channels() const override { return channels_; }
  [[nodiscard]] bool is_probabilistic() const override { return classifier_.is_probabilistic; }
  [[nodiscard]] DataTree save() const override { return tree_; }

 private:
  DataTree tree_;
  Channels channels_;
  RepresentationTransformer transformer_;
  DataTree bar_limits_;
  DataTree state_;
  size_t class_count_;
  RepresentationClassifier classifier_;
};

}  // namespace

void StoredClassifier::require_compatible(bool is_compatible) const {
  if (is_compatible) return;
  throw InputError(
      "corrupt model: method '{}' is incompatible with the representation or with the class count "
      "{}",
      method, class_count);
}

PredictorLoader make_representation_loader(
    std::string method, RepresentationClassifier (*load_classifier)(const StoredClassifier&)) {
  return {representation_model_kind, std::move(method), [load_classifier](DataTree tree) {
            return std::make_unique<RepresentationPredictor>(std::move(tree), load_classifier);
          }};
}

Option make_representation_option(const std::string& default_value) {
  return {"representation", get_representation_types().make_value_type(default_value),
          default_value,
          "The representation of each item. Grids, bandwidths and centres are fitted to the "
          "training items."};
}

RepresentationTransformer make_model_transformer(const ConfigNode& representation,
                                                 const Channels& channels) {
  Channels represented_channels = channels;
  std::erase_if(represented_channels, is_covariate);
  RepresentationTransformer transformer =
      get_representation_types().make(representation, represented_channels);
  transformer.include_infinite_bars();
  include_covariates(transformer);
  return transformer;
}

Estimator make_representation_estimator(
    const ConfigNode& config, const RepresentationTransformer& transformer,
    const FitClassifier& fit_classifier,
    std::function<MemoryEstimate(const DatasetSize&)> estimate_memory) {
  const auto fit = [=](TrainingSet training_set) {
    DataTree tree{
        .attributes = {{"kind", representation_model_kind},
                       {"method", config["type"].as_string()},
                       {"representation", to_flow_yaml(config["representation"])},
                       {"class_count", checked_cast<std::int64_t>(training_set.class_count)}},
        .groups = {{"channels", to_tree(training_set.items.channels)}}};
    const DataTree bar_limits = fit_bar_limits(training_set);
    if (!bar_limits.arrays.empty()) tree.groups["bar_limits"] = bar_limits;
    std::list<Item> filtered_items;
    for (const Item*& item : training_set.items.local_items) {
      if (auto filtered = drop_outlier_bars(*item, training_set.items.channels, bar_limits))
        item = &filtered_items.emplace_back(std::move(*filtered));
    }
    const DataTree& state = tree.groups["representation_state"] =
        transformer.fit(training_set.items, training_set.seed.with("representation"));
    tree.groups["classifier"] = fit_classifier(training_set, state);
    std::unique_ptr<Predictor> predictor;
    training_set.items.communicator.run_and_sync_errors(
        [&] { predictor = load_predictor(std::move(tree)); });
    return predictor;
  };
  return {.fit = fit,
          .max_feature_count = nominal_feature_count,
          .estimate_memory = std::move(estimate_memory)};
}

Estimator make_vector_estimator(
    const ConfigNode& config, const Channels& channels, MemoryEstimate memory_per_entry,
    const std::function<DataTree(const TrainingSet&, const DistributedMatrix&)>& fit) {
  const RepresentationTransformer transformer =
      make_model_transformer(config["representation"], channels);
  transformer.require_vectors(config["representation"]);
  const auto fit_classifier = [=](const TrainingSet& training_set, const DataTree& state) {
    const Communicator& communicator = training_set.items.communicator;
    const DistributedMatrix vectors =
        compute_vector_matrix(communicator, transformer.transform_items(training_set.items, state),
                              scale_progress(training_set.on_progress, 0, encoding_time_fraction));
    communicator.run_and_sync_errors([&] {
      if (vectors.get_column_count() == 0)
        throw InputError(
            "the representation has 0 features: no training item has a point to represent");
    });
    return fit(training_set.make_phase(encoding_time_fraction, 1), vectors);
  };
  return make_representation_estimator(
      config, transformer, fit_classifier, [=](const DatasetSize& training_size) {
        const size_t entry_count = training_size.item_count * transformer.vector_length;
        return MemoryEstimate{
            (2 * sizeof(double) + memory_per_entry.distributed_bytes) * entry_count,
            memory_per_entry.replicated_bytes * entry_count};
      });
}

}  // namespace ballast
