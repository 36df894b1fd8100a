#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/rescalings.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/pipeline/stages/cytometry_stages.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

namespace ballast::stages {
namespace {

Option make_columns_option(std::string name, std::string help) {
  return {std::move(name), accepts::optional(accepts::set_of(accepts::string())), "~",
          std::move(help)};
}

// Records `scaling` in the unit of `channel`, so that a printed rule can state the scale of its
// numbers.
void append_scaling_to_unit(Channel& channel, const std::string& scaling) {
  channel.unit += (channel.unit.empty() ? "" : ", then ") + scaling;
}

Stage make_columns(const ConfigNode& options, ChannelFlow& flow) {
  if (options["pick"].is_null() == options["drop"].is_null()) {
    options.throw_error("stage 'columns' requires either 'pick' or 'drop', but not both");
  }
  return make_in_place_stage(options, flow, point_kinds, [&](Channel& channel) {
    std::vector<size_t> axes = find_axes(options["pick"], channel);
    for (const ConfigNode& name : options["drop"].children)
      std::erase(axes, find_axis(name, channel));
    if (axes.empty())
      options["drop"].throw_error(fmt::format("'{}' would have no column left", channel.name));
    StringVector names;
    for (const size_t axis : axes) names.push_back(channel.axes[axis]);
    channel.axes = names;
    return [axes](Measure& measure, Seed) { measure = project(measure, axes); };
  });
}

Stage make_standardise(const ConfigNode& options, ChannelFlow& flow) {
  Channels channels = flow.select_targets(options, point_kinds);
  FittedStage stage{get_channel_names(channels), compute_means_and_stddevs, ballast::standardise};
  for (Channel& channel : channels) {
    append_scaling_to_unit(channel, "standardised");
    flow.update(channel);
    const auto invert = [dimension = channel.axes.size()](size_t axis, double value,
                                                          const DoubleVector& state) {
      return state.at(axis) + value * state.at(dimension + axis);
    };
    stage.rescalings.push_back({channel.name, channel.name, invert});
  }
  return stage;
}

using RescaleFunction =
    std::function<std::optional<InvalidCoordinate>(Measure&, std::span<const size_t> axes)>;

// `hint` ends the error message for a value that `rescale` maps to a non-finite number.
Stage make_rescaling_stage(const ConfigNode& options, ChannelFlow& flow, const std::string& formula,
                           const std::string& hint, const RescaleFunction& rescale,
                           const std::function<double(double)>& inverse) {
  std::vector<Rescaling> rescalings;
  ItemStage stage = make_in_place_stage(options, flow, point_kinds, [&](Channel& channel) {
    const ConfigNode& selected_columns = options["columns"];
    const std::vector<size_t> axes = find_axes(selected_columns, channel);
    append_scaling_to_unit(channel, selected_columns.is_null()
                                        ? formula
                                        : formula + " of " + join(selected_columns.as_strings()));
    const auto invert = [=](size_t axis, double value, const DoubleVector& /*state*/) {
      return std::ranges::contains(axes, axis) ? inverse(value) : value;
    };
    rescalings.push_back({get_prefix(options) + channel.name, channel.name, invert});
    return [=, names = channel.axes](Measure& measure, Seed) {
      if (const auto invalid = rescale(measure, axes)) {
        throw InputError("{} is not finite where '{}' is {}; {}", formula, names[invalid->axis],
                         invalid->value, hint);
      }
    };
  });
  stage.rescalings = std::move(rescalings);
  return stage;
}

Stage make_arcsinh(const ConfigNode& options, ChannelFlow& flow) {
  const double cofactor = options["cofactor"].as_double();
  return make_rescaling_stage(options, flow, fmt::format("arcsinh(x / {})", cofactor),
                              "increase 'cofactor'", std::bind_back(apply_arcsinh, cofactor),
                              [cofactor](double y) { return cofactor * std::sinh(y); });
}

Stage make_logicle(const ConfigNode& options, ChannelFlow& flow) {
  const Logicle logicle = parse_logicle(options);
  const auto [top, width, decades, negative_decades] = logicle.get_parameters();
  return make_rescaling_stage(
      options, flow,
      fmt::format("logicle(x, {}, {}, {}, {})", top, width, decades, negative_decades),
      "increase 'top'", std::bind_back(apply_logicle, logicle),
      [logicle](double y) { return logicle.invert(y); });
}

Stage make_log(const ConfigNode& options, ChannelFlow& flow) {
  const double offset = options["offset"].as_double();
  return make_rescaling_stage(
      options, flow, offset == 0 ? "log(x)" : fmt::format("log(x + {})", offset),
      "increase 'offset', or use 'arcsinh'", std::bind_back(apply_log, offset),
      [offset](double y) { return std::exp(y) - offset; });
}

Stage make_rank_transform(const ConfigNode& options, ChannelFlow& flow) {
  const auto rescale = [](Measure& measure, std::span<const size_t> axes) {
    apply_rank_transform(measure, axes);
    return std::optional<InvalidCoordinate>();
  };
  Stage stage = make_rescaling_stage(options, flow, "within-item rank", "", rescale, {});
  for (Rescaling& rescaling : std::get<ItemStage>(stage).rescalings) rescaling.invert = {};
  return stage;
}

Options make_rescaling_options(Options options) {
  options.push_back(make_columns_option("columns", "The columns to transform; by default all."));
  return make_in_place_options(std::move(options));
}

}  // namespace

StageType make_columns_type() {
  return {
      {"columns", "Selects or drops coordinates by name.",
       make_in_place_options({make_columns_option("pick", "The columns to keep, in this order."),
                              make_columns_option("drop", "The columns to remove.")})},
      make_columns};
}

StageType make_standardise_type() {
  return {{"standardise",
           "Scales each coordinate to mean 0 and variance 1 over the training items, ignoring "
           "outliers.",
           {make_channels_option()}},
          make_standardise};
}

StageType make_arcsinh_type() {
  return {
      {"arcsinh", "Replaces x by arcsinh(x / cofactor): linear near 0, logarithmic far from it.",
       make_rescaling_options({{"cofactor", accepts::positive_number(), "5",
                                "Usually 5 in mass cytometry, and 150 in flow cytometry."}})},
      make_arcsinh};
}

StageType make_logicle_type() {
  constexpr double max_decades = 20;
  return {{"logicle",
           "Applies the logicle (biexponential) scale of flow cytometry, as Gating-ML defines it.",
           make_rescaling_options(
               {{"top", accepts::positive_number(), "262144", "T: the value that is mapped to 1."},
                {"width", accepts::number(0), "0.5",
                 "W: the number of decades in the nearly linear range; at most M / 2."},
                {"decades", accepts::positive_number(max_decades), "4.5",
                 "M: the number of decades that the scale spans at high values."},
                {"negative_decades", accepts::number(), "0",
                 "A: additional decades of negative values; from -W to M - 2 W."}})},
          make_logicle};
}

StageType make_rank_transform_type() {
  return {{"rank",
           "Replaces each coordinate by its quantile within the item. This removes any increasing "
           "distortion of an axis, such as a batch's gain, but also every difference between the "
           "items' marginal distributions.",
           make_rescaling_options({})},
          make_rank_transform};
}

StageType make_log_type() {
  return {{"log", "Replaces x by the natural logarithm of x + offset.",
           make_rescaling_options({{"offset", accepts::number(), "0",
                                    "Added to x before the logarithm; use 1 for counts."}})},
          make_log};
}

}  // namespace ballast::stages

ballast::Logicle ballast::parse_logicle(const ConfigNode& stage_config) {
  const Logicle::Parameters parameters{
      stage_config["top"].as_double(), stage_config["width"].as_double(),
      stage_config["decades"].as_double(), stage_config["negative_decades"].as_double()};
  try {
    return Logicle(parameters);
  } catch (const InputError& error) {
    stage_config.throw_error(fmt::format("stage 'logicle': {}", error.what()));
  }
}
