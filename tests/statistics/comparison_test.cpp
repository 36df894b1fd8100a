#include <ballast/core/random.hpp>
#include <ballast/statistics/comparison.hpp>

#include <boost/test/unit_test.hpp>

#include <cmath>

using namespace ballast;
using boost::test_tools::tolerance;

namespace {
const DoubleVector differences{0.05, -0.02, 0.03, 0.08, 0.0, 0.04, 0.06, -0.01, 0.02, 0.07};
}

// The expected values are SciPy's: stats.t on the corrected statistic, and stats.ttest_1samp.
BOOST_AUTO_TEST_CASE(corrected_resampled_t_test_matches_scipy) {
  const PairedTestResult result = run_corrected_resampled_t_test(differences, 1.0 / 9);
  BOOST_TEST(result.difference == 0.032, tolerance(1e-12));
  BOOST_TEST(result.half_width == 0.03560319920877088, tolerance(1e-9));
  BOOST_TEST(result.p_value == 0.07255628478937777, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(paired_t_test_matches_scipy) {
  const PairedTestResult ungrouped = run_paired_t_test(differences, make_iota(10));
  BOOST_TEST(ungrouped.p_value == 0.016110716531911613, tolerance(1e-9));
  BOOST_TEST(ungrouped.half_width == 0.024503802223859922, tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(paired_t_test_uses_cluster_robust_variance) {
  // With groups of equal size, it equals the t test on the group means.
  const std::vector<size_t> groups{0, 0, 7, 7, 2, 2, 3, 3, 4, 4};
  BOOST_TEST(run_paired_t_test(differences, groups).p_value == 0.014076137129400344,
             tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(t_tests_are_not_significant_for_constant_differences) {
  BOOST_TEST(run_corrected_resampled_t_test(DoubleVector{0, 0, 0}, 0.5).p_value == 1);
  BOOST_TEST(
      std::isnan(run_corrected_resampled_t_test(DoubleVector{0.3 - 0.2, 0.2 - 0.1}, 0.5).p_value));
  BOOST_TEST(std::isnan(run_corrected_resampled_t_test(DoubleVector{0.1}, 0.5).p_value));
  BOOST_TEST(std::isnan(run_paired_t_test(DoubleVector{0, 1}, std::vector<size_t>{4, 4}).p_value));
}

BOOST_AUTO_TEST_CASE(apply_holm_correction_adjusts_non_nan_p_values) {
  const DoubleVector adjusted = apply_holm_correction({0.04, not_a_number, 0.01, 0.03, 0.9});
  BOOST_TEST(std::isnan(adjusted[1]));
  for (const auto& [i, expected] : {std::pair(0, 0.09), {2, 0.04}, {3, 0.09}, {4, 0.9}})
    BOOST_TEST(adjusted[i] == expected, tolerance(1e-12));
}
