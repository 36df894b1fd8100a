#include <ballast/statistics/metrics.hpp>
#include <ballast/statistics/splits.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <set>

using namespace ballast;

namespace {

// Strata of 10, 23 and 47 items. If `group_size` exceeds 1, some groups span two strata.
std::vector<LabelledItem> make_grouped_items(size_t group_size) {
  std::vector<LabelledItem> items;
  for (size_t i = 0; i < 80; ++i)
    items.push_back({2 * i, i < 10 ? 0U : i < 33 ? 1U : 2U, i / group_size});
  return items;
}

void check_partition(const Split& split, const std::vector<LabelledItem>& items) {
  BOOST_TEST(split.train.size() + split.test.size() == items.size());
  std::set<size_t> test_groups;
  for (const size_t item_index : split.test) test_groups.insert(items[item_index / 2].group);
  for (const size_t item_index : split.train)
    BOOST_REQUIRE(!test_groups.contains(items[item_index / 2].group));
}

double count_test_items(size_t stratum, const Split& split,
                        const std::vector<LabelledItem>& items) {
  return static_cast<double>(std::ranges::count(
      split.test, stratum, [&](size_t item_index) { return items[item_index / 2].stratum; }));
}

}  // namespace

BOOST_AUTO_TEST_CASE(classification_metrics_match_scikit_learn,
                     *boost::unit_test::tolerance(1e-12)) {
  const std::vector<size_t> y_true{0, 0, 0, 0, 0, 1, 1, 1, 2, 2};
  const std::vector<size_t> y_pred{0, 0, 0, 1, 2, 1, 1, 0, 2, 1};
  ConfusionMatrix confusion(3);
  for (size_t i = 0; i < y_true.size(); ++i) confusion.add(y_true[i], y_pred[i]);
  BOOST_TEST(confusion.compute_accuracy() == 0.6);
  BOOST_TEST(confusion.compute_balanced_accuracy() == 0.5888888888888889);
  BOOST_TEST(confusion.compute_weighted_f1() == 0.6047619047619047);
  BOOST_TEST(confusion.compute_f1(1) == 0.5714285714285714);
  BOOST_TEST(confusion.compute_sensitivity(1) == 2.0 / 3);
  BOOST_TEST(confusion.compute_specificity(1) == 5.0 / 7);
  BOOST_TEST(confusion.get_counts()[2 * 3 + 1] == 1U);
  BOOST_TEST(compute_roc_auc(std::vector{0.35, 0.8, 0.4}, {0.1, 0.4}) == 0.75);
}

BOOST_AUTO_TEST_CASE(confusion_matrix_excludes_empty_class_from_averages) {
  ConfusionMatrix confusion(2);
  confusion.add(0, 0);
  BOOST_TEST(std::isnan(confusion.compute_sensitivity(1)));
  BOOST_TEST(confusion.compute_balanced_accuracy() == 1);
  BOOST_TEST(confusion.compute_weighted_f1() == 1);
}

BOOST_AUTO_TEST_CASE(compute_mean_and_stddev_ignores_nan) {
  const MeanAndStddev summary = compute_mean_and_stddev(std::vector{1.0, not_a_number, 3.0});
  BOOST_CHECK(summary.mean == 2 && summary.stddev == std::sqrt(2) && summary.count == 2);
}

BOOST_AUTO_TEST_CASE(compute_mean_and_stddev_gives_zero_stddev_for_equal_values) {
  BOOST_TEST(compute_mean_and_stddev(std::vector(3, 0.2)).stddev == 0);
}

BOOST_AUTO_TEST_CASE(stratified_folds_partition_items_by_stratum_and_group) {
  for (const size_t group_size : {1, 4}) {
    const auto items = make_grouped_items(group_size);
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      std::multiset<size_t> test_indices;
      for (const Split& split : make_stratified_folds(items, 3, Seed(seed))) {
        check_partition(split, items);
        test_indices.insert(split.test.begin(), split.test.end());
        BOOST_TEST(std::abs(count_test_items(1, split, items) - 23.0 / 3) <
                   static_cast<double>(group_size));
      }
      for (const LabelledItem& item : items)
        BOOST_REQUIRE(test_indices.count(item.item_index) == 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(stratified_splits_are_non_empty_with_mixed_groups) {
  const std::vector<LabelledItem> items{{0, 0, 0}, {2, 0, 0}, {4, 1, 0},
                                        {6, 0, 1}, {8, 1, 1}, {10, 1, 1}};
  std::vector splits = make_stratified_folds(items, 2, Seed(1));
  splits.push_back(make_stratified_holdout(items, 0.3, Seed(1)));
  for (const Split& split : splits) {
    check_partition(split, items);
    BOOST_TEST(split.test.size() == 3U);
  }
}

BOOST_AUTO_TEST_CASE(stratified_holdout_applies_test_fraction_per_stratum) {
  const auto items = make_grouped_items(1);
  const Split split = make_stratified_holdout(items, 0.3, Seed(1));
  BOOST_CHECK(count_test_items(0, split, items) == 3 && count_test_items(1, split, items) == 7 &&
              count_test_items(2, split, items) == 14);
  BOOST_CHECK(split.test != make_stratified_holdout(items, 0.3, Seed(2)).test);
  BOOST_TEST(count_test_items(0, make_stratified_holdout(items, 0.001, Seed(1)), items) == 1);
  BOOST_TEST(count_test_items(0, make_stratified_holdout(items, 0.999, Seed(1)), items) == 9);
}

BOOST_AUTO_TEST_CASE(stratified_holdout_keeps_groups_together) {
  check_partition(make_stratified_holdout(make_grouped_items(4), 0.3, Seed(1)),
                  make_grouped_items(4));
}
