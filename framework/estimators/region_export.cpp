#include <ballast/core/error.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/estimators/region_export.hpp>
#include <ballast/pipeline/provenance.hpp>
#include <ballast/regions/shape_operations.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Returns the points of `input` that `trace` maps to a positive one of `weights`. Points that a
// stage merged share their weight.
RegionPoints select_traced_points(const Channel& channel, const Measure& input,
                                  const InputTrace& trace, const DoubleVector& weights) {
  DoubleVector source_counts(weights.size());
  for (const Index index : trace.indices) {
    if (index != invalid_index) ++source_counts[index];
  }
  RegionPoints result{channel.name, channel.axes, {}, {input.dimension}};
  for (size_t i = 0; i < input.size(); ++i) {
    const Index index = trace.indices[i];
    if (index == invalid_index || weights[index] == 0) continue;
    result.indices.push_back(i);
    result.points.add(input.get_point(i), weights[index] / source_counts[index]);
  }
  return result;
}

}  // namespace

RegionExporter::RegionExporter(const Pipeline& pipeline, const DataTree& pipeline_state,
                               const Channels& input_channels, const RegionSpace& space,
                               std::vector<Region> regions)
    : pipeline_(pipeline),
      pipeline_state_(pipeline_state),
      input_channels_(input_channels),
      space_(space),
      regions_(std::move(regions)),
      evaluator_(space, regions_) {}

RegionExporter RegionExporter::from_model(const Model& model, std::span<const size_t> ranks) {
  const RegionPredictor& predictor = get_region_predictor(model);
  const std::vector<size_t> indices = rank_all_regions(predictor);
  std::vector<Region> regions;
  for (const size_t rank : ranks) {
    if (rank >= indices.size())
      throw InputError("the region index is {}, expected a value below {}", rank, indices.size());
    regions.push_back(predictor.get_regions()[indices[rank]]);
  }
  return {*model.pipeline, model.pipeline_state, model.input_channels, predictor.get_space(),
          std::move(regions)};
}

DoubleVector RegionExporter::compute_masses(Item& item, const std::string& id) const {
  pipeline_.run_all(item, id, pipeline_state_);
  const std::vector<float> masses = evaluator_.evaluate(item);
  return {masses.begin(), masses.end()};
}

RegionPoints RegionExporter::find_points(Item& item, const std::string& id, size_t index) const {
  const Item input = item;
  const auto traces = trace_input_points(pipeline_, item, id, pipeline_state_);
  const Region region = get_core(regions_.at(index));
  const Channel& channel = space_.channels.at(region.channel);
  const Measure& measure = item.get(channel.name);
  DoubleVector weights = measure.weights;
  std::visit([&](const auto& shape) { shape.apply_membership(measure, 0, weights); }, region.shape);
  if (const auto trace = traces.find(channel.name); trace != traces.end()) {
    const std::string& name = trace->second.input_channel;
    if (const auto source = std::ranges::find(input_channels_, name, &Channel::name);
        source != input_channels_.end())
      return select_traced_points(*source, input.get(name), trace->second, weights);
  }
  RegionPoints result = select_traced_points(
      channel, measure, {channel.name, make_iota<Index>(measure.size())}, weights);
  for (size_t axis = 0; axis < channel.axes.size(); ++axis) {
    const auto unscaled = pipeline_.make_unscaled_axis(channel, axis, pipeline_state_);
    for (size_t i = 0; i < result.points.size(); ++i) {
      double& coordinate = result.points.get_point(i)[axis];
      coordinate = unscaled.to_data_units(coordinate);
    }
  }
  return result;
}

}  // namespace ballast
