#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>

namespace ballast::stages {
namespace {

Stage make_merge(const ConfigNode& options, ChannelFlow& flow) {
  const Channels inputs =
      flow.select_targets(options, options["channels"].is_null() ? diagram_kinds : measure_kinds);
  const bool keeps_inputs = options["keep"].as_bool();
  Channel merged = inputs.front();
  for (const Channel& input : inputs) {
    if (input.axes != merged.axes) {
      options.throw_error(fmt::format(
          "cannot merge '{}' ({}) with '{}' ({}); list channels with the same axes in 'channels'",
          merged.name, join(merged.axes), input.name, join(input.axes)));
    }
    if (input.unit != merged.unit) merged.unit.clear();
    if (input.homology_dimension != merged.homology_dimension) merged.homology_dimension.reset();
    if (!keeps_inputs) flow.remove(input.name);
  }
  merged.name = options["into"].as_string();
  if (merged.kind == Kind::series) merged.kind = Kind::cloud;
  flow.add(options, merged);
  ItemStage stage{[merged, keeps_inputs, names = get_channel_names(inputs)](Item& item, Seed) {
    Measure sum{merged.axes.size()};
    for (const std::string& name : names) {
      append_points(sum, item.get(name));
      if (!keeps_inputs) item.channels.erase(name);
    }
    merge_duplicate_points(sum);
    item.set(merged.name, std::move(sum));
  }};
  for (const Channel& input : inputs)
    stage.point_mappings.push_back({input.name, merged.name, PointMapping::Invariant::coordinates});
  return stage;
}

Stage make_distinct(const ConfigNode& options, ChannelFlow& flow) {
  const auto make_transform = [](Channel& channel) {
    if (channel.kind == Kind::series) channel.kind = Kind::cloud;
    return [](Measure& measure, Seed) { binarise_weights(measure); };
  };
  return make_in_place_stage(options, flow, measure_kinds, make_transform,
                             PointMapping::Invariant::coordinates);
}

Stage make_normalise_mass(const ConfigNode& options, ChannelFlow& flow) {
  return make_in_place_stage(options, flow, measure_kinds, [](const Channel&) {
    return [](Measure& measure, Seed) { ballast::normalise_mass(measure); };
  });
}

Stage make_subsample(const ConfigNode& options, ChannelFlow& flow) {
  const auto make_transform = [&](const Channel&) {
    return [point_count = options["points"].as_size()](Measure& measure, Seed seed) {
      Random random(seed);
      ballast::subsample(measure, point_count, random);
    };
  };
  ItemStage stage = make_in_place_stage(options, flow, point_kinds, make_transform,
                                        PointMapping::Invariant::subsequence);
  stage.uses_seed = true;
  return stage;
}

Stage make_crop(const ConfigNode& options, ChannelFlow& flow) {
  const auto make_transform = [&](const Channel&) {
    return [step_count = options["steps"].as_size()](Measure& series, Seed) {
      ballast::crop(series, step_count);
    };
  };
  return make_in_place_stage(options, flow, {Kind::series}, make_transform,
                             PointMapping::Invariant::coordinates);
}

}  // namespace

StageType make_merge_type() {
  return {{"merge",
           "Sums several channels into one: by default, all the diagrams.",
           {make_channels_option(),
            {"into", accepts::string(), "diagram", "The name of the output channel."},
            {"keep", accepts::boolean(), "false",
             "Keeps the input channels in addition to their sum."}}},
          make_merge};
}

StageType make_distinct_type() {
  return {{"distinct", "Counts each distinct point once.", make_in_place_options()}, make_distinct};
}

StageType make_normalise_mass_type() {
  return {{"normalise_mass", "Scales each measure to total mass 1.", make_in_place_options()},
          make_normalise_mass};
}

StageType make_subsample_type() {
  return {
      {"subsample", "Keeps a random subset of the points, and scales it to the same total mass.",
       make_in_place_options(
           {{"points", accepts::integer(1), required, "Maximum number of points to keep."}})},
      make_subsample};
}

StageType make_crop_type() {
  return {{"crop", "Keeps the start of a series, and scales it to the same total mass.",
           make_in_place_options(
               {{"steps", accepts::integer(1), required, "Maximum number of steps to keep."}})},
          make_crop};
}

}  // namespace ballast::stages
