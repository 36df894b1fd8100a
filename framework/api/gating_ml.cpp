#include <ballast/api/filter_gates.hpp>
#include <ballast/api/gate_builder.hpp>
#include <ballast/api/gating_ml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/markup.hpp>
#include <ballast/estimators/model.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

Gate make_omitted_gate(size_t rank, const std::string& reason) {
  std::string omission = fmt::format("region {} is omitted: {}", rank, reason);
  return {
      fmt::format("  <data-type:custom_info>{}</data-type:custom_info>\n", escape_xml(omission)),
      omission};
}

}  // namespace

struct GateFormatter::GatedChannel {
  GatedPopulation population;
  std::map<std::string, GateDimension> dimensions;  // by axis
};

GateFormatter::GateFormatter(const ConfigNode& stages, const Pipeline& pipeline,
                             const DataTree& pipeline_state, const Channels& input_channels,
                             const DataTree& input_schema) {
  const GateInputs inputs(stages, input_schema);
  const auto populations = trace_gated_populations(stages, pipeline_state, input_channels, inputs);
  for (const Channel& channel : pipeline.get_output_channels()) {
    const auto population = populations.find(channel.name);
    if (channel.kind != Kind::cloud || population == populations.end()) continue;
    GatedChannel gated{population->second};
    for (size_t axis = 0; axis < channel.axes.size(); ++axis) {
      gated.dimensions[channel.axes[axis]] =
          inputs.make_dimension(pipeline, pipeline_state, channel, axis, gated.population.source);
    }
    channels_[channel.name] = std::make_shared<const GatedChannel>(std::move(gated));
  }
}

GateFormatter GateFormatter::from_model(const Model& model) {
  return {model.config["pipeline"], *model.pipeline, model.pipeline_state, model.input_channels,
          model.input_schema};
}

Gate GateFormatter::format_gate(const RegionDescription& region, size_t rank) const {
  const auto channel = channels_.find(region.channel);
  if (channel == channels_.end())
    return make_omitted_gate(
        rank, fmt::format("the channel '{}' is not a cloud of the input's events", region.channel));
  const auto& [population, dimensions] = *channel->second;
  if (!population.omission.empty()) return make_omitted_gate(rank, population.omission);
  GateBuilder builder(fmt::format("region_{}", rank), population.gate_id);
  if (region.shape == "box") {
    std::vector<RegionDescription::AxisBounds> sides = region.bounds;
    if (sides.empty()) sides.push_back({region.axes.at(0)});  // a rectangle requires a dimension
    for (const RegionDescription::AxisBounds& side : sides) {
      const GateDimension& dimension = dimensions.at(side.axis);
      if (!dimension.omission.empty()) return make_omitted_gate(rank, dimension.omission);
      builder.add_range(dimension, side.low, side.high);
    }
    return {builder.format_gate("RectangleGate", region.text), "", population.gates};
  }
  const double radius = region.radius.value_or(0);
  if (region.shape != "ball" || region.axes.size() < 2 || radius <= 0 || !std::isfinite(radius))
    return make_omitted_gate(rank, fmt::format("Gating-ML has no gate for this {}", region.shape));
  std::vector<GateDimension> ball_dimensions;
  for (const std::string& axis : region.axes) {
    const std::string omission =
        ball_dimensions.emplace_back(dimensions.at(axis)).describe_affine_omission();
    if (!omission.empty()) return make_omitted_gate(rank, omission);
  }
  builder.add_ball(ball_dimensions, region.centre, radius);
  return {builder.format_gate("EllipsoidGate", region.text), "", population.gates};
}

std::string format_gating_ml(std::span<const Gate> gates) {
  if (!gates.empty() && !std::ranges::contains(gates, "", &Gate::omission))
    throw InputError("no region can be written as Gating-ML; {}", gates.front().omission);
  std::string xml = R"(<?xml version="1.0" encoding="UTF-8"?>
<gating:Gating-ML
    xmlns:gating="http://www.isac-net.org/std/Gating-ML/v2.0/gating"
    xmlns:transforms="http://www.isac-net.org/std/Gating-ML/v2.0/transformations"
    xmlns:data-type="http://www.isac-net.org/std/Gating-ML/v2.0/datatypes">
  <data-type:custom_info>Regions found by Ballast, in order of rank</data-type:custom_info>
)";
  std::set<std::string_view> written_ancestors;
  for (const Gate& gate : gates) {
    for (const std::string& ancestor : gate.ancestors) {
      if (written_ancestors.insert(ancestor).second) xml += ancestor;
    }
    xml += gate.xml;
  }
  return xml + "</gating:Gating-ML>\n";
}

}  // namespace ballast
