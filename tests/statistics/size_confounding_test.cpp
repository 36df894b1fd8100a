#include <ballast/statistics/size_confounding.hpp>

#include "support/support.hpp"

#include <cmath>

namespace ballast::testing {
namespace {

// Two classes of 100 items. Item i has `first_min_count + i` points in class 0, and
// `second_min_count + i` in class 1.
size_t find_count_for_ranges(size_t first_min_count, size_t second_min_count) {
  std::vector<LabelledItem> items;
  std::vector<size_t> point_counts;
  for (size_t item_index = 0; item_index < 200; ++item_index) {
    items.push_back({.item_index = item_index, .stratum = item_index / 100, .group = item_index});
    point_counts.push_back((item_index < 100 ? first_min_count : second_min_count) +
                           item_index % 100);
  }
  return find_common_point_count(items, point_counts).value_or(0);
}

BOOST_AUTO_TEST_CASE(find_common_point_count_returns_first_decile_for_separated_counts) {
  BOOST_TEST(find_count_for_ranges(1000, 50) == 60U);
}

BOOST_AUTO_TEST_CASE(find_common_point_count_ignores_overlapping_counts) {
  BOOST_TEST(find_count_for_ranges(50, 50) == 0U);
  BOOST_TEST(find_count_for_ranges(50, 75) == 0U);
}

// Class 1 has four times the points and twice the spread of class 0.
bool detect_growth_with_exponent(double exponent) {
  Random random{Seed(1)};
  std::vector<LabelledItem> items;
  std::vector<size_t> point_counts;
  DoubleVector variances;
  for (size_t index = 0; index < 60; ++index) {
    const size_t factor = index % 2 == 0 ? 1 : 4;
    items.push_back({index, index % 2, index});
    point_counts.push_back(factor * (20 + index));
    variances.push_back(static_cast<double>(factor) * std::pow(20 + index, exponent) *
                        std::exp(0.1 * random.normal()));
  }
  return does_spread_grow_with_point_count(items, point_counts, variances);
}

BOOST_AUTO_TEST_CASE(spread_grows_with_point_count_only_for_solids) {
  BOOST_TEST(detect_growth_with_exponent(2.0 / 3));
  BOOST_TEST(!detect_growth_with_exponent(0));
}

}  // namespace
}  // namespace ballast::testing
