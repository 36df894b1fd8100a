#include <ballast/core/error.hpp>
#include <ballast/measure/rescalings.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>
#include <ballast/topology/cech.hpp>
#include <ballast/topology/cubical.hpp>
#include <ballast/topology/flag_complex.hpp>
#include <ballast/topology/rips.hpp>

#include <algorithm>

namespace ballast::stages {
namespace {

Option make_dimensions_option() {
  return {"dimensions", accepts::set_of(accepts::integer(0, max_homology_dimension)), "[0, 1]",
          "The homology dimensions, written to the channels H0, H1 and so on."};
}

std::string format_homology_name(size_t dimension) { return fmt::format("H{}", dimension); }

// `compute_diagrams` returns the diagrams of an item in dimensions 0 to `max_dimension`.
ItemStage make_filtration_stage(
    const ConfigNode& options, ChannelFlow& flow, const std::string& unit,
    const std::function<Diagrams(const Item&, size_t max_dimension)>& compute_diagrams) {
  const std::vector<size_t> dimensions = options["dimensions"].as_sizes();
  StringVector names;
  for (const size_t dimension : dimensions) {
    Channel channel = make_diagram_channel(format_homology_name(dimension), unit);
    channel.homology_dimension = dimension;
    names.push_back(add_derived_channel(options, flow, std::move(channel)));
  }
  const auto apply = [=](Item& item, Seed) {
    Diagrams diagrams = compute_diagrams(item, std::ranges::max(dimensions));
    for (size_t i = 0; i < names.size(); ++i)
      item.set(names[i], std::move(diagrams[dimensions[i]]));
  };
  return {.apply = apply, .is_cached = true};
}

Stage make_cech(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, point_kinds);
  ItemStage stage = make_filtration_stage(
      options, flow, "radius", [source_name = source.name](const Item& item, size_t max_dimension) {
        return compute_cech_diagrams(item.get(source_name), max_dimension);
      });
  stage.locate_bars = [source, prefix = get_prefix(options),
                       dimensions = options["dimensions"].as_sizes()](const Item& item) {
    std::vector<LocatedDiagram> diagrams;
    auto bars = compute_located_cech_bars(item.get(source.name));
    for (const size_t dimension : dimensions) {
      if (!bars || dimension >= bars->size()) continue;
      diagrams.push_back(
          {source, prefix + format_homology_name(dimension), std::move((*bars)[dimension])});
    }
    return diagrams;
  };
  return stage;
}

Stage make_rips(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::cloud, Kind::series, Kind::distances});
  const double threshold =
      options["threshold"].is_null() ? infinity : options["threshold"].as_double();
  return make_filtration_stage(
      options, flow, "diameter", [=](const Item& item, size_t max_dimension) {
        return source.kind == Kind::distances
                   ? compute_rips_diagrams(item.get<DistanceMatrix>(source.name), max_dimension,
                                           threshold)
                   : compute_rips_diagrams(item.get(source.name), max_dimension, threshold);
      });
}

Stage make_cubical(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::image, Kind::series});
  if (source.kind == Kind::series && source.axes.size() != 1) {
    options.throw_error(
        fmt::format("a signal must have one column, but '{}' has {}; select one with 'columns'",
                    source.name, source.axes.size()));
  }
  const bool is_superlevel = options["sets"].as_string() == "superlevel";
  const std::string unit =
      (is_superlevel ? "-" : "") + (source.unit.empty() ? "value" : source.unit);
  return make_filtration_stage(options, flow, unit, [=](const Item& item, size_t max_dimension) {
    Image image = source.kind == Kind::image
                      ? item.get<Image>(source.name)
                      : Image{{item.get(source.name).size()}, item.get(source.name).coordinates};
    if (is_superlevel) negate_values(image.values);
    return compute_cubical_diagrams(image, max_dimension);
  });
}

}  // namespace

StageType make_cech_type() {
  return {{"cech", "Persistence of the union of balls around the points of a cloud, in radii.",
           make_deriving_options({make_dimensions_option()})},
          make_cech};
}

StageType make_rips_type() {
  return {{"rips", "Vietoris-Rips persistence of a cloud or a distance matrix, in diameters.",
           make_deriving_options(
               {make_dimensions_option(),
                {"threshold", accepts::optional(accepts::positive_number()), "~",
                 "Maximum edge length. Bars that are alive at this value are infinite."}})},
          make_rips};
}

StageType make_cubical_type() {
  return {{"cubical", "Persistence of the level sets of a signal, a 2D image or a volume.",
           make_deriving_options(
               {make_dimensions_option(),
                {"sets", accepts::one_of({"sublevel", "superlevel"}), "sublevel",
                 "Superlevel diagrams are the sublevel diagrams of the negated image."}})},
          make_cubical};
}

}  // namespace ballast::stages
