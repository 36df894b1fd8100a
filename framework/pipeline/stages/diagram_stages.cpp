#include <ballast/measure/diagram_transforms.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>

#include <algorithm>

namespace ballast::stages {
namespace {

Stage make_birth_persistence(const ConfigNode& options, ChannelFlow& flow) {
  return make_in_place_stage(options, flow, {Kind::diagram}, [](Channel& channel) {
    channel.kind = Kind::rotated_diagram;
    channel.axes = {"birth", "persistence"};
    return [](Measure& diagram, Seed) { rotate_diagram(diagram); };
  });
}

Stage make_persistence_weight(const ConfigNode& options, ChannelFlow& flow) {
  return make_in_place_stage(options, flow, diagram_kinds, [&](const Channel& channel) {
    return [ordinate = get_ordinate(channel), power = options["power"].as_double()](
               Measure& diagram, Seed) { weight_by_persistence(diagram, ordinate, power); };
  });
}

Stage make_infinite_bars(const ConfigNode& options, ChannelFlow& flow) {
  struct CappedDiagram {
    TargetChannel target;
    Ordinate ordinate;
    std::string unit;
  };
  std::vector<CappedDiagram> diagrams;
  for (const Channel& channel : flow.select_targets(options, diagram_kinds)) {
    diagrams.push_back({add_target(options, flow, channel), get_ordinate(channel), channel.unit});
  }
  const ConfigNode& cap = options["cap"];
  const bool caps_at_largest = cap.scalar == "largest";
  const double fixed_death = cap.is_null() || caps_at_largest ? -infinity : cap.as_double();
  const auto compute_deaths_by_unit = [=](const Item& item) {
    std::map<std::string, double> deaths;
    for (const auto& [target, ordinate, unit] : diagrams) {
      double& death = deaths.try_emplace(unit, fixed_death).first->second;
      if (caps_at_largest)
        death = std::max(death, find_max_finite_value(item.get(target.source), ordinate));
    }
    return deaths;
  };
  ItemStage stage{[=](Item& item, Seed) {
    const auto deaths = compute_deaths_by_unit(item);
    for (const auto& [target, ordinate, unit] : diagrams) {
      cap_infinite_bars(target.get_or_copy(item), ordinate, deaths.at(unit));
    }
  }};
  for (const CappedDiagram& capped : diagrams) {
    const auto map_coordinates = [=](const Item& item) {
      const double death = compute_deaths_by_unit(item).at(capped.unit);
      Measure moved = item.get(capped.target.source);
      for (size_t i = 0; i < moved.size(); ++i) {
        Measure single_point{2};
        single_point.add(moved.get_point(i));
        cap_infinite_bars(single_point, capped.ordinate, death);
        std::ranges::copy(single_point.coordinates, moved.get_point(i).begin());
      }
      return moved;
    };
    stage.point_mappings.push_back({capped.target.source, capped.target.name,
                                    PointMapping::Invariant::coordinates, map_coordinates});
  }
  return stage;
}

Stage make_most_persistent(const ConfigNode& options, ChannelFlow& flow) {
  const auto make_transform = [&](const Channel& channel) {
    return [ordinate = get_ordinate(channel), point_count = options["points"].as_double()](
               Measure& diagram, Seed) { keep_longest_bars(diagram, ordinate, point_count); };
  };
  return make_in_place_stage(options, flow, diagram_kinds, make_transform,
                             PointMapping::Invariant::coordinates);
}

}  // namespace

StageType make_birth_persistence_type() {
  return {{"birth_persistence", "Moves each point from (birth, death) to (birth, death - birth).",
           make_in_place_options()},
          make_birth_persistence};
}

StageType make_persistence_weight_type() {
  return {{"persistence_weight",
           "Weights each point by its persistence. An infinite bar gets the weight of the longest "
           "finite bar.",
           make_in_place_options(
               {{"power", accepts::positive_number(), "1", "The exponent of the persistence."}})},
          make_persistence_weight};
}

StageType make_infinite_bars_type() {
  return {{"infinite_bars", "Drops the infinite bars, or caps them at a finite death.",
           make_in_place_options(
               {{"cap", accepts::optional(accepts::or_keyword(accepts::number(), "largest")), "~",
                 "The death assigned to infinite bars; `largest` is the item's largest finite "
                 "value in the stage's channels of the same unit. If unset, they are dropped."}})},
          make_infinite_bars};
}

StageType make_most_persistent_type() {
  return {{"most_persistent", "Keeps the longest bars. Weights count as multiplicities.",
           make_in_place_options(
               {{"points", accepts::integer(1), required, "The number of bars to keep."}})},
          make_most_persistent};
}

}  // namespace ballast::stages
