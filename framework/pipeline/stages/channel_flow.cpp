#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/pipeline/stages/channel_flow.hpp>
#include <ballast/pipeline/stages/source_mapping.hpp>
#include <ballast/regions/shapes/categories.hpp>

#include <algorithm>

namespace ballast {
namespace {

bool contains_kind(Kind kind, ChannelFlow::Kinds kinds) {
  return std::ranges::contains(kinds, kind);
}

std::string format_kinds(ChannelFlow::Kinds kinds) {
  StringVector names;
  for (const Kind kind : kinds) names.emplace_back(to_string(kind));
  return join(names, " or ");
}

[[noreturn]] void throw_missing_input(const ConfigNode& stage_config, ChannelFlow::Kinds kinds,
                                      const Channels& channels) {
  StringVector descriptions;
  for (const Channel& channel : channels) {
    descriptions.push_back(fmt::format("{} ({})", channel.name, to_string(channel.kind)));
  }
  stage_config.throw_error(
      fmt::format("stage '{}' reads a {}, but the channels at this point are: {}",
                  stage_config["type"].as_string(), format_kinds(kinds), join(descriptions)));
}

}  // namespace

const Channel& ChannelFlow::find_channel(const ConfigNode& name, Kinds kinds) const {
  const auto found = std::ranges::find(channels_, name.as_string(), &Channel::name);
  if (found == channels_.end()) {
    name.throw_error(fmt::format("no channel '{}' at this point; {}", name.as_string(),
                                 suggest_name(name.as_string(), get_channel_names(channels_))));
  }
  if (!contains_kind(found->kind, kinds)) {
    throw ChannelKindError("{}: {}: '{}' is a {}, not a {}", name.location.to_string(), name.key,
                           found->name, to_string(found->kind), format_kinds(kinds));
  }
  return *found;
}

Channels ChannelFlow::select_targets(const ConfigNode& stage_config, Kinds kinds) {
  Channels selected;
  const auto add_target = [&](const Channel& channel) {
    if (!std::ranges::contains(selected, channel.name, &Channel::name)) selected.push_back(channel);
  };
  for (const ConfigNode& name : stage_config["channels"].children) {
    bool has_match = false;
    if (is_channel_pattern(name.as_string(), channels_)) {
      for (const Channel& channel : channels_) {
        if (!contains_kind(channel.kind, kinds) || !matches_channel_pattern(name.scalar, channel))
          continue;
        add_target(channel);
        has_match = true;
      }
    }
    if (!has_match) add_target(find_channel(name, kinds));
  }
  if (selected.empty()) {
    std::ranges::copy_if(channels_, std::back_inserter(selected), [&](const Channel& channel) {
      // Rescaling or merging categories would change their identity.
      return contains_kind(channel.kind, kinds) && !is_consumed(channel.name) &&
             !is_categorical(channel);
    });
  }
  if (selected.empty()) throw_missing_input(stage_config, kinds, channels_);
  for (const Channel& channel : selected) read_channels_.insert(channel.name);
  return selected;
}

Channel ChannelFlow::select_source(const ConfigNode& stage_config, Kinds kinds) {
  Channels compatible;
  if (stage_config["from"].is_null()) {
    std::ranges::copy_if(channels_, std::back_inserter(compatible), [&](const Channel& channel) {
      return contains_kind(channel.kind, kinds);
    });
  } else {
    compatible.push_back(find_channel(stage_config["from"], kinds));
  }
  if (compatible.empty()) throw_missing_input(stage_config, kinds, channels_);
  if (compatible.size() > 1) {
    stage_config.throw_error(fmt::format(
        "the input of stage '{}' is ambiguous: it could be any of {}; select one with 'from'",
        stage_config["type"].as_string(), join(get_channel_names(compatible))));
  }
  const std::string& name = compatible.front().name;
  read_channels_.insert(name);
  if (stage_config["keep"].as_bool()) {
    kept_.insert(name);
    consumed_.erase(name);
  } else if (!kept_.contains(name)) {
    consumed_.insert(name);
  }
  return compatible.front();
}

void ChannelFlow::add(const ConfigNode& stage_config, Channel channel) {
  // The name is used for an HDF5 group and for exported files.
  if (channel.name.empty() || channel.name.starts_with('.') || channel.name.contains('/')) {
    stage_config.throw_error(fmt::format(
        "invalid channel name '{}': it must not be empty, contain '/' or start with '.'",
        channel.name));
  }
  if (std::ranges::contains(channels_, channel.name, &Channel::name)) {
    stage_config.throw_error(
        fmt::format("stage '{}' writes channel '{}', which already exists; set a different '{}'",
                    stage_config["type"].as_string(), channel.name,
                    stage_config.find("prefix") != nullptr ? "prefix" : "into"));
  }
  channels_.push_back(std::move(channel));
}

void ChannelFlow::update(const Channel& channel) {
  *std::ranges::find(channels_, channel.name, &Channel::name) = channel;
}

void ChannelFlow::remove(const std::string& name) {
  std::erase_if(channels_, [&](const Channel& channel) { return channel.name == name; });
  consumed_.erase(name);
  kept_.erase(name);
}

std::set<std::string> ChannelFlow::take_read_channels() {
  return std::exchange(read_channels_, {});
}

}  // namespace ballast
