#include <ballast/core/random.hpp>
#include <ballast/learning/column_binning.hpp>

#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <set>

using namespace ballast;

namespace {

std::vector<float> compute_naive_thresholds(const std::vector<float>& values, size_t max_count) {
  const std::set<float> distinct(values.begin(), values.end());
  const std::vector<float> sorted(distinct.begin(), distinct.end());
  const size_t gap_count = sorted.size() - 1;
  std::vector<float> thresholds(std::min(gap_count, max_count));
  for (size_t t = 0; t < thresholds.size(); ++t) {
    size_t widest = t * gap_count / thresholds.size();
    for (size_t i = widest; i < (t + 1) * gap_count / thresholds.size(); ++i) {
      if (sorted[i + 1] - sorted[i] > sorted[widest + 1] - sorted[widest]) widest = i;
    }
    thresholds[t] = sorted[widest] / 2 + sorted[widest + 1] / 2;
  }
  return thresholds;
}

void check_binned_values(const std::vector<float>& values, size_t max_count) {
  const auto [thresholds, bins, bin_means] = bin_values(values, {max_count});
  BOOST_REQUIRE(thresholds == compute_naive_thresholds(values, max_count));
  std::vector<double> residuals(thresholds.size() + 1);
  for (size_t row = 0; row < values.size(); ++row) {
    BOOST_REQUIRE(bins[row] == std::ranges::count_if(thresholds, [&](float threshold) {
                    return threshold < values[row];
                  }));
    residuals[bins[row]] += values[row] - bin_means[bins[row]];
  }
  for (const double residual : residuals) BOOST_REQUIRE(std::abs(residual) < 1e-2);
}

}  // namespace

BOOST_AUTO_TEST_CASE(dense_sparse_and_count_columns_match_naive_binning) {
  Random random{Seed(1)};
  for (const size_t row_count : {1, 7, 300}) {
    for (const double density : {0.0, 0.03, 0.3, 1.0}) {
      for (const auto& [offset, step] : {std::pair(0.0, 1.0), {-20.0, 1.0}, {0.0, 0.37}}) {
        std::vector<float> values(row_count);
        for (float& value : values) {
          if (random.uniform() < density)
            value = static_cast<float>(offset + step * std::floor(random.uniform(0, 100)));
        }
        check_binned_values(values, 13);
        check_binned_values(values, max_threshold_count);
      }
    }
  }
}
