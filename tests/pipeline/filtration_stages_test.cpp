#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(cech_consumes_source_by_default) {
  const StageFixture default_dimensions = make_square().run_stages("cech");
  BOOST_TEST(default_dimensions.get_model_channels() == "H0 H1");
  BOOST_TEST(default_dimensions.get_channel("H1").unit == "radius");
  check_diagram_equals(default_dimensions["H0"], {{0, 1, 3}, {0, infinity}});
}

BOOST_AUTO_TEST_CASE(cech_applies_dimensions_keep_and_prefix_options) {
  const StageFixture single_dimension =
      make_square().run_stages("{type: cech, dimensions: 1, keep: true, prefix: c_}");
  BOOST_TEST(single_dimension.get_model_channels() == "points c_H1");
  check_diagram_equals(single_dimension["c_H1"], {{1, std::sqrt(2)}});
}

BOOST_AUTO_TEST_CASE(rips_threshold_makes_bars_infinite) {
  check_diagram_equals(make_square().run_stages("{type: rips, threshold: 2.5}")["H1"],
                       {{2, infinity}});
}

BOOST_AUTO_TEST_CASE(rips_accepts_distance_matrix) {
  const StageFixture matrix =
      StageFixture()
          .with_channel({"distances", Kind::distances}, DistanceMatrix{3, {1, 5, 2}})
          .run_stages("rips");
  check_diagram_equals(matrix["H0"], {{0, 1}, {0, 2}, {0, infinity}});
  BOOST_TEST(matrix.get_channel("H0").unit == "diameter");
}

BOOST_AUTO_TEST_CASE(cubical_computes_sublevel_and_superlevel_diagrams) {
  const StageFixture image =
      StageFixture().with_channel({"image", Kind::image}, Image{{4}, {1, 5, 2, 4}});
  check_diagram_equals(image.run_stages("cubical")["H0"], {{1, infinity}, {2, 5}});
  check_diagram_equals(image.run_stages("{type: cubical, sets: superlevel}")["H0"],
                       {{-5, infinity}, {-4, -2}});
}

BOOST_AUTO_TEST_CASE(cubical_accepts_only_single_column_series) {
  check_diagram_equals(make_series().run_stages("{type: columns, pick: a}, cubical")["H0"],
                       {{1, infinity}, {2, 4}});
  make_series().check_rejects("cubical", {"'series' has 2", "'columns'"});
}
