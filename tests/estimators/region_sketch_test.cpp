#include <ballast/core/random.hpp>
#include <ballast/estimators/region_sketch.hpp>

#include "support/support.hpp"

using namespace ballast;

namespace {

// Returns the estimated overlap of two intervals, on 50,000 points that are uniform on [0, 1].
double estimate_interval_overlap(Interval first, Interval second) {
  constexpr size_t item_count = 10;
  RegionSketcher sketcher({{"points", Kind::cloud, {"x"}}}, {{0, Box{{first}}}, {0, Box{{second}}}},
                          item_count);
  Random random{Seed(1)};
  for (size_t index = 0; index < item_count; ++index) {
    Measure cloud{1};
    while (cloud.size() < 5000) cloud.add({random.uniform()});
    Item item;
    item.set("points", std::move(cloud));
    sketcher.add_item(item, index);
  }
  const std::vector<RegionSketch> sketches = sketcher.gather_sketches({});
  return estimate_overlap(sketches[0], sketches[1]);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(region_sketch)

BOOST_AUTO_TEST_CASE(estimate_overlap_approximates_jaccard_index_of_rare_regions) {
  BOOST_TEST(std::abs(estimate_interval_overlap({0, 0, 0.002}, {0, 0, 0.004}) - 0.5) < 0.15);
  BOOST_TEST(estimate_interval_overlap({0, 0, 0.002}, {0, 0.003, 0.005}) == 0);
}

BOOST_AUTO_TEST_CASE(estimate_overlap_ignores_volume_without_points) {
  BOOST_TEST(estimate_interval_overlap({0, -100, 0.3}, {0, 0, 0.3}) == 1);
}

BOOST_AUTO_TEST_CASE(estimate_overlap_separates_large_regions_with_disjoint_complements) {
  BOOST_TEST(estimate_interval_overlap({0, 0, 0.95}, {0, 0.05, 1}) == 0);
}

BOOST_AUTO_TEST_SUITE_END()
