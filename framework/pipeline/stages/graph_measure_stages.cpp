#include <ballast/measure/edge_attributes.hpp>
#include <ballast/measure/neighbourhoods.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/measure/vertex_features.hpp>
#include <ballast/measure/weisfeiler_lehman.hpp>
#include <ballast/pipeline/stages/graph_attributes.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>
#include <ballast/regions/shapes/categories.hpp>
#include <ballast/topology/heat_kernel.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// The stages that turn the vertices or the edges of a graph into a counting measure.
namespace ballast::stages {
namespace {

using AttributeOwner = AttributeSelection::Owner;

// The coordinates of the stage `vertices`. `list_axes` and `compute_columns` have the same order.
class VertexCoordinates {
 public:
  VertexCoordinates(const ConfigNode& options, const Channel& source)
      : attributes_(source, parse_attribute_names(options["attributes"], drop_edge_axes(source)),
                    AttributeOwner::vertex),
        times_(options["times"].as_doubles()),
        one_hot_count_(options["one_hot"].as_size()),
        with_degree_(options["degree"].as_bool()),
        with_neighbourhood_(options["neighbourhood"].as_bool()),
        with_structure_(options["structure"].as_bool()) {
    for (const ConfigNode& hop_count : options["hops"].children)
      hop_counts_.push_back(hop_count.as_size());
  }

  [[nodiscard]] StringVector list_axes() const {
    StringVector axes = attributes_.names;
    for (const double time : times_) axes.push_back(fmt::format("hks_t{}", time));
    if (with_degree_) axes.emplace_back("degree");
    if (with_neighbourhood_) {
      for (const std::string& name : attributes_.names) axes.push_back("neighbours_" + name);
      axes.insert(axes.end(), {"neighbours_degree", "clustering"});
    }
    if (with_structure_) {
      axes.insert(axes.end(), {"min_neighbour_degree", "max_neighbour_degree",
                               "stddev_neighbour_degree", "core_number", "component_size"});
    }
    const auto add_hops = [&](const std::string& name) {
      for (const size_t count : hop_counts_) axes.push_back(fmt::format("{}_hop{}", name, count));
    };
    if (with_degree_) add_hops("degree");
    for (const std::string& name : attributes_.names) {
      if (!is_label_axis(name)) add_hops(name);
      for (size_t label = 0; is_label_axis(name) && label < one_hot_count_; ++label) {
        axes.push_back(fmt::format("{}_is_{}", name, label));
        add_hops(fmt::format("{}_is_{}", name, label));
      }
    }
    return axes;
  }

  [[nodiscard]] std::vector<DoubleVector> compute_columns(const Graph& graph) const {
    const Measure attributes = attributes_.extract(graph);
    const DoubleVector degrees = compute_degrees(graph);
    std::vector<DoubleVector> columns;
    columns.reserve(attributes.dimension);
    for (size_t axis = 0; axis < attributes.dimension; ++axis)
      columns.push_back(extract_column(attributes, axis));
    columns.append_range(compute_heat_kernel_signatures(graph, times_));
    if (with_degree_) columns.push_back(degrees);
    if (with_neighbourhood_) {
      for (size_t axis = 0; axis < attributes.dimension; ++axis)
        columns.push_back(compute_neighbour_means(graph, columns[axis]));
      columns.push_back(compute_neighbour_means(graph, degrees));
      columns.push_back(compute_clustering_coefficients(graph));
    }
    if (with_structure_) {
      const auto [minimum, maximum, stddev] = compute_neighbour_degrees(graph);
      columns.insert(columns.end(), {minimum, maximum, stddev, compute_core_numbers(graph),
                                     compute_component_sizes(graph)});
    }
    const auto add_hops = [&](std::span<const double> values) {
      columns.append_range(propagate_values(graph, values, hop_counts_));
    };
    if (with_degree_) add_hops(degrees);
    for (size_t axis = 0; axis < attributes.dimension; ++axis) {
      const bool is_label = is_label_axis(attributes_.names[axis]);
      if (!is_label) add_hops(columns[axis]);
      for (size_t label = 0; is_label && label < one_hot_count_; ++label) {
        DoubleVector indicator = columns[axis];
        for (double& value : indicator) value = value == static_cast<double>(label) ? 1 : 0;
        columns.push_back(indicator);
        add_hops(indicator);
      }
    }
    return columns;
  }

 private:
  AttributeSelection attributes_;
  DoubleVector times_;
  std::vector<size_t> hop_counts_;
  size_t one_hot_count_;
  bool with_degree_;
  bool with_neighbourhood_;
  bool with_structure_;
};

std::string add_cloud_channel(const ConfigNode& options, ChannelFlow& flow, std::string name,
                              const StringVector& axes, std::string unit = "") {
  Channel channel{std::move(name), Kind::cloud, {}, std::move(unit)};
  for (const std::string& axis : axes) add_axis(options, channel, axis);
  return add_derived_channel(options, flow, std::move(channel));
}

Stage make_vertices(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::graph});
  const VertexCoordinates coordinates(options, source);
  const StringVector axes = coordinates.list_axes();
  if (axes.empty()) {
    options.throw_error(
        "the vertices would have no coordinate; set 'times', 'degree' or 'attributes'");
  }
  const std::string output_name = add_cloud_channel(options, flow, "vertices", axes);
  const auto apply = [=, source_name = source.name](Item& item, Seed) {
    const auto& graph = item.get<Graph>(source_name);
    const std::vector<DoubleVector> columns = coordinates.compute_columns(graph);
    Measure points{columns.size(), {}, graph.attributes.weights};
    points.coordinates.reserve(points.size() * columns.size());
    for (size_t v = 0; v < points.size(); ++v) {
      for (const DoubleVector& column : columns) points.coordinates.push_back(column[v]);
    }
    merge_duplicate_points(points);
    points.coordinates.shrink_to_fit();
    item.set(output_name, std::move(points));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

// Returns the axes `first_NAME` for each of `names`, and then `second_NAME`.
StringVector make_endpoint_axes(const StringVector& names) {
  StringVector axes;
  for (const char* prefix : {"first_", "second_"}) {
    for (const std::string& name : names) axes.push_back(prefix + name);
  }
  return axes;
}

Stage make_edges(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::graph});
  const StringVector names = parse_attribute_names(options["attributes"], source);
  const AttributeSelection vertex_attributes(source, names, AttributeOwner::vertex);
  const AttributeSelection edge_attributes(source, names, AttributeOwner::edge);
  const bool with_degree = options["degree"].as_bool();
  StringVector endpoint_names = vertex_attributes.names;
  if (with_degree) endpoint_names.emplace_back("degree");
  StringVector axes = make_endpoint_axes(endpoint_names);
  axes.append_range(edge_attributes.names);
  std::vector<size_t> gap_axes;
  for (size_t axis = 0; axis < vertex_attributes.names.size(); ++axis) {
    if (is_label_axis(endpoint_names[axis])) continue;
    gap_axes.push_back(axis);
    axes.push_back("gap_" + endpoint_names[axis]);
  }
  if (axes.empty())
    options.throw_error("the edges would have no coordinate; set 'degree' or 'attributes'");
  const std::string output_name = add_cloud_channel(options, flow, "edges", axes);
  const auto apply = [=, source_name = source.name](Item& item, Seed) {
    const auto& graph = item.get<Graph>(source_name);
    Measure endpoints = vertex_attributes.extract(graph);
    if (with_degree) append_column(endpoints, compute_degrees(graph));
    Measure points = compute_edge_measure(graph, endpoints, edge_attributes.extract(graph));
    for (const size_t axis : gap_axes) {
      DoubleVector gaps = extract_column(points, axis);
      for (size_t i = 0; i < gaps.size(); ++i) {
        gaps[i] = std::min(std::abs(gaps[i] - points.get_point(i)[endpoints.dimension + axis]),
                           std::numeric_limits<double>::max());
      }
      append_column(points, gaps);
    }
    item.set(output_name, std::move(points));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

Stage make_weisfeiler_lehman(const ConfigNode& options, ChannelFlow& flow) {
  const Channel source = flow.select_source(options, {Kind::graph});
  StringVector names = parse_attribute_names(options["labels"], source);
  if (!options["labels"].is_list()) std::erase_if(names, std::not_fn(is_label_axis));
  const AttributeSelection vertex_labels(source, names, AttributeOwner::vertex);
  const AttributeSelection edge_labels(source, names, AttributeOwner::edge);
  const auto add_channel = [&](std::string name, const StringVector& axes) {
    return axes.empty() ? ""
                        : add_cloud_channel(options, flow, std::move(name), axes, category_unit);
  };
  StringVector pair_axes = make_endpoint_axes(vertex_labels.names);
  pair_axes.append_range(edge_labels.names);
  StringVector colour_axes = vertex_labels.names;
  colour_axes.insert(colour_axes.end(), {"degree", "hash"});
  const std::string labels_name = add_channel("labels", vertex_labels.names);
  const std::string pairs_name = add_channel("label_pairs", pair_axes);
  StringVector colour_names;
  for (size_t depth = 1; depth <= options["depth"].as_size(); ++depth)
    colour_names.push_back(add_channel(fmt::format("depth{}_colours", depth), colour_axes));
  const auto apply = [=, source_name = source.name](Item& item, Seed) {
    const auto& graph = item.get<Graph>(source_name);
    Measure vertex_values = vertex_labels.extract(graph);
    const Measure edge_values = edge_labels.extract(graph);
    auto name = colour_names.begin();
    for (Measure& colours :
         compute_colour_measures(graph, vertex_values, edge_values, colour_names.size()))
      item.set(*name++, std::move(colours));
    if (!pairs_name.empty())
      item.set(pairs_name, compute_edge_measure(graph, vertex_values, edge_values));
    if (labels_name.empty()) return;
    merge_duplicate_points(vertex_values);
    item.set(labels_name, std::move(vertex_values));
  };
  return ItemStage{.apply = apply, .is_cached = true};
}

ValueType make_attribute_names_type(std::string keyword) {
  return accepts::optional(
      accepts::or_keyword(accepts::set_of(accepts::string()), std::move(keyword)));
}

}  // namespace

StageType make_vertices_type() {
  return {
      {"vertices", "The vertices of a graph as a counting measure, in the channel `vertices`.",
       make_deriving_options({
           {"times",
            accepts::optional(accepts::set_of(accepts::positive_number(max_diffusion_time))),
            "[0.1, 10]", "Adds the heat kernel signature at each of these times."},
           {"degree", accepts::boolean(), "true", "Adds the degree."},
           {"neighbourhood", accepts::boolean(), "false",
            "Adds the mean of each attribute and of the degree over the neighbours, and the "
            "clustering coefficient."},
           {"attributes", make_attribute_names_type("all"), "all",
            "The vertex attributes to add, including the vertex label; `all` adds every "
            "available attribute."},
           {"structure", accepts::boolean(), "false",
            "Adds the minimum, maximum and standard deviation of the neighbours' degrees, the core "
            "number, and the size of the connected component."},
           {"one_hot", accepts::integer(0, 1000), "0",
            "Adds the indicator of each label from 0 to `one_hot` - 1."},
           {"hops", accepts::optional(accepts::set_of(accepts::integer(1, 1000))), "~",
            "Adds the degree, the indicators and each attribute but the labels after this many "
            "rounds of averaging over a vertex and its neighbours."},
       })},
      make_vertices};
}

StageType make_edges_type() {
  return {{"edges", "The edges of a graph as a counting measure, in the channel `edges`.",
           make_deriving_options({
               {"attributes", make_attribute_names_type("all"), "all",
                "The attributes to add. A vertex attribute gives its value at each endpoint and, "
                "unless it is a label, the absolute difference."},
               {"degree", accepts::boolean(), "true", "Adds the degree of each endpoint."},
           })},
          make_edges};
}

StageType make_weisfeiler_lehman_type() {
  return {{"weisfeiler_lehman",
           "The Weisfeiler-Lehman colours of a graph's vertices as measures on categories, in the "
           "channels `depth1_colours`, `depth2_colours`, ... A labelled graph also gives `labels` "
           "and `label_pairs`.",
           make_deriving_options({
               {"depth", accepts::integer(1, 100), "5", "The number of refinement rounds."},
               {"labels", make_attribute_names_type("auto"), "auto",
                "The vertex and edge attributes that are categories; `auto` selects `label`, "
                "`label2`, ... and `edge.label`, `edge.label2`, ..."},
           })},
          make_weisfeiler_lehman};
}

}  // namespace ballast::stages
