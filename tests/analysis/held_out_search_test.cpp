#include <ballast/api/analyses.hpp>

#include "support/support.hpp"

#include <algorithm>

using namespace ballast;

namespace {

constexpr size_t gate_axis_count = 4;

// Clouds with 8 axes, on each of which a point is low or high. Only `rare_counts[i]` points of item
// i are high on all of the first 4 axes.
Sample make_gated_sample(const std::vector<size_t>& rare_counts, const StringVector& labels,
                         size_t point_count, Seed seed) {
  Sample sample;
  for (size_t i = 0; i < rare_counts.size(); ++i) {
    Random random(seed.with(i));
    Measure cloud{8};
    while (cloud.size() < point_count) {
      const bool is_rare = cloud.size() < rare_counts[i];
      const size_t low_axis = random.uniform_index(gate_axis_count);
      DoubleVector point;
      for (size_t axis = 0; axis < cloud.dimension; ++axis) {
        const bool is_high =
            axis < gate_axis_count ? is_rare || axis != low_axis : random.uniform() < 0.5;
        point.push_back((is_high ? 10 : 0) + random.normal());
      }
      cloud.add(point);
    }
    sample.add(cloud, labels[i]);
  }
  return sample;
}

// The items of the last class have `rare_count` rare points.
Sample make_class_sample(size_t item_count, size_t class_count, size_t rare_count,
                         size_t point_count, Seed seed) {
  std::vector<size_t> rare_counts;
  StringVector labels;
  for (size_t i = 0; i < item_count; ++i) {
    rare_counts.push_back(i % class_count + 1 == class_count ? rare_count : 0);
    labels.push_back(std::to_string(i % class_count));
  }
  return make_gated_sample(rare_counts, labels, point_count, seed);
}

// Returns the index of the most significant searched region.
size_t check_gate_is_significant(const RegionTestResult& result) {
  const size_t best = std::ranges::min(make_iota(result.p_values.size()), {}, [&](size_t r) {
    return result.is_searched[r] == 1 ? result.p_values[r] : infinity;
  });
  BOOST_TEST(result.p_values[best] <= 0.05);
  BOOST_TEST(result.is_searched[best] == 1);
  BOOST_TEST(result.regions[best].bounds.size() == gate_axis_count);
  return best;
}

}  // namespace

BOOST_AUTO_TEST_CASE(region_test_finds_rare_population_by_default) {
  const RegionTestResult result = region_test({}, make_class_sample(30, 2, 12, 200, Seed(1)));
  const size_t best = check_gate_is_significant(result);
  BOOST_TEST(result.tested_item_counts[best] == 10);
  BOOST_TEST(result.tested_item_counts[0] == 30);
  // One of the 252 held-out labellings is as extreme, and there are two families.
  BOOST_TEST(result.p_values[best] == 2.0 / 252);
  BOOST_TEST(result.class_means(1, best) > result.class_means(0, best) + 0.005);
}

BOOST_AUTO_TEST_CASE(region_test_finds_rare_population_of_one_of_three_classes) {
  check_gate_is_significant(region_test({}, make_class_sample(36, 3, 12, 200, Seed(2))));
}

BOOST_AUTO_TEST_CASE(region_test_finds_rare_population_that_decreases_with_numeric_label) {
  StringVector labels;
  for (size_t i = 0; i < 30; ++i) labels.push_back(std::to_string(100.5 - static_cast<double>(i)));
  check_gate_is_significant(
      region_test({}, make_gated_sample(make_iota(30), labels, 200, Seed(3))));
}

BOOST_AUTO_TEST_CASE(region_test_with_search_holds_level) {
  constexpr size_t cohort_count = 40;
  size_t rejection_count = 0;
  for (size_t cohort = 0; cohort < cohort_count; ++cohort) {
    const RegionTestResult result =
        region_test({}, make_class_sample(24, 2, 0, 30, Seed(100 + cohort)),
                    {.boxes = 20, .permutations = 99, .seed = cohort, .search = 1});
    BOOST_REQUIRE(result.is_searched.back() == 1);
    rejection_count += result.p_value <= 0.1 ? 1 : 0;
  }
  BOOST_TEST(rejection_count <= 9U);  // the 99% quantile of Binomial(40, 0.1)
}

BOOST_AUTO_TEST_CASE(region_test_holds_out_whole_groups) {
  Sample sample = make_class_sample(48, 2, 0, 30, Seed(4));
  for (size_t i = 0; i < 48; ++i) sample.entries[i].group = std::to_string(i % 16);
  // 4 + 4 groups of 3 items: 3 + 3 groups have too few labellings.
  BOOST_TEST(region_test({}, sample, {.boxes = 20, .search = 1}).tested_item_counts.back() == 24);
}

BOOST_AUTO_TEST_CASE(region_test_spends_no_level_if_too_few_items_can_be_held_out) {
  const Sample sample = make_class_sample(12, 2, 15, 30, Seed(5));
  const RegionTestResult result = region_test({}, sample, {.boxes = 50});
  BOOST_TEST(result.p_value < 0.5);
  BOOST_TEST(result.p_values == region_test({}, sample, {.boxes = 50, .search = 0}).p_values);
}
