#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/pipeline/stages/stage_helpers.hpp>

#include <algorithm>

namespace ballast {
namespace {

Option make_prefix_option(std::string help) {
  return {"prefix", accepts::optional(accepts::string()), "~", std::move(help)};
}

}  // namespace

std::string get_prefix(const ConfigNode& stage_config) {
  return stage_config["prefix"].is_null() ? "" : stage_config["prefix"].as_string();
}

Option make_channels_option() {
  return {"channels", accepts::optional(accepts::set_of(accepts::string())), "~",
          "The channels to process, as names or patterns; by default all compatible channels, "
          "except categories."};
}

Options make_in_place_options(Options stage_options) {
  stage_options.push_back(make_channels_option());
  stage_options.push_back(make_prefix_option(
      "Leaves the channels unchanged, and writes modified copies whose names have this prefix."));
  return stage_options;
}

Options make_deriving_options(Options stage_options) {
  stage_options.push_back(
      {"from",
       accepts::optional(
           accepts::single_or_list(accepts::string(), accepts::set_of(accepts::string()))),
       "~",
       "The input channel; by default the only compatible channel. With a list, a pattern such as "
       "'height*', or `all`, the stage runs on each, and its outputs are prefixed with the input's "
       "name."});
  stage_options.push_back(
      {"keep", accepts::boolean(), "false", "Also passes the input channel to the model."});
  stage_options.push_back(make_prefix_option("Prefix for the names of the new channels."));
  return stage_options;
}

std::string add_derived_channel(const ConfigNode& stage_config, ChannelFlow& flow,
                                Channel channel) {
  channel.name.insert(0, get_prefix(stage_config));
  flow.add(stage_config, channel);
  return channel.name;
}

Measure& TargetChannel::get_or_copy(Item& item) const {
  if (name != source) item.set(name, item.get(source));
  return item.get(name);
}

TargetChannel add_target(const ConfigNode& stage_config, ChannelFlow& flow,
                         const Channel& modified) {
  if (!get_prefix(stage_config).empty())
    return {modified.name, add_derived_channel(stage_config, flow, modified)};
  flow.update(modified);
  return {modified.name, modified.name};
}

ItemStage make_in_place_stage(const ConfigNode& stage_config, ChannelFlow& flow,
                              ChannelFlow::Kinds kinds,
                              const std::function<MeasureTransform(Channel&)>& make_transform,
                              PointMapping::Invariant invariant) {
  std::vector<std::pair<TargetChannel, MeasureTransform>> transforms;
  for (Channel& channel : flow.select_targets(stage_config, kinds)) {
    MeasureTransform transform = make_transform(channel);
    transforms.emplace_back(add_target(stage_config, flow, channel), std::move(transform));
  }
  ItemStage stage{[transforms](Item& item, Seed seed) {
    for (const auto& [target, transform] : transforms)
      transform(target.get_or_copy(item), seed.with(target.source));
  }};
  for (const auto& [target, transform] : transforms)
    stage.point_mappings.push_back({target.source, target.name, invariant});
  return stage;
}

size_t find_axis(const ConfigNode& name, const Channel& channel) {
  const auto found = std::ranges::find(channel.axes, name.as_string());
  if (found != channel.axes.end()) return found - channel.axes.begin();
  name.throw_error(fmt::format(
      "'{}' has no column '{}'; {}", channel.name, name.as_string(),
      channel.axes.empty() ? "it has no columns" : suggest_name(name.as_string(), channel.axes)));
}

std::vector<size_t> find_axes(const ConfigNode& names, const Channel& channel) {
  std::vector<size_t> axes = make_iota(names.is_list() ? 0 : channel.axes.size());
  for (const ConfigNode& name : names.children) axes.push_back(find_axis(name, channel));
  return axes;
}

void add_axis(const ConfigNode& stage_config, Channel& channel, const std::string& name) {
  if (std::ranges::contains(channel.axes, name)) {
    stage_config.throw_error(
        fmt::format("stage '{}' adds the column '{}', which already exists in '{}'; drop it first",
                    stage_config["type"].as_string(), name, channel.name));
  }
  channel.axes.push_back(name);
}

}  // namespace ballast
