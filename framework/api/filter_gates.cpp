#include <ballast/api/filter_gates.hpp>
#include <ballast/api/gate_builder.hpp>
#include <ballast/pipeline/stages/cytometry_stages.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// Appends the gates of one `filter` stage to a population.
struct FilterGateWriter {
  const Pipeline& earlier_stages;
  const DataTree& pipeline_state;
  const GateInputs& inputs;
  const Channel& channel;  // before the stage
  GatedPopulation& population;
  size_t& gate_count;

  void add_filter(const PointFilter& filter) const {
    std::vector<PointFilter::RangeCondition> bounds = filter.ranges;
    std::erase_if(bounds, [](const auto& range) { return range.denominator_axis.has_value(); });
    if (!bounds.empty()) add_rectangle(bounds);
    for (const PointFilter::RangeCondition& range : filter.ranges) {
      if (range.denominator_axis) add_ratio(range, *range.denominator_axis);
    }
    for (const PointFilter::PolygonCondition& polygon : filter.polygons) add_polygon(polygon);
  }

 private:
  [[nodiscard]] GateDimension make_dimension(size_t axis) const {
    return inputs.make_dimension(earlier_stages, pipeline_state, channel, axis, population.source);
  }

  void record_omission(const std::string& reason) const {
    if (population.omission.empty() && !reason.empty())
      population.omission = "in stage 'filter', " + reason;
  }

  [[nodiscard]] GateBuilder begin_gate() const {
    const std::string id = fmt::format("filter_{}", ++gate_count);
    return {id, std::exchange(population.gate_id, id)};
  }

  void add_rectangle(std::span<const PointFilter::RangeCondition> bounds) const {
    GateBuilder builder = begin_gate();
    for (const PointFilter::RangeCondition& range : bounds) {
      const GateDimension dimension = make_dimension(range.axis);
      record_omission(dimension.omission);
      const auto axis = earlier_stages.make_unscaled_axis(channel, range.axis, pipeline_state);
      const auto convert = [&](double bound) {
        return std::isinf(bound) ? bound : axis.to_data_units(bound);
      };
      builder.add_range(dimension, convert(range.low), convert(range.high));
    }
    population.gates.push_back(builder.format_gate("RectangleGate", "The bounds of a filter"));
  }

  void add_ratio(const PointFilter::RangeCondition& range, size_t denominator_axis) const {
    const GateDimension numerator = make_dimension(range.axis);
    const GateDimension denominator = make_dimension(denominator_axis);
    for (const GateDimension* dimension : {&numerator, &denominator}) {
      record_omission(dimension->omission);
      if (dimension->slope == 0 || !dimension->scale.is_identity()) {
        record_omission(fmt::format("a ratio requires a linear scale; filter before rescaling '{}'",
                                    dimension->axis));
      }
    }
    GateBuilder builder = begin_gate();
    builder.add_ratio(numerator, denominator, range.low, range.high);
    population.gates.push_back(builder.format_gate(
        "RectangleGate", fmt::format("The ratio {} / {}", numerator.axis, denominator.axis)));
  }

  void add_polygon(const PointFilter::PolygonCondition& polygon) const {
    const GateDimension x = make_dimension(polygon.axes[0]);
    const GateDimension y = make_dimension(polygon.axes[1]);
    record_omission(x.describe_affine_omission());
    record_omission(y.describe_affine_omission());
    GateBuilder builder = begin_gate();
    builder.add_polygon(x, y, polygon.vertices);
    population.gates.push_back(
        builder.format_gate("PolygonGate", fmt::format("A polygon in {} and {}", x.axis, y.axis)));
  }
};

}  // namespace

std::map<std::string, GatedPopulation> trace_gated_populations(const ConfigNode& stages,
                                                               const DataTree& pipeline_state,
                                                               const Channels& input_channels,
                                                               const GateInputs& inputs) {
  std::map<std::string, GatedPopulation> populations;
  for (const Channel& channel : input_channels) {
    if (channel.kind == Kind::cloud) populations[channel.name] = {channel};
  }
  ChannelFlow flow(input_channels);
  ConfigNode earlier_configs{.type = ConfigNode::Type::list};
  size_t gate_count = 0;
  for (const ConfigNode& config : stages.children) {
    if (!config["enabled"].as_bool()) continue;
    const Channels channels = flow.get_channels();
    const Stage stage = get_stage_types().make(config, flow);
    const auto* const item_stage = std::get_if<ItemStage>(&stage);
    std::map<std::string, GatedPopulation> changed;
    for (size_t i = 0; item_stage != nullptr && i < item_stage->point_mappings.size(); ++i) {
      const PointMapping& mapping = item_stage->point_mappings[i];
      const auto source = populations.find(mapping.source);
      if (source == populations.end()) continue;
      const auto [entry, is_new] = changed.try_emplace(mapping.channel, source->second);
      if (!is_new) entry->second.omission = "its channel merges several channels";
      if (config["type"].as_string() != "filter") continue;
      const Channel& channel = *std::ranges::find(channels, mapping.source, &Channel::name);
      const Pipeline earlier_stages(earlier_configs, input_channels, Seed(0),
                                    Pipeline::ItemSeed::content, 0);
      FilterGateWriter{earlier_stages, pipeline_state, inputs, channel, entry->second, gate_count}
          .add_filter(parse_point_filter(config, channel));
    }
    for (auto& [name, population] : changed) populations[name] = std::move(population);
    std::erase_if(populations, [&](const auto& entry) {
      return !std::ranges::contains(flow.get_channels(), entry.first, &Channel::name);
    });
    earlier_configs.children.push_back(config);
  }
  return populations;
}

}  // namespace ballast
