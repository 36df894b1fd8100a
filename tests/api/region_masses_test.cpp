#include "api/samples.hpp"
#include "support/support.hpp"

#include <set>

using namespace ballast;
using namespace ballast::testing;

namespace {

// Counts the points of a 2D `cloud` in `box`, widened by `margin` on every side.
double count_points_in_box(const Measure& cloud, const RegionDescription& box, double margin) {
  double count = 0;
  for (size_t point = 0; point < cloud.size(); ++point) {
    const auto contains_point = [&](const RegionDescription::AxisBounds& bounds) {
      const double value = cloud.get_point(point)[bounds.axis == box.axes[0] ? 0 : 1];
      return bounds.low - margin <= value && value <= bounds.high + margin;
    };
    count += std::ranges::all_of(box.bounds, contains_point) ? 1 : 0;
  }
  return count;
}

}  // namespace

BOOST_AUTO_TEST_CASE(region_masses_match_point_counts_in_described_boxes) {
  const auto region_masses = RegionMasses::fit(
      {}, make_ring_sample({0, 6}), {.pipeline = "[standardise]", .boxes = 20, .mass = "count"});
  const Sample sample = make_ring_sample({6, 8});
  const Matrix masses = region_masses.transform({}, sample);
  const std::vector<RegionDescription> regions = region_masses.get_regions();
  BOOST_REQUIRE(regions.size() > 20U);
  // The masses are computed in single precision, and the rings have points at y = 0 and y = 1e-16.
  constexpr double margin = 1e-6;
  for (size_t i = 0; i < sample.entries.size(); ++i) {
    const Measure& cloud = sample.entries[i].measure;
    for (size_t r = 0; r < regions.size(); ++r) {
      BOOST_TEST(masses(i, r) >= count_points_in_box(cloud, regions[r], -margin));
      BOOST_TEST(masses(i, r) <= count_points_in_box(cloud, regions[r], margin));
    }
  }
}

BOOST_AUTO_TEST_CASE(region_masses_have_the_class_means_of_region_test) {
  const Sample sample = make_ring_sample({0, 6});
  const Matrix masses = RegionMasses::fit_transform({}, sample, {"[cech]", 20, 8}).output;
  DoubleVector even_means;
  for (size_t r = 0; r < masses.column_count; ++r)
    even_means.push_back((masses(0, r) + masses(2, r) + masses(4, r)) / 3);
  check_near(region_test({}, sample, {"[cech]", 20, 8}).class_means.get_row(0), even_means);
}

BOOST_AUTO_TEST_CASE(region_masses_fit_transform_equals_transform) {
  const Sample sample = make_ring_sample({0, 4});
  const auto [region_masses, masses] = RegionMasses::fit_transform({}, sample, {"[cech]", 20, 8});
  BOOST_TEST(masses.values == region_masses.transform({}, sample).values);
}

BOOST_AUTO_TEST_CASE(region_masses_feature_names_are_unique) {
  Sample sample;
  sample.add(counting_measure(1, {0, 1, 2}));  // has far fewer distinct intervals than boxes
  const auto [region_masses, masses] = RegionMasses::fit_transform({}, sample, {.boxes = 200});
  const StringVector names = region_masses.get_feature_names();
  BOOST_TEST(std::set(names.begin(), names.end()).size() == masses.column_count);
}

BOOST_AUTO_TEST_CASE(region_masses_round_trip_through_tree) {
  const auto original =
      RegionMasses::fit({}, make_ring_sample({0, 4}), {"[standardise, cech]", 20, 8});
  const auto restored = RegionMasses::from_tree(original.to_tree());
  const Sample sample = make_ring_sample({4, 6});
  BOOST_TEST(restored.transform({}, sample).values == original.transform({}, sample).values);
  BOOST_TEST(restored.get_feature_names() == original.get_feature_names());
}

BOOST_AUTO_TEST_CASE(region_masses_from_tree_rejects_other_transformer) {
  const DataTree tree = FittedTransformer::fit({}, make_ring_sample({0, 1})).to_tree();
  check_throws_input_error([&] { RegionMasses::from_tree(tree); },
                           {"region_masses", "transformer"});
}
