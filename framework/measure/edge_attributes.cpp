#include <ballast/core/error.hpp>
#include <ballast/measure/edge_attributes.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>

namespace ballast {
namespace {

bool is_edge_axis(const std::string& axis) { return axis.starts_with(edge_axis_prefix); }

Measure make_missing_edge_attributes(const Graph& graph, size_t dimension) {
  if (dimension == 0) return {};
  const size_t edge_count = graph.get_edges().size();
  return {dimension, DoubleVector(edge_count * dimension, not_a_number),
          DoubleVector(edge_count, 1)};
}

void check_edge_attribute_shape(const Measure& values, size_t edge_count, size_t dimension) {
  if (values.dimension == dimension && values.coordinates.size() == edge_count * dimension) return;
  throw InputError("expected {} attributes for each of {} edges, got {} values in dimension {}",
                   dimension, edge_count, values.coordinates.size(), values.dimension);
}

}  // namespace

StringVector list_vertex_axes(const StringVector& axes) {
  StringVector names = axes;
  std::erase_if(names, is_edge_axis);
  return names;
}

StringVector list_edge_axes(const StringVector& axes) {
  StringVector names;
  std::ranges::copy_if(axes, std::back_inserter(names), is_edge_axis);
  return names;
}

StringVector make_default_edge_axes(size_t dimension) {
  StringVector names;
  for (size_t i = 1; i <= dimension; ++i)
    names.push_back(fmt::format("{}attribute{}", edge_axis_prefix, i));
  return names;
}

bool is_label_axis(std::string_view axis) {
  if (axis.starts_with(edge_axis_prefix)) axis.remove_prefix(edge_axis_prefix.size());
  return axis.substr(0, axis.find_last_not_of("0123456789") + 1) == "label";
}

void set_edge_attributes(Graph& graph, std::span<const Edge> edges, const Measure& values) {
  check_edge_attribute_shape(values, edges.size(), values.dimension);
  graph.edge_attributes = make_missing_edge_attributes(graph, values.dimension);
  const std::span<const Edge> sorted_edges = graph.get_edges();
  std::vector<bool> is_set(sorted_edges.size());
  for (size_t i = 0; i < edges.size(); ++i) {
    const Edge edge{std::min(edges[i].low, edges[i].high), std::max(edges[i].low, edges[i].high)};
    const auto found = std::ranges::lower_bound(sorted_edges, edge);
    if (found == sorted_edges.end() || *found != edge) continue;  // a self-loop
    const auto index = static_cast<size_t>(found - sorted_edges.begin());
    const std::span<double> point = graph.edge_attributes.get_point(index);
    if (!is_set[index] || std::ranges::lexicographical_compare(values.get_point(i), point))
      std::ranges::copy(values.get_point(i), point.begin());
    is_set[index] = true;
  }
}

void conform_edge_attributes(Graph& graph, const StringVector& actual,
                             const StringVector& expected) {
  Measure conformed = make_missing_edge_attributes(graph, expected.size());
  const Measure& values = graph.edge_attributes;
  if (conformed.size() > 0 && values.dimension > 0) {
    check_edge_attribute_shape(values, conformed.size(), actual.size());
    for (size_t axis = 0; axis < expected.size(); ++axis) {
      const auto source =
          static_cast<size_t>(std::ranges::find(actual, expected[axis]) - actual.begin());
      for (size_t i = 0; source < actual.size() && i < conformed.size(); ++i)
        conformed.get_point(i)[axis] = values.get_point(i)[source];
    }
  }
  graph.edge_attributes = std::move(conformed);
}

Measure compute_edge_measure(const Graph& graph, const Measure& vertex_values,
                             const Measure& edge_values) {
  Measure points{2 * vertex_values.dimension + edge_values.dimension};
  for (auto [a, b] : graph.get_edges()) {
    if (std::ranges::lexicographical_compare(vertex_values.get_point(b),
                                             vertex_values.get_point(a)))
      std::swap(a, b);
    points.coordinates.append_range(vertex_values.get_point(a));
    points.coordinates.append_range(vertex_values.get_point(b));
    points.add(edge_values.get_point(points.size()));
  }
  merge_duplicate_points(points);
  return points;
}

}  // namespace ballast
