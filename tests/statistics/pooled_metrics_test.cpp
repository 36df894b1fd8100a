#include <ballast/statistics/pooled_metrics.hpp>

#include "support/support.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(regression_metrics_pool_single_item_folds) {
  const std::vector<FoldPredictions> folds{{{0}, {1}, {3}}, {{3}, {3}, {3}}, {{6}, {4}, {3}}};
  const MetricValues metrics = pool_folds(folds, {}).values;
  check_near(metrics.at("mae"), 1);
  check_near(metrics.at("rmse"), std::sqrt(5.0 / 3));
  check_near(metrics.at("r2"), 1 - 5.0 / 18);
}

BOOST_AUTO_TEST_CASE(roc_auc_is_averaged_if_defined_in_every_fold) {
  // Each fold has ROC AUC 1, but their scores are on different scales.
  const std::vector<FoldPredictions> folds{{{0, 1}, {0, 0}, {0, 0}, {-1, 1, -2, 2}},
                                           {{0, 1}, {1, 1}, {0, 0}, {-3, 3, -4, 4}}};
  BOOST_TEST(pool_folds(folds, {2, 1}).values.at("roc_auc") == 1);
}

BOOST_AUTO_TEST_CASE(roc_auc_is_pooled_if_a_fold_has_one_class) {
  const std::vector<FoldPredictions> folds{
      {{0, 1}, {0, 0}, {0, 0}, {-1, 1, -2, 2}}, {{0}, {1}, {0}, {-3, 3}}, {{1}, {1}, {0}, {-4, 4}}};
  BOOST_TEST(pool_folds(folds, {2, 1}).values.at("roc_auc") == 0.75);
}

BOOST_AUTO_TEST_CASE(pseudovalues_of_a_mean_are_the_fold_values) {
  const std::vector<FoldPredictions> folds{{{0}, {1}, {0}}, {{3}, {3}, {0}}, {{6}, {1}, {0}}, {}};
  const auto pseudovalues = pool_folds(folds, {}).pseudovalues;
  for (size_t f = 0; const double expected : {1, 0, 5})
    check_near(pseudovalues[f++].at("mae"), expected);
  BOOST_TEST(std::isnan(pseudovalues[3].at("mae")));
}
