#include <ballast/measure/transforms.hpp>
#include <ballast/topology/cech.hpp>
#include <ballast/topology/extended_persistence.hpp>

#include "topology/checks.hpp"

#include <map>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

using VertexSet = std::set<Index>;

struct Simplex {
  double value;
  VertexSet vertices;
};

// The standard reduction of the full boundary matrix.
std::vector<std::pair<Simplex, Simplex>> compute_reference_pairs(std::vector<Simplex> simplices) {
  std::ranges::stable_sort(simplices, {}, [](const Simplex& simplex) {
    return std::pair(simplex.value, simplex.vertices.size());
  });
  std::map<VertexSet, size_t> simplex_indices;
  std::map<size_t, std::set<size_t>> columns_by_pivot;
  std::vector<std::pair<Simplex, Simplex>> pairs;
  for (const Simplex& simplex : simplices) {
    std::set<size_t> column;
    for (const Index vertex : simplex.vertices) {
      VertexSet face = simplex.vertices;
      face.erase(vertex);
      if (!face.empty()) column.insert(simplex_indices.at(face));
    }
    simplex_indices.emplace(simplex.vertices, simplex_indices.size());
    while (!column.empty() && columns_by_pivot.contains(*column.rbegin())) {
      for (const size_t row : columns_by_pivot.at(*column.rbegin())) {
        if (column.erase(row) == 0) column.insert(row);
      }
    }
    if (column.empty()) continue;
    columns_by_pivot[*column.rbegin()] = column;
    pairs.emplace_back(simplices[*column.rbegin()], simplex);
  }
  return pairs;
}

using PersistencePairs = std::multiset<std::pair<VertexSet, VertexSet>>;

PersistencePairs to_persistence_pairs(const LocatedBars& bars) {
  PersistencePairs pairs;
  for (const auto& [bar, birth_vertices, death_vertices] : bars) {
    for (size_t copy = 0; copy < static_cast<size_t>(bar.multiplicity) && !death_vertices.empty();
         ++copy)
      pairs.insert({{birth_vertices.begin(), birth_vertices.end()},
                    {death_vertices.begin(), death_vertices.end()}});
  }
  return pairs;
}

std::vector<LocatedBars> compute_located_bars_or_empty(const Measure& cloud) {
  return compute_located_cech_bars(cloud).value_or(std::vector<LocatedBars>{});
}

void check_bars_match_diagram(const LocatedBars& bars, const Measure& diagram) {
  std::vector<double> multiplicities(diagram.size());
  for (const LocatedBar& located_bar : bars) {
    const size_t point_index = find_diagram_point(located_bar.bar, diagram);
    check_near(diagram.get_point(point_index), {located_bar.bar.birth, located_bar.bar.death});
    multiplicities[point_index] += located_bar.bar.multiplicity;
  }
  BOOST_TEST(multiplicities == diagram.weights);
}

// Reduces the extended filtration: the ascending pass, then the cone over the graph in descending
// order.
std::vector<PersistencePairs> compute_reference_extended_pairs(const Graph& graph,
                                                               const std::vector<double>& values) {
  const auto apex = static_cast<Index>(values.size());
  const std::vector<Index> order = argsort(values);
  const std::vector<Index> ranks = invert_permutation(order);
  const double max_value = 2.0 * apex;
  std::vector<Simplex> simplices{{-1, {apex}}};
  const auto add_coned_simplex = [&](Index a, Index b) {
    simplices.push_back({1.0 * std::max(ranks[a], ranks[b]), {a, b}});
    simplices.push_back({max_value - std::min(ranks[a], ranks[b]), {a, b, apex}});
  };
  for (Index vertex = 0; vertex < apex; ++vertex) add_coned_simplex(vertex, vertex);
  for (const auto [a, b] : graph.get_edges()) add_coned_simplex(a, b);
  std::vector<PersistencePairs> pairs_by_type(4);
  for (const auto& [first, second] : compute_reference_pairs(simplices)) {
    const auto to_rank = [&](double value) {
      return static_cast<size_t>(std::min(value, max_value - value));
    };
    const Index low = order[std::min(to_rank(first.value), to_rank(second.value))];
    const Index high = order[std::max(to_rank(first.value), to_rank(second.value))];
    const size_t type_index = !second.vertices.contains(apex) ? 0
                              : first.vertices.contains(apex) ? 1
                                                              : 1 + first.vertices.size();
    if (values[low] < values[high]) pairs_by_type[type_index].insert({{low}, {high}});
  }
  return pairs_by_type;
}

}  // namespace

BOOST_AUTO_TEST_CASE(located_cech_bars_match_full_cech_reduction) {
  Random random{Seed(100)};
  size_t cycle_count = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Measure cloud =
        make_random_cloud(random, 2 + random.uniform_index(16), trial % 8 == 0 ? 1 : 2);
    std::vector<Simplex> simplices;
    for (Index a = 0; a < cloud.size(); ++a) {
      for (Index b = 0; b <= a; ++b) {
        simplices.push_back({compute_enclosing_radius(cloud, {a, b}), {a, b}});
        for (Index c = 0; c < b && b < a; ++c)
          simplices.push_back({compute_enclosing_radius(cloud, {a, b, c}), {a, b, c}});
      }
    }
    std::vector<PersistencePairs> expected(2);
    for (const auto& [birth, death] : compute_reference_pairs(simplices)) {
      if (birth.value == death.value) continue;
      const size_t dimension = birth.vertices.size() - 1;
      expected[dimension].insert({dimension == 0 ? VertexSet{} : birth.vertices, death.vertices});
    }
    for (const size_t dimension : {0, 1})
      BOOST_CHECK(to_persistence_pairs(compute_located_bars_or_empty(cloud).at(dimension)) ==
                  expected[dimension]);
    cycle_count += expected[1].size();
  }
  BOOST_TEST(cycle_count > 50U);
}

BOOST_AUTO_TEST_CASE(located_cech_bars_are_consistent_with_diagram_under_ties) {
  Random random{Seed(101)};
  for (int trial = 0; trial < 40; ++trial) {
    Measure cloud = make_lattice_cloud(random, random.uniform_index(40), 2, 2 + trial % 5);
    for (double& coordinate : cloud.coordinates) coordinate = 0.1 * coordinate + 0.7;
    for (const size_t dimension : {0, 1}) {
      const LocatedBars bars = compute_located_bars_or_empty(cloud).at(dimension);
      check_bars_match_diagram(bars, compute_cech_diagrams(cloud, 1)[dimension]);
      for (const auto& [bar, birth_vertices, death_vertices] : bars) {
        if (!birth_vertices.empty())
          BOOST_TEST(is_near(compute_enclosing_radius(cloud, birth_vertices), bar.birth, 1e-9));
        if (!death_vertices.empty())
          BOOST_TEST(is_near(compute_enclosing_radius(cloud, death_vertices), bar.death, 1e-9));
      }
    }
  }
  BOOST_TEST(!compute_located_cech_bars(make_random_cloud(random, 10, 3)).has_value());
}

BOOST_AUTO_TEST_CASE(located_extended_bars_match_coned_filtration_reduction) {
  using enum ExtendedDiagramType;
  const std::vector diagram_types{ord0, rel1, ext0, ext1};
  Random random{Seed(102)};
  for (int trial = 0; trial < 100; ++trial) {
    const size_t vertex_count = 1 + random.uniform_index(14);
    std::vector<Edge> edges(random.uniform_index(2 * vertex_count));
    for (Edge& edge : edges)
      edge = {checked_cast<Vertex>(random.uniform_index(vertex_count)),
              checked_cast<Vertex>(random.uniform_index(vertex_count))};
    const Graph graph(vertex_count, edges);
    const std::vector<double> values =
        make_lattice_cloud(random, vertex_count, 1, 2 + trial).coordinates;
    const std::vector<PersistencePairs> expected = compute_reference_extended_pairs(graph, values);
    for (size_t p = 0; p < diagram_types.size(); ++p) {
      BOOST_CHECK(to_persistence_pairs(compute_located_extended_bars(
                      graph, values, diagram_types)[p]) == expected[p]);
      check_bars_match_diagram(
          compute_located_extended_bars(graph, values, diagram_types, ZeroLengthBars::keep)[p],
          compute_extended_diagrams(graph, values, diagram_types, ZeroLengthBars::keep)[p]);
    }
  }
}
