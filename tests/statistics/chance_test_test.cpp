#include <ballast/core/random.hpp>
#include <ballast/statistics/chance_test.hpp>

#include <boost/test/unit_test.hpp>

using namespace ballast;
using boost::test_tools::tolerance;

BOOST_AUTO_TEST_SUITE(chance_test)

// Perfect predictions of n balanced items give z = sqrt(n): here 2, and sqrt(2) with twice the
// variance or half the groups.
BOOST_AUTO_TEST_CASE(run_chance_test_matches_normal_tail) {
  const FoldPredictions predictions{{0, 0, 1, 1}, {0, 0, 1, 1}};
  const ChanceTest test = run_chance_test(predictions, make_iota(4), 2, false);
  BOOST_TEST(test.score == 1);
  BOOST_TEST(test.chance_score == 0.5);
  BOOST_TEST(test.p_value == 0.022750131948, tolerance(1e-9));
  BOOST_TEST(run_chance_test(predictions, make_iota(4), 2, true).p_value == 0.078649603525,
             tolerance(1e-9));
  BOOST_TEST(run_chance_test(predictions, std::vector<size_t>{0, 0, 1, 1}, 2, false).p_value ==
                 0.078649603525,
             tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(run_chance_test_gives_no_credit_for_majority_class) {
  FoldPredictions predictions{DoubleVector(100), DoubleVector(100)};
  predictions.y_true[0] = 1;
  BOOST_TEST(run_chance_test(predictions, make_iota(100), 2, false).p_value == 1);
}

BOOST_AUTO_TEST_CASE(run_chance_test_holds_level_on_imbalanced_classes) {
  Random random{Seed(1)};
  size_t rejection_count = 0;
  for (size_t trial = 0; trial < 1000; ++trial) {
    FoldPredictions predictions;
    for (size_t i = 0; i < 60; ++i) {
      predictions.y_true.push_back(i < 40 ? 0 : i < 52 ? 1 : 2);
      predictions.y_pred.push_back(static_cast<double>(random.uniform_index(4) % 3));
    }
    rejection_count +=
        run_chance_test(predictions, make_iota(60), 3, false).is_significant() ? 1 : 0;
  }
  BOOST_TEST(rejection_count > 10U);
  BOOST_TEST(rejection_count < 70U);
}

BOOST_AUTO_TEST_CASE(run_chance_test_compares_regression_with_baseline) {
  FoldPredictions predictions{{2, -2, 2, -2}, {1, -1, 1, -1}, {0, 0, 0, 0}};
  const ChanceTest test = run_chance_test(predictions, make_iota(4), 0, false);
  BOOST_TEST(test.score == 0.75, tolerance(1e-12));
  BOOST_TEST(test.is_significant());
  std::swap(predictions.y_pred, predictions.y_baseline);
  BOOST_TEST(!run_chance_test(predictions, make_iota(4), 0, false).is_significant());
}

BOOST_AUTO_TEST_SUITE_END()
