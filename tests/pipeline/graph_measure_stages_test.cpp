#include <ballast/measure/edge_attributes.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/measure/vertex_features.hpp>

#include "pipeline/stage_fixture.hpp"

#include <algorithm>
#include <map>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Vertex v of the result is vertex `order[v]` of the graph that `seed` selects.
Graph make_random_labelled_graph(std::uint64_t seed, const std::vector<Vertex>& order) {
  Random random{Seed(seed)};
  std::vector<Edge> edges(order.size() * 3 / 2);
  Measure edge_labels{1};
  for (Edge& edge : edges) {
    edge = {order[random.uniform_index(order.size())], order[random.uniform_index(order.size())]};
    edge_labels.add({static_cast<double>(random.uniform_index(2))});
  }
  Graph graph(order.size(), edges);
  set_edge_attributes(graph, edges, edge_labels);
  graph.attributes = counting_measure(2, DoubleVector(2 * order.size()));
  for (const Vertex vertex : order) {
    graph.attributes.get_point(vertex)[0] = static_cast<double>(random.uniform_index(2));
    graph.attributes.get_point(vertex)[1] = random.normal();
  }
  return graph;
}

StageFixture make_labelled_fixture(Graph graph) {
  return StageFixture().with_channel({"graph", Kind::graph, {"label", "x", "edge.label"}},
                                     std::move(graph));
}

// The path 0 - 1 - 2, and the isolated vertex 3.
StageFixture make_labelled_path() {
  const std::vector<Edge> edges{{2, 1}, {0, 1}};
  Graph graph(4, edges);
  graph.attributes = counting_measure(2, {1, 6, 0, 0, 1, 3, 5, -2});
  set_edge_attributes(graph, edges, counting_measure(1, {8, 7}));
  return make_labelled_fixture(graph);
}

// Returns the unfolding tree of `vertex` as canonical text.
std::string format_unfolding_tree(const Graph& graph, Vertex vertex, size_t depth) {
  std::multiset<std::string> children;
  for (size_t i = 0; depth > 0 && i < graph.get_edges().size(); ++i) {
    const auto [a, b] = graph.get_edges()[i];
    if (a != vertex && b != vertex) continue;
    children.insert(std::to_string(graph.edge_attributes.coordinates[i]) +
                    format_unfolding_tree(graph, a == vertex ? b : a, depth - 1));
  }
  std::string text = "(" + std::to_string(graph.attributes.get_point(vertex)[0]);
  for (const std::string& child : children) text += "," + child;
  return text + ")";
}

}  // namespace

BOOST_AUTO_TEST_CASE(weisfeiler_lehman_colours_match_unfolding_trees_across_graphs) {
  for (size_t depth = 1; depth <= 3; ++depth) {
    // A class is identified by its count in each graph.
    std::map<std::string, DoubleVector> tree_counts;
    std::map<DoubleVector, DoubleVector> colour_counts;
    constexpr size_t graph_count = 6;
    const auto add_count = [](DoubleVector& counts, size_t graph_index, double count) {
      counts.resize(graph_count);
      counts[graph_index] += count;
    };
    for (size_t i = 0; i < graph_count; ++i) {
      const Graph graph = make_random_labelled_graph(i, make_iota<Vertex>(40));
      for (Vertex v = 0; v < 40; ++v)
        add_count(tree_counts[format_unfolding_tree(graph, v, depth)], i, 1);
      const StageFixture result = make_labelled_fixture(graph).run_stages("weisfeiler_lehman");
      const Measure& colours = result["depth" + std::to_string(depth) + "_colours"];
      for (size_t c = 0; c < colours.size(); ++c)
        add_count(colour_counts[{std::from_range, colours.get_point(c)}], i, colours.weights[c]);
    }
    std::multiset<DoubleVector> expected;
    std::multiset<DoubleVector> actual;
    for (const auto& entry : tree_counts) expected.insert(entry.second);
    for (const auto& entry : colour_counts) actual.insert(entry.second);
    BOOST_CHECK(actual == expected);
  }
}

BOOST_AUTO_TEST_CASE(weisfeiler_lehman_counts_labels_and_label_pairs) {
  const StageFixture result =
      make_labelled_path().run_stages("{type: weisfeiler_lehman, depth: 1}");
  BOOST_TEST(result.get_model_channels() == "labels label_pairs depth1_colours");
  BOOST_CHECK(result["labels"] == (Measure{1, {0, 1, 5}, {1, 2, 1}}));
  BOOST_CHECK(result["label_pairs"] == counting_measure(3, {0, 1, 7, 0, 1, 8}));
  BOOST_TEST(result.get_channel("depth1_colours").axes ==
             (StringVector{"label", "degree", "hash"}));
  const StageFixture unlabelled =
      make_labelled_path().run_stages("{type: weisfeiler_lehman, depth: 1, labels: ~}");
  BOOST_TEST(unlabelled.get_model_channels() == "depth1_colours");
  BOOST_TEST(unlabelled["depth1_colours"].weights == (DoubleVector{1, 2, 1}));
}

// Stored models refer to colours by their hashes.
BOOST_AUTO_TEST_CASE(weisfeiler_lehman_hashes_are_stable) {
  const StageFixture result = make_labelled_path().run_stages("weisfeiler_lehman");
  BOOST_TEST(result["depth2_colours"].get_point(0)[2] == 12203687);
}

BOOST_AUTO_TEST_CASE(rescaling_stages_skip_categorical_channels) {
  const std::string stages = "weisfeiler_lehman, edges";
  const StageFixture plain = make_labelled_path().run_stages(stages);
  const StageFixture rescaled = make_labelled_path().run_stages(stages + ", arcsinh");
  BOOST_CHECK(rescaled["depth1_colours"] == plain["depth1_colours"]);
  BOOST_CHECK(rescaled["edges"] != plain["edges"]);
}

BOOST_AUTO_TEST_CASE(graph_measures_do_not_depend_on_vertex_order) {
  std::vector<Vertex> order = make_iota<Vertex>(60);
  const auto compute_measures = [&] {
    Item item = make_labelled_fixture(make_random_labelled_graph(1, order))
                    .run_stages(
                        "weisfeiler_lehman, edges, {type: vertices, times: ~, structure: true, "
                        "one_hot: 2, hops: [1, 4]}")
                    .item;
    item.channels.erase("graph");
    return item;
  };
  const Item expected = compute_measures();
  Random(Seed(2)).shuffle(order);
  BOOST_CHECK(compute_measures() == expected);
}

BOOST_AUTO_TEST_CASE(vertices_propagates_attributes_and_label_indicators) {
  const StageFixture result = make_labelled_path().run_stages(
      "{type: vertices, times: ~, degree: false, one_hot: 1, hops: [2, 1]}");
  BOOST_TEST(result.get_channel("vertices").axes ==
             (StringVector{"label", "x", "label_is_0", "label_is_0_hop2", "label_is_0_hop1",
                           "x_hop2", "x_hop1"}));
  const std::vector<DoubleVector> expected{{0, 0, 1, 4.0 / 9, 1.0 / 3, 2.5, 3},
                                           {1, 3, 0, 5.0 / 12, 0.5, 2.25, 1.5},
                                           {1, 6, 0, 5.0 / 12, 0.5, 3, 3},
                                           {5, -2, 0, 0, 0, -2, -2}};
  for (size_t v = 0; v < expected.size(); ++v)
    BOOST_TEST(compute_squared_distance(result["vertices"].get_point(v), expected[v]) < 1e-24);
}

BOOST_AUTO_TEST_CASE(propagation_preserves_constants_of_any_magnitude) {
  const Graph graph = make_random_labelled_graph(3, make_iota<Vertex>(30));
  for (const double value : {-0x1.fp1023, 0x1p-1070, 3.0}) {
    const DoubleVector values(30, value);
    BOOST_TEST(propagate_values(graph, values, std::vector<size_t>{3}).front() == values);
  }
}

BOOST_AUTO_TEST_CASE(vertices_adds_structure) {
  // A triangle with a pendant vertex, and an isolated vertex.
  const StageFixture result =
      StageFixture()
          .with_channel({"graph", Kind::graph}, Graph(5, {{0, 1}, {1, 2}, {2, 0}, {2, 3}}))
          .run_stages("{type: vertices, times: ~, structure: true}");
  const DoubleVector expected{
      0, 0, 0, 0, 0, 1, 1, 3, 3, 0, 1, 4, 2, 2, 3, 0.5, 2, 4, 3, 1, 2, std::sqrt(2.0) / 3, 2, 4};
  BOOST_CHECK(result["vertices"] == (Measure{6, expected, {1, 1, 2, 1}}));
}

BOOST_AUTO_TEST_CASE(core_numbers_match_repeated_deletion) {
  const Graph graph = make_random_labelled_graph(4, make_iota<Vertex>(80));
  std::vector<Edge> edges(std::from_range, graph.get_edges());
  DoubleVector expected(80);
  for (size_t core = 1; !edges.empty();) {
    const std::vector<size_t> degrees = Graph(80, edges).compute_degrees();
    const auto is_outside = [&](Edge edge) {
      return std::min(degrees[edge.low], degrees[edge.high]) < core;
    };
    if (std::erase_if(edges, is_outside) > 0) continue;
    for (const auto [a, b] : edges) expected[a] = expected[b] = static_cast<double>(core);
    ++core;
  }
  BOOST_TEST(compute_core_numbers(graph) == expected);
}

BOOST_AUTO_TEST_CASE(edges_has_endpoint_and_edge_attributes) {
  const StageFixture result =
      make_labelled_path().run_stages("{type: edges, attributes: [x, edge.label]}");
  BOOST_TEST(result.get_channel("edges").axes ==
             (StringVector{"first_x", "first_degree", "second_x", "second_degree", "edge.label",
                           "gap_x"}));
  BOOST_CHECK(result["edges"] == counting_measure(6, {0, 2, 3, 1, 8, 3, 0, 2, 6, 1, 7, 6}));
  make_labelled_path().check_rejects("{type: edges, attributes: ~, degree: false}",
                                     {"no coordinate"});
  make_labelled_path().check_rejects("{type: vertices, attributes: edge.label}",
                                     {"no column 'edge.label'"});
}

BOOST_AUTO_TEST_CASE(missing_edge_attribute_fails_only_stages_that_read_it) {
  StageFixture fixture = make_labelled_path();
  conform_edge_attributes(fixture.item.get<Graph>("graph"), {"edge.other"}, {"edge.label"});
  fixture.check_rejects("weisfeiler_lehman", {"'edge.label' is required", "vertices 0 and 1"});
  BOOST_TEST(fixture.run_stages("vertices")["vertices"].size() == 4);
}
