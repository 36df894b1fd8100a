#include <ballast/api/unsupervised_problem.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/version.hpp>
#include <ballast/datasets/datasets.hpp>

namespace ballast {
namespace {

ConfigNode resolve_with_pipeline(const ConfigNode& config, const Options& declarations) {
  Options all_declarations{make_seed_option(), make_pipeline_option()};
  all_declarations.append_range(declarations);
  return resolve(config, all_declarations, "the options");
}

std::optional<size_t> parse_first_stage_index(const ConfigNode& config) {
  const ConfigNode* index = config.find("first_stage_index");
  if (index == nullptr || index->is_null()) return std::nullopt;
  return index->as_size();
}

std::shared_ptr<const Pipeline> build_pipeline(const ConfigNode& config, const Channels& channels) {
  return std::make_shared<Pipeline>(config["pipeline"], channels, parse_seed(config),
                                    Pipeline::ItemSeed::content, parse_first_stage_index(config));
}

}  // namespace

UnsupervisedProblem::UnsupervisedProblem(const Communicator& communicator, const Sample& sample,
                                         const std::string& mass, std::uint64_t seed,
                                         YamlValues values, const Options& declarations)
    : source(make_item_source(communicator, sample, mass)) {
  communicator.run_and_sync_errors([&] {
    config = resolve_with_pipeline(make_config(seed, values), declarations);
    const Channels& channels = source.get_dataset().channels;
    config.set("dataset", make_sample_dataset_config(sample, channels, mass));
    pipeline = build_pipeline(config, channels);
  });
}

FittedItems UnsupervisedProblem::compute_items(const Context& context) const {
  // A segment of a model's pipeline is fitted with the seed of `train_model`.
  const Seed seed = parse_seed(config);
  return compute_fitted_items(context, source, *pipeline,
                              make_iota(source.get_dataset().items.size()),
                              parse_first_stage_index(config) ? seed.with("train") : seed);
}

FittedPipeline FittedPipeline::from_problem(const UnsupervisedProblem& problem, DataTree state) {
  return {problem.config, problem.source.get_dataset().channels, problem.pipeline,
          std::move(state)};
}

FittedPipeline FittedPipeline::from_tree(const DataTree& tree, const std::string& type,
                                         const Options& declarations) {
  if (tree.get_string("type") != type)
    throw InputError("expected a tree of type '{}', got '{}'", type, tree.get_string("type"));
  if (tree.get_int64("format_version") > format_version) {
    throw InputError("the tree has format version {}, but this build reads up to version {}",
                     tree.get_int64("format_version"), format_version);
  }
  Options stored_declarations = declarations;
  stored_declarations.push_back({"dataset", get_dataset_types().make_value_type(), required, ""});
  FittedPipeline fitted{
      .config = resolve_with_pipeline(parse_yaml(tree.get_string("config"), "its config"),
                                      stored_declarations),
      .input_channels = deserialise_channels(tree.get_group("input")),
      .state = tree.get_group("fitted")};
  if (fitted.input_channels.empty()) throw InputError("corrupt {}: it has no input channels", type);
  fitted.pipeline = build_pipeline(fitted.config, fitted.input_channels);
  return fitted;
}

DataTree FittedPipeline::to_tree(const std::string& type) const {
  return {.attributes = {{"type", type},
                         {"format_version", format_version},
                         {"config", to_yaml(config)}},
          .groups = {{"input", ballast::to_tree(input_channels)}, {"fitted", state}}};
}

void FittedPipeline::for_each_output(const Context& context, const Sample& sample, Phases phases,
                                     const std::function<void(size_t, Item&)>& callback) const {
  const auto make_converter = [&] {
    return EntryConverter(input_channels, sample.channels, config["dataset"]["mass"].as_string());
  };
  const auto process_item = [&](size_t index, const std::string& id, Item& item) {
    if (phases == Phases::cached) {
      pipeline->run_cached(item, id);
    } else {
      pipeline->run_unfitted(item, id);
      pipeline->run_fitted(item, id, state);
    }
    run_with_error_context([&] { return "item " + id; }, [&] { callback(index, item); });
  };
  for_each_converted_entry(context, sample, make_converter, process_item);
}

}  // namespace ballast
