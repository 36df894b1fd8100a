#include "experiment_types/traced_examples.hpp"

#include <ballast/estimators/model_rules.hpp>
#include <ballast/learning/region_predictor.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/pipeline/provenance.hpp>
#include <ballast/report/graph_layout.hpp>

#include <algorithm>
#include <optional>

namespace ballast {
namespace {

// These limits keep a figure legible and its cost small relative to a task.
constexpr size_t max_item_count = 5;
constexpr size_t max_traced_rules = 10;
constexpr size_t max_region_count = 2;
constexpr size_t max_bar_count = 10;
constexpr size_t max_point_count = 3000;
constexpr size_t max_vertex_count = 300;

// Returns the first test item of each class (in regression, of each target value), in increasing
// order.
std::vector<size_t> select_example_items(const SweepPoint& sweep_point, const Labels& labels,
                                         std::span<const size_t> test_indices) {
  std::vector<size_t> item_indices;
  std::set<double> seen_targets;
  for (const size_t item_index : test_indices) {
    if (item_indices.size() == max_item_count ||
        sweep_point.dataset->data.items[item_index].cost > 1e5)
      continue;
    if (seen_targets.insert(labels.targets[item_index]).second) item_indices.push_back(item_index);
  }
  return item_indices;
}

// Returns 2D coordinates: a graph layout, or a cloud projected on its two widest axes. Returns
// nullopt if `filtration_input` is too large.
std::optional<DataTree> make_drawing(const Provenance::FiltrationInput& filtration_input) {
  if (const auto* graph = std::get_if<Graph>(&filtration_input.value)) {
    if (graph->get_vertex_count() > max_vertex_count) return std::nullopt;
    Int64Vector edge_endpoints;
    for (const auto [a, b] : graph->get_edges())
      edge_endpoints.insert(edge_endpoints.end(), {a, b});
    return DataTree{.arrays = {{"places", {compute_graph_layout(*graph).coordinates, 2}},
                               {"edges", {edge_endpoints, 2}}}};
  }
  Measure cloud = std::get<Measure>(filtration_input.value);
  if (cloud.size() > max_point_count) return std::nullopt;
  if (cloud.dimension == 1) append_column(cloud, DoubleVector(cloud.size()));
  const BoundingBox extent = compute_bounding_box(cloud);
  std::vector<size_t> axes = make_iota(cloud.dimension);
  std::ranges::stable_sort(axes, {}, [&](size_t a) { return extent.low[a] - extent.high[a]; });
  axes = {std::min(axes[0], axes[1]), std::max(axes[0], axes[1])};
  const auto get_axis_name = [&](size_t axis) {
    return axis < filtration_input.channel.axes.size() ? filtration_input.channel.axes[axis] : "";
  };
  return DataTree{
      .attributes = {{"unit", filtration_input.channel.unit}},
      .arrays = {{"places", {project(cloud, axes).coordinates, 2}},
                 {"axes", {StringVector{get_axis_name(axes[0]), get_axis_name(axes[1])}}}}};
}

// Appends `vertices` to `simplices` as a row of three indices, padded by repeating the last.
void append_simplex(Array& simplices, std::vector<Index> vertices) {
  if (vertices.empty()) return;
  vertices.resize(3, vertices.back());
  std::get<Int64Vector>(simplices.values).append_range(vertices);
}

std::optional<DataTree> make_marked_drawing(const Provenance& provenance, const RegionSpace& space,
                                            const Region& region) {
  const auto origins = provenance.find_bars_in_region(space, region);
  const auto filtration_input =
      origins.empty() ? provenance.find_filtration_input(space.channels[region.channel].name)
                      : origins.front().filtration_input;
  std::optional<DataTree> drawing =
      filtration_input ? make_drawing(*filtration_input) : std::nullopt;
  if (!drawing) return drawing;
  Array birth_simplices{Int64Vector{}, 3};
  Array death_simplices = birth_simplices;
  double bar_count = 0;
  for (size_t i = 0; i < origins.size(); ++i) {
    bar_count += origins[i].bar.multiplicity;
    if (i >= max_bar_count || origins[i].filtration_input->value != filtration_input->value)
      continue;
    append_simplex(birth_simplices, origins[i].birth_vertices);
    append_simplex(death_simplices, origins[i].death_vertices);
  }
  drawing->attributes["bars"] = bar_count;
  drawing->arrays.insert({{"born", birth_simplices}, {"dies", death_simplices}});
  return drawing;
}

}  // namespace

DataTree trace_examples(const SweepPoint& sweep_point, const Labels& labels, const Model& model,
                        std::span<const size_t> test_indices) {
  if (!model.pipeline->can_locate_bars()) return {};
  const std::vector<Rule> rules = list_top_rules(model, max_traced_rules);
  const std::vector<size_t> item_indices = select_example_items(sweep_point, labels, test_indices);
  if (item_indices.empty()) return {};
  const ItemLoader load_item = sweep_point.dataset->data.make_loader(item_indices);
  const std::vector<ItemMetadata>& item_metadata = sweep_point.dataset->data.items;
  std::vector<Item> loaded_items(item_indices.size());
  std::vector<Provenance> provenances;
  for (size_t e = 0; e < item_indices.size(); ++e) {
    loaded_items[e] = load_item(item_indices[e]);
    provenances.emplace_back(*model.pipeline, loaded_items[e], item_metadata[item_indices[e]].id,
                             model.pipeline_state);
  }
  const RegionSpace& space = get_region_predictor(model).get_space();
  DataTree examples;
  for (size_t r = 0; r < rules.size() && examples.groups.size() < max_region_count; ++r) {
    const auto has_bars = [&](const Provenance& provenance) {
      return !provenance.find_bars_in_region(space, rules[r].region).empty();
    };
    if (std::ranges::none_of(provenances, has_bars)) continue;
    for (size_t e = 0; e < item_indices.size(); ++e) {
      std::optional<DataTree> drawing = make_marked_drawing(provenances[e], space, rules[r].region);
      if (!drawing) continue;
      drawing->attributes.insert({{"id", item_metadata[item_indices[e]].id},
                                  {"label", item_metadata[item_indices[e]].label}});
      DataTree& rule_examples = examples.groups[std::to_string(r + 1)];
      rule_examples.attributes["rule"] = rules[r].description;
      rule_examples.groups[std::to_string(e)] = std::move(*drawing);
    }
  }
  return examples;
}

}  // namespace ballast
