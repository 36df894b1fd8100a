#include <ballast/pipeline/stages/graph_attributes.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>
#include <ballast/topology/diagram.hpp>
#include <ballast/topology/extended_persistence.hpp>
#include <ballast/topology/heat_kernel.hpp>
#include <ballast/topology/spectrum.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace ballast::stages {
namespace {

// The names are in the order of the enumerators of `ExtendedPart`.
StringVector get_part_names() { return {"Ord0", "Rel1", "Ext0", "Ext1"}; }
constexpr std::array<size_t, 4> part_homology_dimensions{0, 1, 0, 1};

// One or more functions on the vertices, with the suffix of each function's channel names.
struct VertexFunctions {
  std::function<std::vector<DoubleVector>(const Graph&)> evaluate;
  std::string unit;
  StringVector suffixes{""};
};

VertexFunctions make_vertex_functions(const ConfigNode& options, const Channel& source) {
  const std::string& function = options["function"].as_string();
  const ConfigNode& attribute = options["attribute"];
  if ((function == "attribute") == attribute.is_null()) {
    options.throw_error(
        "'function: attribute' and 'attribute: NAME' must be set together: set both or neither");
  }
  if (function == "degree") {
    return {[](const Graph& graph) { return std::vector<DoubleVector>{compute_degrees(graph)}; },
            "degree"};
  }
  if (function == "attribute") {
    const Channel vertices = drop_edge_axes(source);
    const AttributeSelection selection(source, {vertices.axes[find_axis(attribute, vertices)]},
                                       AttributeSelection::Owner::vertex);
    const auto evaluate = [selection](const Graph& graph) {
      DoubleVector values = selection.extract(graph).coordinates;
      snap_values(values, compute_rounding_tolerance(values));
      return std::vector<DoubleVector>{values};
    };
    return {evaluate, attribute.as_string()};
  }
  const DoubleVector times = options["times"].as_doubles();
  StringVector suffixes;
  for (const double time : times) {
    suffixes.push_back(times.size() > 1 ? fmt::format("_t{}", time) : "");
  }
  return {[times](const Graph& graph) { return compute_heat_kernel_signatures(graph, times); },
          "hks", suffixes};
}

Stage make_graph_persistence(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::graph});
  const VertexFunctions functions = make_vertex_functions(options, source);
  const StringVector all_part_names = get_part_names();
  std::vector<ExtendedDiagramType> parts;
  for (const std::string& part : options["parts"].as_strings()) {
    parts.push_back(static_cast<ExtendedDiagramType>(std::ranges::find(all_part_names, part) -
                                                     all_part_names.begin()));
  }
  StringVector names;
  for (const std::string& suffix : functions.suffixes) {
    for (const ExtendedDiagramType part : parts) {
      const auto index = static_cast<size_t>(part);
      Channel channel = make_diagram_channel(all_part_names[index] + suffix, functions.unit);
      channel.homology_dimension = part_homology_dimensions.at(index);
      names.push_back(add_derived_channel(options, flow, std::move(channel)));
    }
  }
  const ZeroLengthBars flat_bars =
      options["keep_flat"].as_bool() ? ZeroLengthBars::keep : ZeroLengthBars::drop;
  const auto apply = [=, source_name = source.name](Item& item, Seed) {
    const auto& graph = item.get<Graph>(source_name);
    auto name = names.begin();
    for (const DoubleVector& values : functions.evaluate(graph)) {
      for (Measure& diagram : compute_extended_diagrams(graph, values, parts, flat_bars)) {
        item.set(*name++, std::move(diagram));
      }
    }
  };
  const auto locate_bars = [=](const Item& item) {
    const auto& graph = item.get<Graph>(source.name);
    std::vector<LocatedDiagram> diagrams;
    for (const DoubleVector& values : functions.evaluate(graph)) {
      for (LocatedBars& bars : compute_located_extended_bars(graph, values, parts, flat_bars))
        diagrams.push_back({source, names[diagrams.size()], std::move(bars)});
    }
    return diagrams;
  };
  return ItemStage{.apply = apply, .is_cached = true, .locate_bars = locate_bars};
}

Stage make_spectrum(const ConfigNode& options, ChannelFlow& flow) {
  const std::string source_name = flow.select_source(options, {Kind::graph}).name;
  const std::string output_name =
      add_derived_channel(options, flow, {"spectrum", Kind::cloud, {"eigenvalue"}});
  const auto apply = [=, probe_count = options["probes"].as_size()](Item& item, Seed) {
    item.set(output_name, compute_laplacian_spectrum(item.get<Graph>(source_name), probe_count));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

}  // namespace

StageType make_graph_persistence_type() {
  return {
      {"graph_persistence", "Extended persistence of a function on a graph's vertices.",
       make_deriving_options({
           {"function", accepts::one_of({"hks", "degree", "attribute"}), "hks",
            "The heat kernel signature, the degree, or an attribute of the vertices."},
           {"times", accepts::set_of(accepts::positive_number(max_diffusion_time)), "[10]",
            "The diffusion times of the heat kernel. With several, channels are named like "
            "Ord0_t10."},
           {"attribute", accepts::optional(accepts::string()), "~",
            "The name of the vertex attribute."},
           {"parts", accepts::set_of(accepts::one_of(get_part_names())), "[Ord0, Rel1, Ext0, Ext1]",
            "The diagrams: downward branches, upward branches, components and loops."},
           {"keep_flat", accepts::boolean(), "false",
            "Keeps the components and loops on which the function is constant, as points on the "
            "diagonal. Without them a clique has empty diagrams."},
       })},
      make_graph_persistence};
}

StageType make_spectrum_type() {
  return {
      {"spectrum", "The eigenvalues of a graph's normalised Laplacian, in the channel `spectrum`.",
       make_deriving_options(
           {{"probes", accepts::integer(0, 4096), "0",
             "If positive, a component of over 512 vertices gives an estimate of its spectral "
             "density "
             "from this many random vectors, in linear time instead of cubic."}})},
      make_spectrum};
}

}  // namespace ballast::stages
