#include <ballast/measure/transforms.hpp>
#include <ballast/report/graph_layout.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

struct Spring {
  Vertex a;
  Vertex b;
  double length;
};

// Returns one spring per pair of vertices. Pairs in different components get the longest
// shortest-path distance plus 1.
std::vector<Spring> make_springs(const Graph& graph) {
  std::vector<std::vector<Vertex>> neighbours(graph.get_vertex_count());
  for (const auto [a, b] : graph.get_edges()) {
    neighbours[a].push_back(b);
    neighbours[b].push_back(a);
  }
  std::vector<Spring> springs;
  double max_distance = 0;
  for (Vertex start = 0; start < neighbours.size(); ++start) {
    std::vector<double> distances(neighbours.size(), infinity);
    distances[start] = 0;
    std::vector<Vertex> queue{start};
    for (size_t queue_index = 0; queue_index < queue.size(); ++queue_index) {
      for (const Vertex other : neighbours[queue[queue_index]]) {
        if (distances[other] < infinity) continue;
        distances[other] = distances[queue[queue_index]] + 1;
        queue.push_back(other);
      }
    }
    max_distance = std::max(max_distance, distances[queue.back()]);
    for (Vertex other = 0; other < start; ++other)
      springs.push_back({start, other, distances[other]});
  }
  for (Spring& spring : springs) spring.length = std::min(spring.length, max_distance + 1);
  return springs;
}

}  // namespace

// Minimises the stress by stochastic gradient descent: relaxes one spring at a time, with weight 1
// / length^2 and a decaying step size.
Measure compute_graph_layout(const Graph& graph) {
  constexpr int epoch_count = 40;
  constexpr double final_step_size = 0.05;
  Random random{Seed(0)};
  Measure positions{2};
  while (positions.size() < graph.get_vertex_count())
    positions.add({random.uniform(), random.uniform()});
  std::vector<Spring> springs = make_springs(graph);
  if (springs.empty()) return positions;
  const double initial_step_size =
      std::pow(std::ranges::max(springs, {}, &Spring::length).length, 2);
  for (int epoch = 0; epoch <= epoch_count; ++epoch) {
    const double step_size = initial_step_size * std::pow(final_step_size / initial_step_size,
                                                          divide_as_double(epoch, epoch_count));
    random.shuffle(springs);
    for (const auto [a, b, length] : springs) {
      const double distance =
          std::sqrt(compute_squared_distance(positions.get_point(a), positions.get_point(b)));
      if (distance == 0) continue;
      const double relaxation =
          std::min(step_size / (length * length), 1.0) * (1 - length / distance) / 2;
      for (size_t axis = 0; axis < 2; ++axis) {
        const double shift =
            relaxation * (positions.get_point(b)[axis] - positions.get_point(a)[axis]);
        positions.get_point(a)[axis] += shift;
        positions.get_point(b)[axis] -= shift;
      }
    }
  }
  return positions;
}

}  // namespace ballast
