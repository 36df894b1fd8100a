#include <ballast/config/yaml.hpp>
#include <ballast/pipeline/provenance.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include "topology/checks.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

struct ProvenanceFixture {
  Channels input;
  Item item;
  Pipeline pipeline;
  Provenance provenance;
  RegionSpace space;

  ProvenanceFixture(const Channel& channel, Item::Value value, const std::string& stages,
                    const DataTree& fitted = {})
      : input{channel},
        item(make_item(channel.name, std::move(value))),
        pipeline(make_stage_list_type().resolve(parse_yaml(stages, "test.yaml")), input, Seed(100)),
        provenance(pipeline, item, "item", fitted),
        space{pipeline.get_output_channels(),
              std::vector<CoordinateTransform>(pipeline.get_output_channels().size(), {{0, 0}})} {}

  [[nodiscard]] StringVector format_origins(const Region& region) const {
    StringVector lines;
    for (const auto& origin : provenance.find_bars_in_region(space, region))
      lines.push_back(format_bar_origin(origin, input));
    return lines;
  }
};

Channel make_planar_channel() { return {"points", Kind::cloud, {"x", "y"}}; }

std::vector<Index> to_input_indices(const Provenance::BarOrigin& origin,
                                    const std::vector<Index>& vertices) {
  std::vector<Index> indices;
  indices.reserve(vertices.size());
  for (const Index vertex : vertices)
    indices.push_back(origin.filtration_input->point_references.at(vertex).index);
  return indices;
}

}  // namespace

BOOST_AUTO_TEST_CASE(provenance_origins_match_region_mass_and_bar_values) {
  Random random{Seed(100)};
  for (const std::string stages :
       {"[cech]", "[cech, merge, birth_persistence]",
        "[{type: subsample, points: 40}, {type: columns, pick: [y, x]}, cech, birth_persistence]",
        "[distinct, cech, birth_persistence, {type: infinite_bars, cap: largest}, merge]",
        "[cech, {type: most_persistent, points: 5, prefix: top_}, infinite_bars, distinct]",
        "[{type: cech, prefix: c}, {type: merge, keep: true}, {type: infinite_bars, cap: 0.2}]"}) {
    BOOST_TEST_CONTEXT(stages) {
      const Measure cloud = make_random_cloud(random, 80, 2);
      const ProvenanceFixture fixture(make_planar_channel(), cloud, stages);
      size_t origin_count = 0;
      for (int trial = 0; trial < 30; ++trial) {
        Region region{random.uniform_index(fixture.space.channels.size()),
                      Ball{{random.uniform(0, 0.1), random.uniform(0, 0.15)}, 0.06}};
        if (trial % 2 == 0) region.shape = Box{{{1, random.uniform(0, 0.15)}}};
        const auto origins = fixture.provenance.find_bars_in_region(fixture.space, region);
        BOOST_TEST(origins.size() ==
                   MassEvaluator(fixture.space, {&region, 1}).evaluate(fixture.item)[0]);
        origin_count += origins.size();
        for (const auto& origin : origins) {
          BOOST_TEST(is_near(
              compute_enclosing_radius(cloud, to_input_indices(origin, origin.birth_vertices)),
              origin.bar.birth, 1e-9));
          if (origin.bar.death == infinity) continue;
          BOOST_TEST(is_near(
              compute_enclosing_radius(cloud, to_input_indices(origin, origin.death_vertices)),
              origin.bar.death, 1e-9));
        }
      }
      BOOST_TEST(origin_count > 50U);
    }
  }
}

BOOST_AUTO_TEST_CASE(provenance_traces_bars_through_scaling_and_weighting) {
  // Standardising halves x, which makes the triangle of the last three points acute.
  const Measure cloud = counting_measure(2, {40, 0, 0, 0, 12, 0, 6, 4});
  DataTree fitted;
  fitted.groups["0"].arrays["points"] = {DoubleVector{0, 0, 2, 1}};
  const ProvenanceFixture fixture(
      make_planar_channel(), cloud,
      "[standardise, cech, merge, birth_persistence, persistence_weight, "
      "normalise_mass]",
      fitted);
  const StringVector expected{"H1 (3, 3.125): born at points 2, 3; dies at points 2, 3, 4"};
  BOOST_TEST(fixture.format_origins({0, Ball{{3, 0.125}, 0.01}}) == expected);
  BOOST_TEST(fixture.format_origins({0, SoftBall{{3, 0.125}, 0.01, 10}, Weighting::persistence}) ==
             expected);
  BOOST_TEST(fixture.format_origins({0, Box{{{1, 6}}}}) ==
             (StringVector{"H0 (0, inf): never dies", "H0 (0, 7): dies at points 1, 3"}));
}

BOOST_AUTO_TEST_CASE(provenance_names_graph_vertices) {
  Graph graph(6, {{0, 1}, {1, 3}, {0, 2}, {2, 3}, {2, 4}, {1, 5}});
  graph.attributes = counting_measure(1, {0, 2, 3, 6, 1, 5});
  const ProvenanceFixture fixture(
      {"graph", Kind::graph, {"f"}}, graph,
      "[{type: graph_persistence, function: attribute, attribute: f}, merge]");
  BOOST_TEST(fixture.format_origins({0, Box{}}) ==
             (StringVector{"Ext0 (0, 6): born at vertex 1; dies at vertex 4",
                           "Ext1 (0, 6): born at vertex 1; dies at vertex 4",
                           "Rel1 (2, 5): born at vertex 2; dies at vertex 6",
                           "Ord0 (1, 3): born at vertex 5; dies at vertex 3"}));
}

BOOST_AUTO_TEST_CASE(provenance_names_points_of_derived_cloud) {
  const ProvenanceFixture series(
      {"series", Kind::series, {"x"}}, counting_measure(1, {0, 0, 2}),
      "[{type: steps, delays: [1]}, {type: cech, from: steps}, infinite_bars]");
  BOOST_TEST(series.format_origins({0, Box{}}) ==
             StringVector{"H0 (0, 1): dies at points 1 of steps, 2 of steps"});
}

BOOST_AUTO_TEST_CASE(provenance_is_empty_for_rips) {
  BOOST_TEST(ProvenanceFixture(make_planar_channel(), counting_measure(2, {0, 0, 1, 1}), "[rips]")
                 .format_origins({0, Box{}})
                 .empty());
}
