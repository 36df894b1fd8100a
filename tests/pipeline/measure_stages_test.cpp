#include "pipeline/stage_fixture.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(merge_sums_weights_of_equal_points) {
  const StageFixture merged = make_diagrams().run_stages("merge");
  BOOST_TEST(merged.get_model_channels() == "diagram");
  check_diagram_equals(merged["diagram"], {{0, 1, 3}, {0, 3}, {0, infinity}, {2, 4, 5}});
  BOOST_TEST(
      make_diagrams().run_stages("{type: merge, into: all, keep: true}").get_model_channels() ==
      "H0 H1 all");
  BOOST_TEST(make_diagrams().run_stages("{type: merge, into: H0}")["H0"].compute_mass() == 10);
}

BOOST_AUTO_TEST_CASE(distinct_counts_each_point_once) {
  const StageFixture repeated = StageFixture().with_channel(
      {"points", Kind::cloud, {"x", "y"}}, Measure{2, {1, 5, 0, 7, 1, 2, 1, 5}, {1, 2, 1, 4}});
  check_diagram_equals(repeated.run_stages("distinct")["points"], {{0, 7}, {1, 2}, {1, 5}});
}

BOOST_AUTO_TEST_CASE(normalise_mass_scales_weights_to_sum_one) {
  const StageFixture repeated = StageFixture().with_channel(
      {"points", Kind::cloud, {"x", "y"}}, Measure{2, {1, 5, 0, 7, 1, 2, 1, 5}, {1, 2, 1, 4}});
  check_near(repeated.run_stages("normalise_mass")["points"].weights, {0.125, 0.25, 0.125, 0.5});
}

BOOST_AUTO_TEST_CASE(subsample_is_seeded_and_mass_preserving) {
  Random random{Seed(2)};
  const StageFixture cloud = StageFixture().with_channel({"points", Kind::cloud, {"x"}},
                                                         make_random_cloud(random, 100, 1));
  const std::string stage = "{type: subsample, points: 8}";
  const Measure sample = cloud.run_stages(stage)["points"];
  check_near(sample.weights, DoubleVector(8, 12.5));
  BOOST_CHECK(cloud.run_stages(stage)["points"] == sample);
  BOOST_CHECK(cloud.run_stages(stage, Seed(2))["points"] != sample);
  BOOST_CHECK(make_square().run_stages(stage).item == make_square().item);
}
