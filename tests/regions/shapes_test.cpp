#include <ballast/regions/exact_mass.hpp>
#include <ballast/regions/linear_filter.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shape_operations.hpp>

#include "regions/lattice.hpp"

#include <cmath>
#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

// One planar example of each shape, with its text.
const std::vector<std::pair<Region, std::string>> example_shapes{
    {{0, Ball{{0.5, 0}, 1}}, "points within 1 of (x 0.5, y 0)"},
    {{0, Box{{{1, -1, 0.5}}}}, "points with y in [-1, 0.5]"},
    {{0, SoftBall{{0.5, 0}, 1, 0.25}}, "points within 1 of (x 0.5, y 0), fading over 0.25"},
    {{0, HalfSpace{std::make_shared<LinearFilter>(LinearFilter{{0, 1}, {1, -0.5}}), {}, 0.3}},
     "points with x - 0.5 y >= 0.3"},
    {{0, Categories{{1}, {0}}}, "points with y = 0"},
};

RegionSpace make_planar_space() {
  return RegionSpace::from_samples({{"points", Kind::cloud, {"x", "y"}}},
                                   std::vector{make_corner_sample(2)});
}

RegionDescription describe_planar_region(const Region& region) {
  return make_identity_formatter(make_planar_space(), 0).describe_region(region);
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_shape_has_example) {
  std::set<std::string> names;
  for (const auto& [region, text] : example_shapes) names.insert(get_shape_name(region));
  BOOST_TEST(names.size() == std::variant_size_v<AnyShape>);
}

BOOST_AUTO_TEST_CASE(every_shape_round_trips_through_data_tree) {
  for (const auto& [region, text] : example_shapes) {
    const std::vector regions{region};
    BOOST_CHECK(deserialise_regions(to_tree(regions), make_planar_space().channels) == regions);
  }
}

BOOST_AUTO_TEST_CASE(every_shape_has_kernel_that_matches_exact_mass) {
  Random random{Seed(1)};
  const Measure measure = make_lattice_measure(2, 500, true, random);
  std::vector<Region> regions;
  for (const Weighting weighting : {Weighting::mass, Weighting::share, Weighting::mass}) {
    for (const auto& [region, text] : example_shapes)
      regions.push_back({0, region.shape, weighting});
  }
  const std::vector<float> masses = evaluate_masses(measure, regions, make_corner_sample(2));
  for (size_t r = 0; r < regions.size(); ++r)
    check_near(masses[r] / compute_exact_mass(regions[r], Kind::cloud, measure), 1, 1e-5);
}

BOOST_AUTO_TEST_CASE(every_shape_has_text) {
  for (const auto& [region, text] : example_shapes)
    BOOST_TEST(describe_planar_region(region).text == text);
}

BOOST_AUTO_TEST_CASE(box_describe_intersects_intervals_by_axis_name) {
  const auto bounds = describe_planar_region({0, Box{{{1, -1, 3}, {0}, {1, -infinity, 2}}}}).bounds;
  BOOST_TEST_REQUIRE(bounds.size() == 1U);
  BOOST_CHECK(bounds[0].axis == "y" && bounds[0].low == -1 && bounds[0].high == 2);
}

BOOST_AUTO_TEST_CASE(soft_ball_describe_gives_centre_radius_and_scale) {
  const RegionDescription description = describe_planar_region({0, SoftBall{{1, 2}, 3, 4}});
  BOOST_CHECK(description.centre == (DoubleVector{1, 2}) && description.radius == 3);
  BOOST_TEST(description.parameters.at("scale") == DoubleVector{4});
}

BOOST_AUTO_TEST_CASE(make_region_outline_draws_core_of_soft_ball) {
  const Polygon outline =
      make_region_outline({0, SoftBall{{1, 5, 2}, 3, 4}}, 0, 2).value_or(Polygon{});
  BOOST_TEST(outline.x.size() > 10U);
  for (size_t i = 0; i < outline.x.size(); ++i)
    check_near(std::hypot(outline.x[i] - 1, outline.y[i] - 2), 3);
}

BOOST_AUTO_TEST_CASE(compute_max_death_is_finite_only_for_bounded_support) {
  const Box box{{{0, 0, 2}, {1, 0, 3}}};
  BOOST_TEST(compute_max_death({0, box}, Kind::diagram) == 3);
  BOOST_TEST(compute_max_death({0, box}, Kind::rotated_diagram) == 5);
  BOOST_TEST(compute_max_death({0, Ball{{1, 2}, 3}}, Kind::diagram) == 5);
  BOOST_TEST(compute_max_death({0, box, Weighting::share}, Kind::diagram) == infinity);
  BOOST_TEST(compute_max_death({0, SoftBall{{1, 2}, 3, 4}}, Kind::diagram) == infinity);
}
