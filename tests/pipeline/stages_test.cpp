#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(invalid_pipeline_reports_cause_and_hint) {
  make_square().check_rejects("cech, cech",
                              {"test.yaml:1:", "'H0', which already exists", "'prefix'"});
  make_square().check_rejects("merge", {"reads a diagram", "points (cloud)"});
  make_square().check_rejects("cech, {type: distinct, channels: H2}", {"no channel 'H2'", "H1"});
  make_square().check_rejects("{type: cech, from: points, prefix: a/}", {"invalid channel name"});
  make_diagrams().check_rejects(
      "{type: birth_persistence, channels: H0}, merge",
      {"cannot merge 'H0' (birth, persistence) with 'H1' (birth, death)"});
  make_branched_loop().check_rejects("{type: graph_persistence, function: attribute}",
                                     {"must be set together"});
  make_branched_loop().check_rejects(
      "{type: graph_persistence, function: attribute, attribute: hight}",
      {"no column 'hight'", "height"});
}

BOOST_AUTO_TEST_CASE(prefix_option_writes_modified_copy) {
  const StageFixture with_copies =
      make_diagrams().run_stages("{type: persistence_weight, power: 2, prefix: w}");
  BOOST_TEST(with_copies.get_model_channels() == "H0 H1 wH0 wH1");
  BOOST_CHECK(with_copies["H0"] == make_diagrams()["H0"]);
  check_diagram_equals(with_copies["wH0"], {{0, 1, 2}, {0, 3, 9}, {0, infinity, 9}});
}

BOOST_AUTO_TEST_CASE(stages_accept_empty_cloud) {
  const StageFixture empty =
      StageFixture()
          .with_channel({"points", Kind::cloud, {"x", "y"}}, Measure{2})
          .run_stages(
              "dtm, dtm_grid, cubical, {type: rips, prefix: r}, {type: cech, prefix: c}, "
              "{type: infinite_bars, cap: largest}, merge, "
              "birth_persistence, persistence_weight, "
              "distinct, normalise_mass");
  check_diagram_equals(empty["diagram"], {});
}
