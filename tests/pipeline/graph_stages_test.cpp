#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(graph_persistence_names_channels_by_part_and_time) {
  const StageFixture single_time =
      make_branched_loop().run_stages("{type: graph_persistence, parts: [Ext1, Ord0]}");
  BOOST_TEST(single_time.get_model_channels() == "Ext1 Ord0");
  const StageFixture two_times =
      make_branched_loop().run_stages("{type: graph_persistence, times: [0.1, 10], parts: Ext1}");
  BOOST_TEST(two_times.get_model_channels() == "Ext1_t0.1 Ext1_t10");
  BOOST_CHECK(two_times["Ext1_t10"] == single_time["Ext1"]);
  BOOST_CHECK(two_times["Ext1_t0.1"] != single_time["Ext1"]);
}

BOOST_AUTO_TEST_CASE(graph_persistence_filters_by_attribute) {
  const StageFixture height = make_branched_loop().run_stages(
      "{type: graph_persistence, function: attribute, attribute: height}");
  check_diagram_equals(height["Ord0"], {{1, 3}});
  check_diagram_equals(height["Rel1"], {{2, 5}});
}

BOOST_AUTO_TEST_CASE(graph_persistence_filters_by_degree) {
  const StageFixture degree =
      make_branched_loop().run_stages("{type: graph_persistence, function: degree}");
  check_diagram_equals(degree["Ext0"], {{1, 3}});
  check_diagram_equals(degree["Ext1"], {{2, 3}});
}

BOOST_AUTO_TEST_CASE(vertices_uses_available_attributes) {
  const StageFixture labelled = make_branched_loop().run_stages("vertices");
  BOOST_TEST(labelled.get_channel("vertices").axes ==
             (StringVector{"height", "hks_t0.1", "hks_t10", "degree"}));
  const StageFixture unlabelled =
      StageFixture().with_channel({"graph", Kind::graph}, Graph(4, {{0, 1}, {1, 2}, {2, 0}}));
  const StageFixture result = unlabelled.run_stages("{type: vertices, times: 1}, spectrum");
  check_diagram_equals(result["vertices"], {{0.482087, 2, 3}, {1, 0}});
  BOOST_CHECK(result["spectrum"] == (Measure{1, {0, 1.5}, {2, 2}}));
  BOOST_CHECK(
      make_branched_loop().run_stages("{type: vertices, times: ~, attributes: ~}")["vertices"] ==
      (Measure{1, {1, 2, 3}, {2, 2, 2}}));
  unlabelled.check_rejects("{type: vertices, attributes: label}", {"no column 'label'"});
  unlabelled.check_rejects("{type: vertices, times: ~, degree: false}", {"no coordinate"});
}
