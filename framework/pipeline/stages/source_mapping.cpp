#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/pipeline/stages/source_mapping.hpp>
#include <ballast/pipeline/stages/stage_helpers.hpp>

#include <fnmatch.h>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

bool is_all_keyword(const std::string& name, const Channels& channels) {
  return name == "all" && !std::ranges::contains(channels, name, &Channel::name);
}

ItemStage chain_item_stages(
    const std::vector<std::pair<std::string, ItemStage>>& stages_by_source) {
  ItemStage chain{[stages_by_source](Item& item, Seed seed) {
    for (const auto& [source, stage] : stages_by_source) {
      throw_if_stop_requested();
      run_with_error_context([&] { return fmt::format("channel '{}'", source); },
                             [&] { stage.apply(item, seed.with(source)); });
    }
  }};
  for (const auto& [source, stage] : stages_by_source) {
    chain.is_cached |= stage.is_cached;
    chain.uses_seed |= stage.uses_seed;
    chain.rescalings.append_range(stage.rescalings);
    chain.point_mappings.append_range(stage.point_mappings);
  }
  if (stages_by_source.front().second.locate_bars) {
    chain.locate_bars = [stages_by_source](const Item& item) {
      std::vector<LocatedDiagram> diagrams;
      for (const auto& [source, stage] : stages_by_source) {
        if (stage.locate_bars) diagrams.append_range(stage.locate_bars(item));
      }
      return diagrams;
    };
  }
  return chain;
}

}  // namespace

bool is_channel_pattern(const std::string& name, const Channels& channels) {
  return name.find_first_of("*?") != std::string::npos &&
         !std::ranges::contains(channels, name, &Channel::name);
}

bool matches_channel_pattern(const std::string& pattern, const Channel& channel) {
  return fnmatch(pattern.c_str(), channel.name.c_str(), 0) == 0;
}

Stage make_mapped_stage(StageFactory* factory, const ConfigNode& options, ChannelFlow& flow) {
  const ConfigNode* const from = options.find("from");
  if (from == nullptr || from->is_null()) return factory(options, flow);
  const ChannelFlow input_flow = flow;
  const Channels& channels = input_flow.get_channels();
  const auto selects_several = [&](const ConfigNode& selector) {
    return is_all_keyword(selector.scalar, channels) ||
           is_channel_pattern(selector.scalar, channels);
  };
  if (!from->is_list() && !selects_several(*from)) return factory(options, flow);

  std::vector<std::pair<std::string, ItemStage>> stages_by_source;
  std::set<std::string> sources;
  const auto add_source = [&](const std::string& name, const ConfigNode& selector) {
    if (sources.contains(name)) return;
    ConfigNode source_options = options;
    source_options.set("from", ConfigNode::from_scalar(name, selector.location));
    source_options.set("prefix",
                       ConfigNode::from_scalar(get_prefix(options) + name + "_", options.location));
    Stage stage = factory(source_options, flow);
    if (!std::holds_alternative<ItemStage>(stage))
      from->throw_error("a fitted stage reads one channel; repeat the stage for each");
    stages_by_source.emplace_back(name, std::get<ItemStage>(std::move(stage)));
    sources.insert(name);
  };
  for (const ConfigNode& selector :
       from->is_list() ? std::span(from->children) : std::span(from, 1)) {
    if (!selects_several(selector)) {
      add_source(selector.scalar, selector);
      continue;
    }
    size_t match_count = 0;
    for (const Channel& channel : channels) {
      if (selector.scalar == "all" ? input_flow.is_consumed(channel.name)
                                   : !matches_channel_pattern(selector.scalar, channel))
        continue;
      try {
        add_source(channel.name, selector);
        ++match_count;
      } catch (const ChannelKindError&) {
        continue;  // thrown by `select_source`, before the factory has changed `flow`
      }
    }
    if (match_count == 0) {
      selector.throw_error(fmt::format(
          "'{}' matches no channel that stage '{}' can read; the channels are {}", selector.scalar,
          options["type"].as_string(), join(get_channel_names(channels))));
    }
  }
  return chain_item_stages(stages_by_source);
}

}  // namespace ballast
