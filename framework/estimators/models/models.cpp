#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/models/model_types.hpp>
#include <ballast/learning/search/region_search.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ballast {
namespace {

const std::vector<ModelType>& get_model_table() {
  static const auto table = [] {
    std::vector<ModelType> types;
    for (const auto make_type : model_type_factories) types.push_back(make_type());
    return types;
  }();
  return table;
}

}  // namespace

const ComponentRegistry<MakeEstimator>& get_model_types() {
  const auto make_components = [] {
    std::vector<Component<MakeEstimator>> components;
    for (const ModelType& type : get_model_table())
      components.push_back({type.declaration, type.make_estimator});
    return components;
  };
  static const ComponentRegistry<MakeEstimator> registry("model", make_components());
  return registry;
}

std::unique_ptr<Predictor> load_predictor(DataTree tree) {
  const std::string kind = tree.get_string("kind");
  const std::string method = tree.attributes.contains("method") ? tree.get_string("method") : "";
  for (const ModelType& type : get_model_table()) {
    for (const PredictorLoader& loader : type.loaders) {
      if (loader.kind == kind && loader.method == method) return loader.load(std::move(tree));
    }
  }
  throw InputError("unknown model kind '{}'{}; this version of Ballast cannot load it", kind,
                   method.empty() ? "" : fmt::format(" with method '{}'", method));
}

std::function<MemoryEstimate(const DatasetSize&)> make_region_memory_estimate(
    const Channels& channels, size_t sample_size,
    std::function<double(const DatasetSize&)> count_vectors) {
  constexpr size_t min_dimension = 32;
  if (std::ranges::all_of(
          channels, [](const Channel& channel) { return channel.axes.size() < min_dimension; }))
    return {};
  return [sample_size, count_vectors = std::move(count_vectors)](const DatasetSize& training_size) {
    // The sample is held twice: gathered, then packed or split.
    const double sample_point_count =
        2 *
        std::min(static_cast<double>(sample_size),
                 training_size.mean_point_count * static_cast<double>(training_size.item_count));
    return MemoryEstimate{
        .replicated_bytes = static_cast<size_t>(sample_point_count + count_vectors(training_size)) *
                            training_size.point_bytes};
  };
}

std::function<MemoryEstimate(const DatasetSize&)> add_search_memory(
    std::function<MemoryEstimate(const DatasetSize&)> estimate, size_t class_count,
    size_t region_count) {
  if (region_count == 0) return estimate;
  return [=, estimate = std::move(estimate)](const DatasetSize& size) {
    return estimate_search_memory(size, class_count, region_count) +
           (estimate ? estimate(size) : MemoryEstimate{});
  };
}

Option make_search_option() {
  return {"search", accepts::integer(0, 200), "0",
          "The maximum number of candidate boxes that a supervised search adds, as in the model "
          "sparse. It finds populations that are too rare for the other candidates."};
}

Option make_thresholds_option(const std::string& default_value) {
  using namespace accepts;
  return {"thresholds", single_or_list(integer(1, max_threshold_count), set_of(number(0, 1e38))),
          default_value,
          "The maximum number of bin thresholds for a region's masses, or a list of thresholds."};
}

BinningOptions parse_binning_options(const ConfigNode& option) {
  if (!option.is_list()) return {option.as_size()};
  if (option.children.size() > max_threshold_count)
    option.throw_error(fmt::format("expected at most {} thresholds, got {}", max_threshold_count,
                                   option.children.size()));
  const DoubleVector thresholds = option.as_doubles();
  return {.explicit_thresholds = {thresholds.begin(), thresholds.end()}};
}

Option make_weightings_option() {
  // The option `excess` selects the last weighting, which only half-spaces support.
  StringVector names = get_weighting_names();
  names.pop_back();
  return {"weightings", accepts::set_of(accepts::one_of(std::move(names))), "[mass, persistence]",
          "The quantity summed in a region: mass, mass times persistence (in diagrams), or the "
          "fraction of the item's total mass."};
}

std::vector<Weighting> parse_weightings(const ConfigNode& option, const Channels& channels) {
  std::vector<Weighting> weightings;
  for (const std::string& name : option.as_strings()) weightings.push_back(parse_weighting(name));
  if (weightings == std::vector{Weighting::persistence} &&
      std::ranges::none_of(channels, is_diagram, &Channel::kind)) {
    option.throw_error(
        "weighting by persistence requires a diagram channel, but the model's input has none");
  }
  return weightings;
}

Option make_multiclass_option() {
  return {"multiclass", accepts::one_of({"one_versus_one", "one_versus_all"}), "one_versus_one",
          "The strategy that reduces a multiclass problem to binary problems."};
}

void require_classification(const ConfigNode& config, const StringVector& class_names) {
  if (class_names.empty())
    config.throw_error(fmt::format("'{}' supports only classification; use 'trees' for regression",
                                   config["type"].as_string()));
}

MulticlassStrategy parse_multiclass_strategy(const ConfigNode& config,
                                             const StringVector& class_names) {
  require_classification(config, class_names);
  return config["multiclass"].as_string() == "one_versus_one" ? MulticlassStrategy::one_versus_one
                                                              : MulticlassStrategy::one_versus_all;
}

size_t find_class_index(const std::string& name, const ConfigNode& config_node,
                        const StringVector& class_names) {
  const auto value = parse_double(name);
  const auto match = std::ranges::find_if(class_names, [&](const std::string& other) {
    return other == name || (value && value == parse_double(other));
  });
  if (match == class_names.end())
    config_node.throw_error(
        fmt::format("unknown class '{}'; {}", name, suggest_name(name, class_names)));
  return match - class_names.begin();
}

}  // namespace ballast
