#include <ballast/topology/cech.hpp>
#include <ballast/topology/cubical.hpp>
#include <ballast/topology/distance_to_measure.hpp>
#include <ballast/topology/extended_persistence.hpp>
#include <ballast/topology/heat_kernel.hpp>
#include <ballast/topology/rips.hpp>

#include "benchmark_context.hpp"

#include <algorithm>
#include <array>

namespace ballast::bench {
namespace {

// Times `compute_diagrams` on all `inputs`, and writes the diagrams in input order.
template <class Input, class Compute>
void time_diagrams(const BenchmarkContext& context, const std::vector<Input>& inputs,
                   const Compute& compute_diagrams) {
  std::vector<Measure> diagrams;
  context.measure_time([&] {
    diagrams.clear();
    for (const Input& input : inputs)
      std::ranges::move(compute_diagrams(input), std::back_inserter(diagrams));
  });
  context.write("diagrams", diagrams);
}

void benchmark_cech(const BenchmarkContext& context) {
  time_diagrams(context, context.read_measures("clouds"), [](const Measure& cloud) {
    return compute_cech_diagrams(cloud, cloud.dimension - 1);
  });
}

void benchmark_rips(const BenchmarkContext& context) {
  time_diagrams(context, context.read_measures("clouds"),
                [max_dimension = context.read_count("max_dimension"),
                 threshold = context.read_doubles("threshold").at(0)](const Measure& cloud) {
                  return compute_rips_diagrams(cloud, max_dimension, threshold);
                });
}

std::vector<size_t> read_counts(const BenchmarkContext& context, const std::string& name) {
  const DoubleVector values = context.read_doubles(name);
  return {values.begin(), values.end()};
}

void benchmark_cubical(const BenchmarkContext& context) {
  std::vector<Image> images;
  for (const Measure& values : context.read_measures("images")) {
    images.push_back({read_counts(context, "shape"), values.coordinates});
  }
  time_diagrams(context, images, [](const Image& image) {
    return compute_cubical_diagrams(image, image.shape.size() - 1);
  });
}

void benchmark_dtm_grid(const BenchmarkContext& context) {
  const std::vector<Measure> clouds = context.read_measures("clouds");
  const std::vector<size_t> neighbour_counts = read_counts(context, "neighbours");
  const size_t node_count = context.read_count("nodes");
  DoubleVector values;
  context.measure_time([&] {
    values.clear();
    for (const Measure& cloud : clouds) {
      for (const Image& image : compute_distance_to_measure(cloud, compute_bounding_box(cloud),
                                                            node_count, neighbour_counts)) {
        values.append_range(image.values);
      }
    }
  });
  context.write("values", values);
}

void benchmark_graph_persistence(const BenchmarkContext& context) {
  const DoubleVector vertex_counts = context.read_doubles("sizes");
  std::vector<Graph> graphs;
  for (const Measure& endpoints : context.read_measures("edges")) {
    std::vector<Edge> edges(endpoints.size());
    for (size_t i = 0; i < endpoints.size(); ++i) {
      edges[i] = {static_cast<Vertex>(endpoints.get_point(i)[0]),
                  static_cast<Vertex>(endpoints.get_point(i)[1])};
    }
    graphs.emplace_back(static_cast<size_t>(vertex_counts[graphs.size()]), std::move(edges));
  }
  time_diagrams(context, graphs, [times = context.read_doubles("time")](const Graph& graph) {
    using enum ExtendedDiagramType;
    return compute_extended_diagrams(graph, compute_heat_kernel_signatures(graph, times).front(),
                                     std::array{ord0, rel1, ext0, ext1});
  });
}

}  // namespace

BenchmarkList list_topology_benchmarks() {
  return {{"cech", benchmark_cech},
          {"rips", benchmark_rips},
          {"cubical", benchmark_cubical},
          {"dtm_grid", benchmark_dtm_grid},
          {"graph_persistence", benchmark_graph_persistence}};
}

}  // namespace ballast::bench
