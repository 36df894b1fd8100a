#include <ballast/core/threads.hpp>
#include <ballast/measure/neighbourhoods.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/topology/cubical.hpp>
#include <ballast/topology/distance_to_measure.hpp>
#include <ballast/topology/eigenvalues.hpp>
#include <ballast/topology/extended_persistence.hpp>
#include <ballast/topology/heat_kernel.hpp>
#include <ballast/topology/spectrum.hpp>
#include <ballast/topology/twin_quotient.hpp>

#include "support/simd_targets.hpp"
#include "topology/checks.hpp"
#include "topology/oracles.hpp"

#include <array>
#include <numbers>
#include <numeric>
#include <ranges>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

constexpr std::array all_diagram_types{ExtendedDiagramType::ord0, ExtendedDiagramType::rel1,
                                       ExtendedDiagramType::ext0, ExtendedDiagramType::ext1};

// A union of random cliques, like a collaboration graph; `clique_size` 2 gives a plain random
// graph.
Graph make_random_graph(Random& random, size_t vertex_count, size_t clique_count,
                        size_t clique_size) {
  std::vector<Edge> edges;
  for (size_t i = 0; i < clique_count; ++i) {
    const std::vector<size_t> members = random.sample_indices(clique_size, vertex_count);
    for (const size_t a : members) {
      for (const size_t b : members)
        edges.push_back({checked_cast<Vertex>(a), checked_cast<Vertex>(b)});
    }
  }
  return {vertex_count, edges};
}

// Sparse and dense, with and without twins, isolated vertices and several components.
std::vector<Graph> make_test_graphs(Random& random) {
  std::vector<Graph> graphs;
  for (const size_t size : {2, 3, 7, 16, 33, 70, 140}) {
    graphs.push_back(make_random_graph(random, size, size / 2, 2));
    graphs.push_back(make_random_graph(random, size, 2 * size, 2));
    graphs.push_back(make_random_graph(random, size, size * size / 12, 2));
    graphs.push_back(make_random_graph(random, size, 4, size / 3));
  }
  return graphs;
}

Graph make_cycle(Vertex length) {
  std::vector<Edge> edges(length);
  for (Vertex i = 0; i < length; ++i) edges[i] = {i, (i + 1) % length};
  return {length, edges};
}

Graph make_shuffled_hypercube(Vertex dimension) {
  std::vector<Vertex> vertex_ids = make_iota<Vertex>(1 << dimension);
  Random(Seed(8)).shuffle(vertex_ids);
  std::vector<Edge> edges;
  for (Vertex vertex = 0; vertex < vertex_ids.size(); ++vertex) {
    for (Vertex axis = 0; axis < dimension; ++axis)
      edges.push_back({vertex_ids[vertex], vertex_ids[vertex ^ 1U << axis]});
  }
  return {vertex_ids.size(), edges};
}

std::vector<double> compute_signature(const Graph& graph, double time) {
  return compute_heat_kernel_signatures(graph, std::array{time}).front();
}

}  // namespace

BOOST_AUTO_TEST_SUITE(graphs)

BOOST_AUTO_TEST_CASE(extended_diagrams_of_cycle_with_branches_match_known_values) {
  const Graph graph(6, {{0, 1}, {1, 3}, {0, 2}, {2, 3}, {2, 4}, {1, 5}});
  const auto diagrams =
      compute_extended_diagrams(graph, std::array{0., 2., 3., 6., 1., 5.}, all_diagram_types);
  check_diagram_equals(diagrams[0], {{1, 3}});
  check_diagram_equals(diagrams[1], {{2, 5}});
  check_diagram_equals(diagrams[2], {{0, 6}});
  check_diagram_equals(diagrams[3], {{0, 6}});
}

BOOST_AUTO_TEST_CASE(extended_diagrams_match_gudhi) {
  Random random{Seed(1)};
  for (const Graph& graph : make_test_graphs(random)) {
    for (const double level_count : {3.0, 10.0, 1e6}) {
      const auto values =
          make_lattice_cloud(random, graph.get_vertex_count(), 1, level_count).coordinates;
      const auto actual = compute_extended_diagrams(graph, values, all_diagram_types);
      const auto expected = oracle::compute_extended_bars(graph, values);
      for (size_t type_index = 0; type_index < all_diagram_types.size(); ++type_index) {
        check_diagram_matches(actual[type_index], expected[type_index], 1e-6);
        BOOST_CHECK(
            compute_extended_diagrams(graph, values, {&all_diagram_types[type_index], 1})[0] ==
            actual[type_index]);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(extended_diagrams_keep_zero_length_components_and_cycles) {
  Random random{Seed(7)};
  for (const Graph& graph : make_test_graphs(random)) {
    const auto values = make_lattice_cloud(random, graph.get_vertex_count(), 1, 3).coordinates;
    const auto diagrams =
        compute_extended_diagrams(graph, values, all_diagram_types, ZeroLengthBars::keep);
    // Euler characteristic: components - cycles = vertices - edges.
    BOOST_TEST(diagrams[2].compute_mass() - diagrams[3].compute_mass() ==
               static_cast<double>(graph.get_vertex_count()) -
                   static_cast<double>(graph.get_edges().size()));
    BOOST_CHECK(diagrams[0] == compute_extended_diagrams(graph, values, all_diagram_types)[0]);
  }
}

BOOST_AUTO_TEST_CASE(clustering_coefficients_and_neighbour_means_match_known_values) {
  const Graph graph(6, {{0, 1}, {0, 2}, {1, 2}, {1, 3}, {2, 3}, {3, 4}});
  check_near(compute_clustering_coefficients(graph), {1, 2.0 / 3, 2.0 / 3, 1.0 / 3, 0, 0}, 1e-15);
  check_near(compute_neighbour_means(graph, std::array{0., 1., 2., 3., 4., 5.}),
             {1.5, 5.0 / 3, 4.0 / 3, 7.0 / 3, 3, 5}, 1e-15);
}

BOOST_AUTO_TEST_CASE(heat_kernel_signatures_match_eigendecomposition) {
  Random random{Seed(2)};
  const std::array times{1e-9, 0.1, 1.0, 10.0, 300.0, max_diffusion_time};
  for (const Graph& graph : make_test_graphs(random)) {
    const auto actual = compute_heat_kernel_signatures(graph, times);
    for (size_t i = 0; i < times.size(); ++i) {
      check_near(actual[i], oracle::compute_heat_kernel_signature(graph, times[i]), 1e-10);
    }
  }
}

BOOST_AUTO_TEST_CASE(heat_kernel_signatures_are_constant_on_cycles) {
  check_near(compute_signature(make_cycle(3), 1), {0.482087, 0.482087, 0.482087}, 1e-6);
  for (const Vertex length : {3, 11, 2500}) {
    const std::vector<double> values = compute_signature(make_cycle(length), 10);
    BOOST_TEST(std::set(values.begin(), values.end()).size() == 1U);
    for (const Measure& diagram :
         compute_extended_diagrams(make_cycle(length), values, all_diagram_types)) {
      check_diagram_equals(diagram, {});
    }
  }
  // On the infinite path graph, the signature is exp(-t) I_0(t).
  BOOST_TEST(is_near(compute_signature(make_cycle(2500), 10)[0], 0.1278333371634286, 1e-14));
}

// The signatures are small, and come from long sums whose order differs between vertices.
BOOST_AUTO_TEST_CASE(heat_kernel_signatures_of_hypercube_match_closed_form) {
  constexpr Vertex dimension = 12;
  const std::array times{1.0, 10.0, 100.0};
  const auto actual = compute_heat_kernel_signatures(make_shuffled_hypercube(dimension), times);
  for (size_t i = 0; i < times.size(); ++i) {
    BOOST_TEST(std::set(actual[i].begin(), actual[i].end()).size() == 1U);
    const double expected = std::pow((1 + std::exp(-2 * times[i] / dimension)) / 2, dimension);
    BOOST_TEST(std::abs(actual[i][0] - expected) < 1e-14);
  }
}

BOOST_AUTO_TEST_CASE(graph_deduplicates_edges_at_any_density) {
  Random random{Seed(6)};
  constexpr size_t vertex_count = 130;
  for (const size_t edge_count : {0, 100, 389, 390, 20'000}) {
    std::vector<Edge> input_edges;
    std::set<Edge> expected;
    while (input_edges.size() < edge_count) {
      const auto a = checked_cast<Vertex>(random.uniform_index(vertex_count)),
                 b = checked_cast<Vertex>(random.uniform_index(vertex_count));
      input_edges.push_back({a, b});
      if (a != b) expected.insert({std::min(a, b), std::max(a, b)});
    }
    BOOST_TEST(std::ranges::equal(Graph(vertex_count, input_edges).get_edges(), expected));
  }
}

BOOST_AUTO_TEST_CASE(laplacian_spectrum_weights_eigenvalues_by_multiplicity) {
  BOOST_CHECK(compute_laplacian_spectrum(make_cycle(6)) ==
              (Measure{1, {0, 0.5, 1.5, 2}, {1, 2, 2, 1}}));
  BOOST_TEST(compute_laplacian_spectrum(Graph(0, {})).size() == 0U);
}

BOOST_AUTO_TEST_CASE(laplacian_spectrum_rejects_oversized_graphs) {
  std::vector<Edge> edges = std::ranges::to<std::vector>(make_cycle(9000).get_edges());
  edges.push_back({9000, 9001});  // twins
  check_throws_input_error([&] { compute_laplacian_spectrum(Graph(9002, edges)); },
                           {"9002 vertices with 9000 distinct", "at most 8192"});
}

BOOST_AUTO_TEST_CASE(laplacian_spectrum_matches_eigen) {
  Random random{Seed(5)};
  for (const Graph& graph : make_test_graphs(random)) {
    const Measure spectrum = compute_laplacian_spectrum(graph);
    std::vector<double> eigenvalues;
    for (size_t i = 0; i < spectrum.size(); ++i) {
      eigenvalues.insert(eigenvalues.end(), static_cast<size_t>(spectrum.weights[i]),
                         spectrum.get_point(i)[0]);
    }
    check_near(eigenvalues, oracle::compute_eigenvalues(graph), 1e-9);
  }
}

// These matrices have low rank or few distinct eigenvalues, so entire panels cancel to rounding
// error.
BOOST_AUTO_TEST_CASE(laplacian_spectrum_of_large_graphs_matches_closed_form) {
  BOOST_CHECK(
      compute_laplacian_spectrum(make_shuffled_hypercube(8)) ==
      (Measure{1, {0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 1.75, 2}, {1, 8, 28, 56, 70, 56, 28, 8, 1}}));
  for (const Vertex hub_count : {1, 5, 150}) {
    std::vector<Edge> edges;
    for (Vertex leaf = hub_count; leaf < 403; ++leaf) {
      for (Vertex hub = 0; hub < hub_count; ++hub) edges.push_back({hub, leaf});
    }
    BOOST_CHECK(compute_laplacian_spectrum({403, edges}) == (Measure{1, {0, 1, 2}, {1, 401, 1}}));
  }
  std::vector<double> cosines(251);
  for (size_t k = 0; k < cosines.size(); ++k)
    cosines[k] = 1 - std::cos(2 * std::numbers::pi * divide_as_double(k, 501));
  check_near(compute_laplacian_spectrum(make_cycle(501)).coordinates, cosines, 1e-9);
}

BOOST_AUTO_TEST_CASE(reductions_of_large_graphs_preserve_spectrum_and_signatures) {
  // The disjoint union of small graphs with true and false twins.
  Random random{Seed(6)};
  std::vector<Edge> edges;
  std::vector<double> expected_signature;
  Measure expected_spectrum{1};
  for (const Graph& graph : make_test_graphs(random)) {
    const auto offset = checked_cast<Vertex>(expected_signature.size());
    for (const auto [a, b] : graph.get_edges()) edges.push_back({offset + a, offset + b});
    expected_signature.append_range(compute_signature(graph, 3));
    append_points(expected_spectrum, compute_laplacian_spectrum(graph));
  }
  const Graph graph(expected_signature.size(), edges);
  BOOST_REQUIRE(TwinQuotient(graph).classes.size() > max_small_graph_size);
  check_near(compute_signature(graph, 3), expected_signature, 1e-10);
  merge_duplicate_points(expected_spectrum);
  BOOST_CHECK(compute_laplacian_spectrum(graph) == expected_spectrum);
}

BOOST_AUTO_TEST_CASE(estimated_spectrum_of_cycle_follows_arcsine_law) {
  const Measure spectrum = compute_laplacian_spectrum(make_cycle(9000), 12);
  double mass = 0;
  for (size_t i = 0; i < spectrum.size(); ++i) {
    const double expected = std::acos(1 - spectrum.coordinates[i]) / std::numbers::pi;
    BOOST_TEST(std::abs((mass + spectrum.weights[i] / 2) / 9000 - expected) < 0.008);
    mass += spectrum.weights[i];
  }
  BOOST_TEST(std::abs(mass - 9000) < 1e-6);
}

BOOST_AUTO_TEST_CASE(estimated_spectrum_of_hypercube_has_binomial_masses) {
  const Measure spectrum = compute_laplacian_spectrum(make_shuffled_hypercube(10), 64);
  std::vector<double> masses(11);
  for (size_t i = 0; i < spectrum.size(); ++i)
    masses[static_cast<size_t>(std::lround(5 * spectrum.coordinates[i]))] += spectrum.weights[i];
  const std::array expected{1, 10, 45, 120, 210, 252, 210, 120, 45, 10, 1};
  for (size_t k = 0; k < masses.size(); ++k)
    BOOST_TEST(std::abs(masses[k] - expected[k]) < 0.6 * std::sqrt(expected[k]));
}

BOOST_AUTO_TEST_CASE(heat_kernel_signatures_handle_isolated_vertices_and_empty_graphs) {
  BOOST_TEST(compute_signature(Graph(3, {{0, 1}, {2, 2}}), 10)[2] == 1);
  BOOST_TEST(compute_signature(Graph(0, {}), 10).empty());
}

BOOST_AUTO_TEST_CASE(extended_diagrams_of_empty_graph_are_empty) {
  for (const Measure& diagram : compute_extended_diagrams(Graph(0, {}), {}, all_diagram_types)) {
    check_diagram_equals(diagram, {});
  }
}

BOOST_AUTO_TEST_CASE(heat_kernel_signatures_reject_oversized_graphs) {
  check_throws_input_error([] { compute_signature(Graph(100'001, {}), 1); },
                           {"100001 vertices", "degree"});
}

BOOST_AUTO_TEST_CASE(extended_diagrams_are_invariant_under_vertex_relabelling) {
  Random random{Seed(3)};
  for (const Graph& graph : make_test_graphs(random)) {
    std::vector<Vertex> vertex_ids(graph.get_vertex_count());
    std::ranges::iota(vertex_ids, 0);
    random.shuffle(vertex_ids);
    std::vector<Edge> edges;
    for (const auto [a, b] : graph.get_edges()) edges.push_back({vertex_ids[a], vertex_ids[b]});
    const Graph relabelled(graph.get_vertex_count(), edges);
    for (const double time : {0.1, 10.0}) {
      const auto before =
          compute_extended_diagrams(graph, compute_signature(graph, time), all_diagram_types);
      const auto after = compute_extended_diagrams(relabelled, compute_signature(relabelled, time),
                                                   all_diagram_types);
      for (size_t i = 0; i < before.size(); ++i)
        check_diagram_equals(after[i], to_bars(before[i]), 1e-9);
    }
  }
}

BOOST_AUTO_TEST_CASE(topology_results_are_bit_identical_across_threads_and_simd_targets) {
  Random random{Seed(4)};
  const Graph dense = make_random_graph(random, 45, 300, 2);
  const Graph sparse = make_random_graph(random, 301, 500, 2);
  const Measure cloud = make_random_cloud(random, 203, 2);
  // These calls exercise every SIMD kernel.
  const auto compute_results = [&] {
    const Image image = compute_distance_to_measure(cloud, compute_bounding_box(cloud), 23,
                                                    std::array{size_t{3}})[0];
    return std::tuple(compute_signature(dense, 10), compute_signature(sparse, 10), image,
                      compute_cubical_diagrams(image, 1),
                      compute_eigenvalues(TwinQuotient(dense).adjacency));
  };
  const ExecutionScope one_thread(1);
  const auto expected = compute_results();
  const ExecutionScope two_threads(2);
  for_each_simd_target([&] { BOOST_CHECK(compute_results() == expected); });
}

BOOST_AUTO_TEST_SUITE_END()
