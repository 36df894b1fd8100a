#include <ballast/config/yaml.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/pipeline/pipeline.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_fit_sample_points = 100'000;

const Channel* find_channel_by_name(const Channels& channels, const std::string& name) {
  const auto found = std::ranges::find(channels, name, &Channel::name);
  return found == channels.end() ? nullptr : &*found;
}

}  // namespace

ValueType make_stage_list_type() {
  return {"a list of stages", [](ConfigNode list) {
            if (!list.is_list() && !list.is_null())
              list.throw_invalid_value("a list of stages, each on a line that starts with '- '");
            list.type = ConfigNode::Type::list;
            for (ConfigNode& stage : list.children) stage = get_stage_types().resolve(stage);
            return list;
          }};
}

Option make_pipeline_option() {
  return {"pipeline", make_stage_list_type(), "[]",
          "The stages that are applied to each item, in order."};
}

Option make_seed_option() {
  return {"seed", accepts::integer(0), std::to_string(default_seed),
          "The root seed of all random number generators."};
}

Pipeline::Pipeline(const ConfigNode& stages, const Channels& input, Seed seed, ItemSeed item_seed,
                   std::optional<size_t> first_stage_index)
    : item_seed_(item_seed), first_stage_index_(first_stage_index.value_or(0)) {
  ChannelFlow flow(input);
  for (ConfigNode options : stages.children) {
    if (!options["enabled"].as_bool()) continue;
    Channels input_channels = flow.get_channels();
    Step step{get_stage_types().make(options, flow), options["type"].as_string()};
    step.input_channels = std::move(input_channels);
    step.seed = seed.with("stage").with(first_stage_index_ + steps_.size());
    step.read_channels = flow.take_read_channels();
    step.output_channels = flow.get_channels();
    options.erase("name");
    step.key = to_flow_yaml(options);
    const auto* item_stage = std::get_if<ItemStage>(&step.stage);
    if (item_stage != nullptr && item_stage->uses_seed)
      step.key += std::to_string(step.seed.get_value());
    steps_.push_back(std::move(step));
  }
  for (const Channel& channel : flow.get_channels()) {
    if ((first_stage_index || is_measure(channel.kind)) && !flow.is_consumed(channel.name))
      output_channels_.push_back(channel);
  }
  if (output_channels_.empty()) {
    stages.throw_error(fmt::format(
        "no stage converts the {} '{}' to a measure; `ballast help` lists the stages that do",
        to_string(input.front().kind), input.front().name));
  }
  assign_phases(stages, input);
  plan_diagrams(input);
  plan_channel_release(flow);
}

void Pipeline::assign_phases(const ConfigNode& stages, const Channels& input) {
  for (; shared_end_ < steps_.size(); ++shared_end_) {
    const auto* item_stage = std::get_if<ItemStage>(&steps_[shared_end_].stage);
    if (item_stage == nullptr) break;
    if (item_stage->is_cached) cached_end_ = shared_end_ + 1;
  }
  for (const Channel& channel :
       cached_end_ == 0 ? input : steps_[cached_end_ - 1].output_channels) {
    const auto reader =
        std::find_if(steps_.begin() + checked_cast<std::ptrdiff_t>(cached_end_), steps_.end(),
                     [&](const Step& step) { return step.read_channels.contains(channel.name); });
    if (reader != steps_.end() && !is_measure(channel.kind)) {
      stages.throw_error(
          fmt::format("stage '{}' reads a {}, so it must come before the fitted stage '{}'",
                      reader->type, to_string(channel.kind), steps_.at(shared_end_).type));
    }
    if (reader != steps_.end() || find_channel_by_name(output_channels_, channel.name) != nullptr)
      cached_channels_.push_back(channel);
  }
}

void Pipeline::plan_diagrams(const Channels& input) {
  const auto store_diagram = [&](const Channel& channel, size_t next_step) {
    const auto has_same_name = [&](const StoredDiagram& other) {
      return other.channel.name == channel.name;
    };
    if (channel.kind != Kind::diagram || std::ranges::any_of(stored_diagrams_, has_same_name))
      return;
    stored_diagrams_.push_back({channel, channel.name});
    for (size_t s = next_step; s < cached_end_; ++s) {
      if (!steps_[s].read_channels.contains(channel.name)) continue;
      stored_diagrams_.back().cached_name =
          ".original " + channel.name;  // no channel starts with a dot
      steps_[s].preserved_diagrams.push_back(stored_diagrams_.back());
      break;
    }
  };
  for (const Channel& channel : input) store_diagram(channel, 0);
  for (size_t s = 0; s < cached_end_; ++s) {
    if (!std::get<ItemStage>(steps_[s].stage).is_cached) continue;
    for (const Channel& channel : steps_[s].output_channels) {
      if (find_channel_by_name(steps_[s].input_channels, channel.name) == nullptr)
        store_diagram(channel, s + 1);
    }
  }
}

void Pipeline::plan_channel_release(const ChannelFlow& flow) {
  for (const Channel& channel : flow.get_channels()) {
    if (find_channel_by_name(output_channels_, channel.name) != nullptr) continue;
    const auto last_reader = std::find_if(steps_.rbegin(), steps_.rend(), [&](const Step& step) {
      return step.read_channels.contains(channel.name);
    });
    if (last_reader != steps_.rend()) last_reader->freed_channels.push_back(channel.name);
  }
}

Seed Pipeline::make_item_seed(const Step& step, const Item& item, const std::string& id) const {
  if (item_seed_ == ItemSeed::id) return step.seed.with(id);
  Seed seed = step.seed;
  if (!std::get<ItemStage>(step.stage).uses_seed) return seed;
  for (const std::string& name : step.read_channels) {
    const DoubleVector& coordinates = item.get(name).coordinates;
    seed = seed.with(compute_digest(
        {reinterpret_cast<const char*>(coordinates.data()), std::span(coordinates).size_bytes()}));
  }
  return seed;
}

void Pipeline::run_step(size_t index, Item& item, const std::string& id,
                        const DataTree& state) const {
  const Step& step = steps_[index];
  item.unpack();
  for (const auto& [channel, cached_name] : step.preserved_diagrams)
    item.set(cached_name, item.get(channel.name));
  const auto format_context = [&] {
    return fmt::format("{}stage '{}'", id.empty() ? "" : "item '" + id + "', ", step.type);
  };
  run_with_error_context(format_context, [&] {
    if (const auto* item_stage = std::get_if<ItemStage>(&step.stage)) {
      item_stage->apply(item, make_item_seed(step, item, id));
      return;
    }
    const auto& fitted_stage = std::get<FittedStage>(step.stage);
    const DataTree& step_state = state.get_group(std::to_string(index));
    for (const std::string& name : fitted_stage.channels)
      fitted_stage.apply(item.get(name), step_state.get_doubles(name));
  });
  for (const std::string& name : step.freed_channels) item.channels.erase(name);
}

void Pipeline::run_cached(Item& item, const std::string& id) const {
  for (size_t s = 0; s < cached_end_; ++s) run_step(s, item, id, {});
}

void Pipeline::run_shared(Item& item, const std::string& id) const {
  for (size_t s = cached_end_; s < shared_end_; ++s) run_step(s, item, id, {});
}

void Pipeline::run_unfitted(Item& item, const std::string& id) const {
  run_cached(item, id);
  std::erase_if(item.channels, [&](const auto& entry) {
    return find_channel_by_name(cached_channels_, entry.first) == nullptr;
  });
  run_shared(item, id);
}

void Pipeline::run_fitted(Item& item, const std::string& id, const DataTree& state) const {
  for (size_t s = shared_end_; s < steps_.size(); ++s) run_step(s, item, id, state);
  set_covariate_channels(item, id, state);
}

void Pipeline::run_all(Item& item, const std::string& id, const DataTree& state) const {
  for (size_t s = 0; s < steps_.size(); ++s) run_step(s, item, id, state);
  set_covariate_channels(item, id, state);
}

void Pipeline::run_all(Item& item, const std::string& id, const DataTree& state,
                       const StageObserver& observer) const {
  for (size_t s = 0; s < steps_.size(); ++s) {
    const Item before = item;
    run_step(s, item, id, state);
    if (const auto* item_stage = std::get_if<ItemStage>(&steps_[s].stage))
      observer(*item_stage, before, item);
  }
  set_covariate_channels(item, id, state);
}

DataTree Pipeline::fit(const Communicator& communicator, std::span<Item> local_items,
                       std::span<const std::string> ids, Seed seed) const {
  DistributedItems items{communicator};
  for (const Item& item : local_items) items.local_items.push_back(&item);
  DataTree state;
  for (size_t s = shared_end_; s < steps_.size(); ++s) {
    if (const auto* fitted_stage = std::get_if<FittedStage>(&steps_[s].stage)) {
      for (const std::string& name : fitted_stage->channels) {
        const Measure sample =
            sample_points(items, *find_channel_by_name(steps_[s].output_channels, name),
                          max_fit_sample_points, seed.with(first_stage_index_ + s));
        communicator.run_and_sync_errors(
            [&] { state.groups[std::to_string(s)].arrays[name] = {fitted_stage->fit(sample)}; });
      }
    }
    communicator.run_and_sync_errors([&] {
      parallel_for(local_items.size(), [&](size_t i) {
        throw_if_stop_requested();
        run_step(s, local_items[i], ids[i], state);
      });
    });
  }
  return state;
}

bool Pipeline::can_locate_bars() const {
  return std::ranges::any_of(steps_, [](const Step& step) {
    const auto* item_stage = std::get_if<ItemStage>(&step.stage);
    return item_stage != nullptr && item_stage->locate_bars;
  });
}

bool Pipeline::has_random_stage() const {
  return std::ranges::any_of(steps_, [](const Step& step) {
    const auto* item_stage = std::get_if<ItemStage>(&step.stage);
    return item_stage != nullptr && item_stage->uses_seed;
  });
}

Pipeline::UnscaledAxis Pipeline::make_unscaled_axis(const Channel& channel, size_t axis,
                                                    const DataTree& state) const {
  UnscaledAxis unscaled{std::identity(), channel.unit};
  std::string name = channel.name;
  for (size_t s = steps_.size(); s-- > 0;) {
    const Step& step = steps_[s];
    const auto& rescalings =
        std::visit([](const auto& stage) -> auto& { return stage.rescalings; }, step.stage);
    const auto rescaling = std::ranges::find(rescalings, name, &Rescaling::channel);
    if (rescaling == rescalings.end()) {
      if (find_channel_by_name(step.input_channels, name) == nullptr)
        break;  // this stage created the channel
      continue;
    }
    if (!rescaling->invert) break;
    const Channel& source = *find_channel_by_name(step.input_channels, rescaling->source);
    const bool has_same_index =
        axis < source.axes.size() && source.axes[axis] == channel.axes[axis];
    const size_t source_axis =
        has_same_index ? axis
                       : std::ranges::find(source.axes, channel.axes[axis]) - source.axes.begin();
    if (source_axis == source.axes.size()) break;  // a later stage created the axis
    // By reference: a copy for each axis would take memory quadratic in the dimension.
    static const DoubleVector empty_state;
    const DoubleVector& fitted_state = std::holds_alternative<FittedStage>(step.stage)
                                           ? state.get_group(std::to_string(s)).get_doubles(name)
                                           : empty_state;
    unscaled = {[undo_later_stages = unscaled.to_data_units, &undo = rescaling->invert, source_axis,
                 &fitted_state](double value) {
                  return undo(source_axis, undo_later_stages(value), fitted_state);
                },
                source.unit};
    name = source.name;
  }
  return unscaled;
}

std::string Pipeline::join_step_keys(size_t end) const {
  std::string key;
  for (size_t s = 0; s < end; ++s) key += steps_[s].key + '\n';
  return key;
}

std::string Pipeline::get_cached_phase_key() const {
  std::string key = join_step_keys(cached_end_);
  for (const Channel& channel : cached_channels_) key += channel.name + '\n';
  return key;
}

std::string Pipeline::get_shared_phase_key() const {
  std::string key = get_cached_phase_key() + join_step_keys(shared_end_);
  for (size_t s = cached_end_; s < shared_end_; ++s) {
    for (const std::string& name : steps_[s].freed_channels)
      key += fmt::format("{} frees {}\n", s, name);
  }
  return key;
}

}  // namespace ballast
