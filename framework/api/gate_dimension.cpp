#include <ballast/api/gate_dimension.hpp>
#include <ballast/pipeline/stages/cytometry_stages.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ballast {
namespace {

// The parameter T of fasinh, the value that it maps to 1: the range of an 18-bit cytometer.
constexpr double top_of_scale = 262144;

void set_gate_parameter(GateDimension& dimension, const Channel& source,
                        std::span<const FcsAxis> fcs_axes) {
  const std::string& axis = dimension.axis;
  const auto fcs_axis = std::ranges::find_if(fcs_axes, [&](const FcsAxis& candidate) {
    return candidate.channel == source.name && candidate.axis == axis;
  });
  dimension.parameter = fcs_axis == fcs_axes.end() ? axis : fcs_axis->detector;
  if (fcs_axis == fcs_axes.end()) {
    if (!source.unit.empty())
      dimension.omission = fmt::format(
          "the FCS parameter of '{}' is unknown; fit on the files, with all stages in one pipeline",
          axis);
  } else if (fcs_axis->scaling == FcsScaling::stored) {
    dimension.omission =
        fmt::format("Gating-ML applies $PnE and $PnG to '{}'; fit with `scaling: linear`", axis);
  } else {
    dimension.is_compensated = fcs_axis->scaling == FcsScaling::compensated;
  }
}

// Selects the first of `scales` that is an affine function of the axis.
void set_gate_scale(GateDimension& dimension, const std::function<double(double)>& to_data_units,
                    std::span<const GateScale> scales) {
  for (const GateScale& scale : scales) {
    const auto convert = [&](double value) { return scale.apply(to_data_units(value)); };
    const double offset = convert(0);
    const double slope = convert(1) - offset;
    const auto is_on_line = [&](double value) {
      return std::abs(convert(value) - offset - value * slope) <= 1e-7 * slope;
    };
    if (!is_on_line(-2) || !is_on_line(0.5) || !is_on_line(3)) continue;
    dimension.scale = scale;
    dimension.offset = offset;
    dimension.slope = slope;
    return;
  }
}

}  // namespace

double GateScale::apply(double value) const {
  if (logicle) return logicle->apply(value);
  return cofactor == 0 ? value : std::asinh(value / cofactor) / std::asinh(top_of_scale / cofactor);
}

std::string GateScale::format_element() const {
  if (!logicle) {
    return fmt::format(
        R"(<transforms:fasinh transforms:T="{}" transforms:M="{}" transforms:A="0"/>)",
        top_of_scale, std::asinh(top_of_scale / cofactor) / std::numbers::ln10);
  }
  const auto [top, width, decades, negative_decades] = logicle->get_parameters();
  return fmt::format(R"(<transforms:logicle transforms:T="{}" transforms:W="{}" )"
                     R"(transforms:M="{}" transforms:A="{}"/>)",
                     top, width, decades, negative_decades);
}

std::string GateDimension::describe_affine_omission() const {
  if (!omission.empty() || slope != 0) return omission;
  return fmt::format("the scale of '{}' is not linear, arcsinh or logicle", axis);
}

GateInputs::GateInputs(const ConfigNode& stages, const DataTree& input_schema)
    : fcs_axes_(read_fcs_axes(input_schema)), scales_(1) {
  for (const ConfigNode& stage : stages.children) {
    if (!stage["enabled"].as_bool()) continue;
    const std::string& type = stage["type"].as_string();
    if (type == "arcsinh") scales_.push_back({.cofactor = stage["cofactor"].as_double()});
    if (type == "logicle") scales_.push_back({.logicle = parse_logicle(stage)});
  }
}

GateDimension GateInputs::make_dimension(const Pipeline& pipeline, const DataTree& state,
                                         const Channel& channel, size_t axis,
                                         const Channel& source) const {
  GateDimension dimension{channel.axes[axis]};
  const auto [to_data_units, unit] = pipeline.make_unscaled_axis(channel, axis, state);
  if (unit != source.unit || !std::ranges::contains(source.axes, dimension.axis)) {
    dimension.omission =
        fmt::format("the axis '{}' is not a rescaled parameter of the input", dimension.axis);
    return dimension;
  }
  set_gate_parameter(dimension, source, fcs_axes_);
  set_gate_scale(dimension, to_data_units, scales_);
  return dimension;
}

}  // namespace ballast
