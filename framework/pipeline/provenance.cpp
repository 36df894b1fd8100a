#include <ballast/core/string_utils.hpp>
#include <ballast/pipeline/provenance.hpp>
#include <ballast/regions/mass_evaluator.hpp>
#include <ballast/regions/shape_operations.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ballast {
namespace {

// Returns the index after the stage of each point of the source channel; `invalid_index` if it was
// removed.
std::vector<Index> compute_index_map(const PointMapping& mapping, const Item& before,
                                     const Item& after) {
  const Measure mapped_points =
      mapping.map_coordinates ? mapping.map_coordinates(before) : before.get(mapping.source);
  std::vector<Index> index_map(mapped_points.size(), invalid_index);
  if (!after.channels.contains(mapping.channel)) return index_map;
  const Measure& result = after.get(mapping.channel);
  if (mapping.invariant == PointMapping::Invariant::order) {
    if (result.size() != mapped_points.size())
      throw std::logic_error(
          "a stage that declares order-preserving points changed the point count");
    return make_iota<Index>(mapped_points.size());
  }
  if (mapping.invariant == PointMapping::Invariant::subsequence) {
    Index kept_count = 0;
    for (size_t i = 0; i < mapped_points.size() && kept_count < result.size(); ++i) {
      if (std::ranges::equal(mapped_points.get_point(i), result.get_point(kept_count)))
        index_map[i] = kept_count++;
    }
    return index_map;
  }
  const auto get_coordinates = [](const Measure& measure, size_t i) {
    return DoubleVector(measure.get_point(i).begin(), measure.get_point(i).end());
  };
  std::multimap<DoubleVector, Index> index_by_coordinates;
  for (Index i = 0; i < result.size(); ++i)
    index_by_coordinates.emplace(get_coordinates(result, i), i);
  for (size_t i = 0; i < mapped_points.size(); ++i) {
    const auto [first, end] = index_by_coordinates.equal_range(get_coordinates(mapped_points, i));
    if (first == end) continue;
    index_map[i] = first->second;
    // Equal points that are not merged map one-to-one; any surplus maps to the last of them.
    if (std::next(first) != end) index_by_coordinates.erase(first);
  }
  return index_map;
}

size_t count_points(const Item::Value& value) {
  if (const auto* graph = std::get_if<Graph>(&value)) return graph->get_vertex_count();
  const auto* measure = std::get_if<Measure>(&value);
  return measure == nullptr ? 0 : measure->size();
}

std::string format_points(const Provenance::FiltrationInput& filtration_input,
                          std::span<const Index> vertices, const Channels& input_channels) {
  std::vector<PointReference> point_references;
  for (const Index vertex : vertices)
    point_references.push_back(filtration_input.point_references.at(vertex));
  std::ranges::sort(point_references);
  StringVector names;
  for (const auto& [channel, index] : point_references) {
    const bool is_only_channel =
        input_channels.size() == 1 && input_channels.front().name == channel;
    names.push_back(std::to_string(index + 1) + (is_only_channel ? "" : " of " + channel));
  }
  return (std::holds_alternative<Graph>(filtration_input.value) ? "vertex " : "points ") +
         join(names);
}

}  // namespace

Provenance::Provenance(const Pipeline& pipeline, Item& item, const std::string& id,
                       const DataTree& pipeline_state)
    : item_(item) {
  if (!pipeline.can_locate_bars()) {
    pipeline.run_all(item, id, pipeline_state);
    return;
  }
  pipeline.run_all(item, id, pipeline_state,
                   [&](const ItemStage& stage, const Item& before, const Item& after) {
                     track_stage(stage, before, after);
                   });
}

void Provenance::track_stage(const ItemStage& stage, const Item& before, const Item& after) {
  register_points(before);
  IndexMaps<size_t> bars;
  IndexMaps<PointReference> points;
  for (const PointMapping& mapping : stage.point_mappings) {
    const std::vector<Index> index_map = compute_index_map(mapping, before, after);
    const auto propagate = [&](auto& from, auto& to) {
      auto& destination = to[mapping.channel];
      for (const auto& [point, tracked] : from[mapping.source]) {
        if (index_map[point] != invalid_index) destination.emplace_back(index_map[point], tracked);
      }
    };
    propagate(bars_, bars);
    propagate(points_, points);
  }
  const auto commit_changes = [&](auto& index_maps, auto& changed) {
    for (auto& [channel, entry] : changed) index_maps[channel] = std::move(entry);
    // A later stage may reuse the name of a removed channel.
    std::erase_if(index_maps,
                  [&](const auto& entry) { return !after.channels.contains(entry.first); });
  };
  if (stage.locate_bars) {
    for (LocatedDiagram& located : stage.locate_bars(before))
      register_bars(std::move(located), before, after);
  }
  commit_changes(bars_, bars);
  commit_changes(points_, points);
}

void Provenance::register_points(const Item& item) {
  for (const auto& [name, value] : item.channels) {
    const auto [entry, is_new] = points_.try_emplace(name);
    for (Index i = 0; is_new && i < count_points(value); ++i)
      entry->second.emplace_back(i, PointReference{name, i});
  }
}

void Provenance::register_bars(LocatedDiagram located, const Item& before, const Item& after) {
  if (!after.channels.contains(located.channel)) return;
  const Item::Value& input_value = before.channels.at(located.source.name);
  FiltrationInput filtration_input{located.source, input_value,
                                   std::vector<PointReference>(count_points(input_value))};
  for (const auto& [point, reference] : points_.at(located.source.name))
    filtration_input.point_references[point] = reference;
  const auto shared_input = std::make_shared<const FiltrationInput>(std::move(filtration_input));
  for (LocatedBar& bar : located.bars) {
    bars_[located.channel].emplace_back(find_diagram_point(bar.bar, after.get(located.channel)),
                                        origins_.size());
    origins_.push_back({std::move(bar), located.channel, shared_input});
  }
}

std::vector<Provenance::BarOrigin> Provenance::find_bars_in_region(
    const RegionSpace& space, const Region& query_region) const {
  const std::string& channel = space.channels.at(query_region.channel).name;
  const auto entry = bars_.find(channel);
  if (entry == bars_.end()) return {};
  Region region = get_core(query_region);
  region.weighting = Weighting::mass;
  // Uses the model's evaluator for each point, so that both agree on boundary points.
  const MassEvaluator evaluator(space, {&region, 1});
  const Measure& measure = item_.get(channel);
  std::vector<BarOrigin> matches;
  for (const auto& [point, origin] : entry->second) {
    Measure single_point{measure.dimension};
    single_point.add(measure.get_point(point));
    if (evaluator.evaluate(make_item(channel, std::move(single_point))).front() > 0)
      matches.push_back(origins_[origin]);
  }
  std::ranges::stable_sort(matches, std::greater(), [](const BarOrigin& origin) {
    return origin.bar.death - origin.bar.birth;
  });
  return matches;
}

std::shared_ptr<const Provenance::FiltrationInput> Provenance::find_filtration_input(
    const std::string& channel) const {
  const auto entry = bars_.find(channel);
  if (entry == bars_.end() || entry->second.empty()) return nullptr;
  return origins_[entry->second.front().second].filtration_input;
}

std::map<std::string, InputTrace> trace_input_points(const Pipeline& pipeline, Item& item,
                                                     const std::string& id,
                                                     const DataTree& pipeline_state) {
  std::map<std::string, InputTrace> traces;
  for (const auto& [name, value] : item.channels) {
    if (const auto* measure = std::get_if<Measure>(&value))
      traces[name] = {name, make_iota<Index>(measure->size())};
  }
  const auto track_stage = [&](const ItemStage& stage, const Item& before, const Item& after) {
    std::map<std::string, InputTrace> changed;
    for (const PointMapping& mapping : stage.point_mappings) {
      const auto source = traces.find(mapping.source);
      if (source == traces.end() ||
          std::ranges::count(stage.point_mappings, mapping.channel, &PointMapping::channel) > 1)
        continue;
      const std::vector<Index> index_map = compute_index_map(mapping, before, after);
      InputTrace& trace = changed[mapping.channel] = source->second;
      for (Index& index : trace.indices) {
        if (index != invalid_index) index = index_map[index];
      }
    }
    for (const PointMapping& mapping : stage.point_mappings) traces.erase(mapping.channel);
    traces.merge(changed);
    std::erase_if(traces, [&](const auto& entry) { return !after.channels.contains(entry.first); });
  };
  pipeline.run_all(item, id, pipeline_state, track_stage);
  return traces;
}

std::string format_bar_origin(const Provenance::BarOrigin& origin, const Channels& input_channels) {
  const auto [birth, death, multiplicity] = origin.bar;
  StringVector events;
  if (!origin.birth_vertices.empty())
    events.push_back("born at " + format_points(*origin.filtration_input, origin.birth_vertices,
                                                input_channels));
  events.push_back(origin.death_vertices.empty()
                       ? "never dies"
                       : "dies at " + format_points(*origin.filtration_input, origin.death_vertices,
                                                    input_channels));
  return fmt::format("{} ({:.4g}, {:.4g}){}: {}", origin.diagram_name, birth, death,
                     multiplicity > 1 ? fmt::format(", {} times", multiplicity) : "",
                     join(events, "; "));
}

}  // namespace ballast
