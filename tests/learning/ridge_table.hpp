#pragma once

#include <ballast/learning/ridge/ridge.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

namespace ballast::testing {

inline constexpr std::array all_ridge_kernels{RidgeKernel::linear, RidgeKernel::intersection,
                                              RidgeKernel::laplacian};

/// Rows of masses: 6 uniform columns, a constant one, and 23 sparse counts in a second block.
struct RidgeTable {
  static constexpr size_t column_count = 30;
  using TargetFunction = std::function<double(const std::vector<float>& masses, Random& random)>;

  std::vector<std::vector<float>> rows;
  TrainingSet training_set;
  std::vector<size_t> blocks = std::vector<size_t>(column_count, 1);

  RidgeTable(size_t row_count, size_t class_count, const TargetFunction& make_target,
             std::uint64_t seed = 1) {
    Random random{Seed(seed)};
    training_set.class_count = class_count;
    std::fill_n(blocks.begin(), 7, 0);
    for (size_t i = 0; i < row_count; ++i) {
      std::vector<float>& masses = rows.emplace_back(column_count, 1);
      for (size_t j = 0; j < 6; ++j) masses[j] = static_cast<float>(random.uniform());
      for (size_t j = 7; j < column_count; ++j)
        masses[j] = random.uniform() < 0.07 ? static_cast<float>(1 + random.uniform_index(3)) : 0;
      training_set.targets.push_back(make_target(masses, random));
    }
  }

  void add_weights_and_groups(size_t group_count) {
    Random random(Seed(5));
    for (size_t i = 0; i < rows.size(); ++i) {
      training_set.item_weights.push_back(random.uniform(0.5, 4));
      if (group_count > 0) training_set.groups.push_back(random.uniform_index(group_count));
    }
  }

  [[nodiscard]] BinnedFeatureMatrix make_matrix(const Communicator& communicator = {}) const {
    const Range range = own_share(communicator, rows.size());
    BinnedFeatureMatrix matrix(communicator, range.size(), {});
    matrix.append(column_count, [&](size_t row, std::span<float> values) {
      std::ranges::copy(rows[range.begin + row], values.begin());
    });
    return matrix;
  }

  [[nodiscard]] RidgeFit fit(const RidgeOptions& options = {},
                             const Communicator& communicator = {}) const {
    return fit_ridge_function(make_matrix(communicator), blocks, training_set, options);
  }

  [[nodiscard]] double compute_rms_error(const RidgeFunction& function) const {
    double sum = 0;
    for (size_t i = 0; i < rows.size(); ++i)
      sum += std::pow(function.compute_raw_scores(rows[i])[0] - training_set.targets[i], 2);
    return std::sqrt(sum / static_cast<double>(rows.size()));
  }
};

inline double make_linear_target(const std::vector<float>& masses, Random& random) {
  return 100 + 3 * masses[0] - 2 * masses[1] + masses[7] + 0.1 * random.normal();
}

inline const RidgeOptions nystrom_options{
    .max_exact_row_count = 0, .landmark_count = 50, .selection_row_count = 80};

}  // namespace ballast::testing
