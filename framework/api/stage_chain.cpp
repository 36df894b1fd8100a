#include <ballast/api/explanation.hpp>
#include <ballast/api/sample_source.hpp>
#include <ballast/api/stage_chain.hpp>
#include <ballast/api/transformer_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/rule_rounding.hpp>
#include <ballast/measure/covariates.hpp>

#include <algorithm>

namespace ballast {
namespace {

// A transformer, or the stages of a model.
struct ChainSegment {
  const ConfigNode& config;
  const Channels& input_channels;
  const Pipeline& pipeline;
  const DataTree& state;
};

void check_segments(std::span<const ChainSegment> segments) {
  for (size_t i = 1; i < segments.size(); ++i) {
    if (segments[i].input_channels != segments[i - 1].pipeline.get_output_channels())
      throw InputError("step {} was not fitted to the output channels of step {}", i, i - 1);
    if (segments[i].config["dataset"]["mass"].as_string() != "count")
      throw InputError("step {} sets 'mass', which only the first step may; use normalise_mass", i);
  }
  if (segments.back().pipeline.has_random_stage())
    throw InputError("the model's own pipeline has a random stage, whose seed would change");
}

// Returns the seed of the random stages or, if there are none, of the model.
ConfigNode find_chain_seed(std::span<const ChainSegment> segments) {
  const ConfigNode* seed = nullptr;
  for (const ChainSegment& segment : segments) {
    if (!segment.pipeline.has_random_stage()) continue;
    const ConfigNode& segment_seed = segment.config["seed"];
    if (seed != nullptr && seed->as_size() != segment_seed.as_size()) {
      throw InputError("the random stages have the seeds {} and {}, but a model has only one",
                       seed->as_size(), segment_seed.as_size());
    }
    seed = &segment_seed;
  }
  return seed != nullptr ? *seed : segments.back().config["seed"];
}

bool is_valid_segment(const ConfigNode& stages, const Channels& input_channels) {
  try {
    std::ignore = Pipeline(stages, input_channels, Seed(0), Pipeline::ItemSeed::content, 0);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Model join_segments(Model model, std::span<const ChainSegment> segments) {
  check_segments(segments);
  model.input_channels = segments.front().input_channels;
  model.pipeline_state = {};
  ConfigNode stages{.type = ConfigNode::Type::list, .key = "pipeline"};
  size_t enabled_count = 0;
  for (const ChainSegment& segment : segments) {
    for (const auto& [index, state] : segment.state.groups)
      model.pipeline_state.groups[index == covariate_state_name
                                      ? index
                                      : std::to_string(enabled_count + std::stoul(index))] = state;
    for (const ConfigNode& stage : segment.config["pipeline"].children) {
      ConfigNode& joined_stage = stages.children.emplace_back(stage);
      enabled_count += stage["enabled"].as_bool() ? 1 : 0;
      // In one pipeline, the inputs of earlier stages remain readable and can make this ambiguous.
      const ConfigNode* source = stage.find("from");
      if (source != nullptr && source->is_null() && segment.input_channels.size() == 1 &&
          !is_valid_segment(stages, model.input_channels))
        joined_stage.set("from", ConfigNode::from_scalar(segment.input_channels.front().name));
    }
  }
  model.config.set("seed", find_chain_seed(segments));
  ConfigNode dataset_config = segments.front().config["dataset"];
  if (const ConfigNode* names = model.config["dataset"].find("covariates");
      names != nullptr && dataset_config.find("covariates") != nullptr)
    dataset_config.set("covariates", *names);
  model.config.set("dataset", dataset_config);
  model.config.set("pipeline", stages);
  model.pipeline = std::make_shared<Pipeline>(stages, model.input_channels,
                                              Seed(model.config["seed"].as_size()));
  const Channels& expected_channels = segments.back().pipeline.get_output_channels();
  if (model.pipeline->get_output_channels() != expected_channels) {
    throw InputError("as one pipeline, the stages output the channels {} instead of {}",
                     join(get_channel_names(model.pipeline->get_output_channels())),
                     join(get_channel_names(expected_channels)));
  }
  return model;
}

std::vector<ChainSegment> list_chain_segments(std::span<const FittedTransformer> transformers) {
  std::vector<ChainSegment> segments;
  for (const FittedTransformer& transformer : transformers) {
    segments.push_back({transformer.get_config(), transformer.get_input_channels(),
                        transformer.get_pipeline(), transformer.get_pipeline_state()});
  }
  return segments;
}

bool has_rescaled_axis(const Model& model) {
  return std::ranges::any_of(model.pipeline->get_output_channels(), [&](const Channel& channel) {
    return std::ranges::any_of(make_iota(channel.axes.size()), [&](size_t axis) {
      return model.pipeline->make_unscaled_axis(channel, axis, model.pipeline_state)
                 .to_data_units.target<std::identity>() == nullptr;
    });
  });
}

}  // namespace

Int64Vector compute_content_hashes(const Context& context, const Sample& sample,
                                   const std::string& mass) {
  const ExecutionScope scope = context.make_scope();
  const ItemSource source = make_item_source(context.communicator, sample, mass);
  const Dataset& dataset = source.get_dataset();
  const std::vector<size_t> indices = make_iota(dataset.items.size());
  Int64Vector hashes(sample.entries.size());
  source.for_each_raw_item(
      context.communicator, source.select_local_indices(indices), [&](size_t i, const Item& item) {
        hashes[i] = get_duplicate_hash(compute_item_signature(item, dataset.channels));
      });
  return hashes;
}

FittedModel prepend_stages(const Context& context, const FittedModel& model,
                           std::span<const FittedTransformer> transformers,
                           const Sample& training_sample) {
  if (transformers.empty()) return model;
  const ExecutionScope scope = context.make_scope();
  const Model& last = model.get_model();
  std::vector<ChainSegment> segments = list_chain_segments(transformers);
  segments.push_back({last.config, last.input_channels, *last.pipeline, last.pipeline_state});
  Model joined;
  context.communicator.run_and_sync_errors([&] { joined = join_segments(last, segments); });
  if (!has_regions(model) || !has_rescaled_axis(joined)) return FittedModel(std::move(joined));

  // The rules were rounded in the units of `training_sample`.
  const ItemSource source = make_item_source(context.communicator, training_sample, "count");
  std::vector<size_t> indices = make_iota(source.get_dataset().items.size());
  std::erase_if(indices, [&](size_t i) { return source.get_dataset().items[i].label.empty(); });
  const FittedItems fitted =
      source.fit_model_input(context.communicator, *last.pipeline, indices,
                             Seed(last.config["seed"].as_size()).with("train"));
  joined.rounded_rules = {};
  round_rules(joined, fitted.items, max_rounded_rules);
  return FittedModel(std::move(joined));
}

FittedTransformer prepend_stages(const FittedTransformer& last,
                                 std::span<const FittedTransformer> transformers) {
  if (transformers.empty()) return last;
  std::vector<FittedTransformer> chain(transformers.begin(), transformers.end());
  chain.push_back(last);
  const Model joined = join_segments({.config = last.get_config()}, list_chain_segments(chain));
  return FittedTransformer::from_tree(make_transformer_tree(
      joined.config,
      {.channels = joined.input_channels, .input_schema = chain.front().get_input_schema()},
      joined.pipeline_state, last.to_tree().groups["representation"]));
}

}  // namespace ballast
