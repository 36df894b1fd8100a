#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/distributed_panels.hpp>

#include "learning/ridge_table.hpp"
#include "support/simd_targets.hpp"
#include "support/support.hpp"
#include "support/thread_backend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stop_token>

using namespace ballast;
using namespace ballast::testing;

namespace {

double make_interaction_target(const std::vector<float>& masses, Random& /*random*/) {
  return (masses[0] > 0.5) == (masses[1] > 0.5) ? 1 : 0;
}

double make_noisy_class(const std::vector<float>& masses, Random& random) {
  return std::clamp(std::floor(3 * masses[0] + masses[7] + 0.5 * random.normal()), 0.0, 2.0);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(ridge)

BOOST_AUTO_TEST_CASE(selection_mixes_blocks_for_linear_target) {
  const RidgeFunction function = RidgeTable(200, 0, make_linear_target).fit().function;
  BOOST_TEST(function.save().groups.size() == 2);
  BOOST_TEST(RidgeTable(200, 0, make_linear_target, 2).compute_rms_error(function) < 0.15);
}

BOOST_AUTO_TEST_CASE(selection_finds_laplacian_kernel_for_interaction) {
  const RidgeFunction function = RidgeTable(300, 0, make_interaction_target).fit().function;
  BOOST_TEST(RidgeTable(200, 0, make_interaction_target, 2).compute_rms_error(function) < 0.33);
  // The sum of the two largest importances exceeds that of all others.
  double balance = 0;
  for (size_t j = 0; const auto& entry : function.compute_importances(RidgeTable::column_count))
    balance += j++ < 2 ? entry.importance : -entry.importance;
  BOOST_TEST(balance > 0);
}

BOOST_AUTO_TEST_CASE(groups_hide_duplicates_from_held_out_scores) {
  RidgeTable table(100, 2, [](auto&, Random& random) { return random.uniform() < 0.5 ? 0 : 1; });
  table.rows.append_range(auto(table.rows));
  table.training_set.targets.append_range(auto(table.training_set.targets));
  const auto count_correct = [&] {
    size_t count = 0;
    for (size_t i = 0; const double score : table.fit().held_out_scores)
      count += (score > 0) == (table.training_set.targets[i++] == 1) ? 1 : 0;
    return count;
  };
  BOOST_TEST(count_correct() > 195);
  for (size_t i = 0; i < 200; ++i) table.training_set.groups.push_back(i % 100);
  BOOST_TEST(count_correct() < 130);
}

BOOST_AUTO_TEST_CASE(probabilities_are_calibrated_with_and_without_signal) {
  const RidgeTable::TargetFunction make_random_class = [](auto&, Random& random) {
    return static_cast<double>(random.uniform_index(3));
  };
  for (const bool has_signal : {true, false}) {
    const auto make_target = has_signal ? make_noisy_class : make_random_class;
    const RidgeTable test_table(2000, 3, make_target, 2);
    for (const RidgeOptions& options : {RidgeOptions{}, nystrom_options}) {
      const RidgeFunction function = RidgeTable(400, 3, make_target).fit(options).function;
      double confidence = 0, accuracy = 0;
      for (size_t i = 0; i < 2000; ++i) {
        const DoubleVector scores = function.compute_raw_scores(test_table.rows[i]);
        confidence += std::ranges::max(Objective(3).compute_probabilities(scores)) / 2000;
        accuracy +=
            Objective(3).predict_value(scores) == test_table.training_set.targets[i] ? 1 : 0;
      }
      accuracy /= 2000;
      BOOST_TEST(std::abs(confidence - accuracy) < 0.06);
      BOOST_TEST((has_signal ? accuracy > 0.55 : accuracy < 0.37), accuracy);
    }
  }
}

BOOST_AUTO_TEST_CASE(rare_class_is_predicted_despite_shrinkage) {
  const auto make_target = [](const std::vector<float>& masses, Random&) {
    return masses[0] > 0.85 ? 1 : 0;
  };
  const RidgeFunction function =
      RidgeTable(200, 2, make_target).fit({.kernels = {RidgeKernel::linear}}).function;
  // The least-squares line stays below 1/2 up to a mass of 0.95.
  std::vector<float> masses(RidgeTable::column_count);
  std::fill_n(masses.begin(), 6, 0.5);
  masses[0] = 0.9F;
  BOOST_TEST(function.compute_raw_scores(masses)[0] > 0);
  masses[0] = 0.78F;
  BOOST_TEST(function.compute_raw_scores(masses)[0] < 0);
}

BOOST_AUTO_TEST_CASE(chance_test_holds_its_level_and_detects_signal) {
  size_t rejection_count = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const RidgeTable table(
        30, 2, [](auto&, Random& random) { return random.uniform() < 0.5 ? 0 : 1; }, seed);
    rejection_count += test_ridge_fit(table.fit(), table.training_set).is_significant() ? 1 : 0;
  }
  BOOST_TEST(rejection_count <= 4);
  const RidgeTable table(100, 3, make_noisy_class);
  BOOST_TEST(test_ridge_fit(table.fit(), table.training_set).is_significant());
}

BOOST_AUTO_TEST_CASE(contributions_sum_to_raw_score) {
  const RidgeTable table(90, 3, make_noisy_class);
  for (const RidgeKernel kind : all_ridge_kernels) {
    RidgeTable one_block = table;
    one_block.blocks.assign(RidgeTable::column_count, 0);
    const RidgeFunction function = one_block.fit({.kernels = {kind}}).function;
    for (const auto& masses : RidgeTable(5, 3, make_noisy_class, 2).rows) {
      const Attribution attribution = function.compute_attribution(masses, 2);
      check_near(
          std::ranges::fold_left(attribution.contributions, attribution.base_value, std::plus()),
          function.compute_raw_scores(masses)[2], 1e-9);
      BOOST_TEST(attribution.contributions[6] == 0);
    }
  }
}

BOOST_AUTO_TEST_CASE(importances_identify_column_and_direction) {
  const RidgeTable table(150, 0, make_linear_target);
  for (const RidgeKernel kind : all_ridge_kernels) {
    const auto importances =
        table.fit({.kernels = {kind}}).function.compute_importances(RidgeTable::column_count);
    BOOST_TEST(&*std::ranges::max_element(importances, {}, &RegionImportance::importance) ==
               importances.data());
    BOOST_TEST((importances[0].increases_score && !importances[1].increases_score));
    BOOST_TEST(std::abs(importances[0].threshold - 0.5) < 0.1);
  }
}

BOOST_AUTO_TEST_CASE(fit_is_independent_of_ranks_threads_and_simd) {
  RidgeTable table(170, 3, make_noisy_class);
  table.add_weights_and_groups(20);
  for (RidgeOptions options : {RidgeOptions{.selection_row_count = 60}, nystrom_options}) {
    for (const RidgeKernel kind : all_ridge_kernels) {
      options.kernels = {kind};
      const RidgeFit expected = table.fit(options);
      const auto check_fit = [&](const Communicator& communicator) {
        const RidgeFit actual = table.fit(options, communicator);
        BOOST_TEST((actual.function.save() == expected.function.save()));
        BOOST_TEST(actual.held_out_scores == expected.held_out_scores);
      };
      for_each_simd_target([&] { check_fit({}); });
      const ExecutionScope scope(3);
      check_fit(Communicator::world());
    }
  }
}

BOOST_AUTO_TEST_CASE(distributed_panels_give_serial_fit) {
  // 170 rows are 6 panels: 2 ranks own several each, and one of 7 ranks owns none.
  for (const size_t group_count : {0, 3}) {
    RidgeTable table(170, 3, make_noisy_class);
    table.add_weights_and_groups(group_count);
    for (RidgeOptions options : {RidgeOptions{}, nystrom_options}) {
      options.kernels = {RidgeKernel::laplacian};
      const RidgeFit expected = table.fit(options);
      const auto fit = [&](const Communicator& communicator) {
        return table.fit(options, communicator);
      };
      for (const size_t rank_count : {2, 7}) {
        for (auto& future : run_on_thread_ranks(rank_count, fit)) {
          const RidgeFit actual = future.get();
          BOOST_TEST((actual.function.save() == expected.function.save()));
          BOOST_TEST(actual.held_out_scores == expected.held_out_scores);
        }
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(stop_request_on_one_rank_interrupts_factorisation) {
  const auto factorise = [](const Communicator& communicator) {
    PanelMatrix matrix = PanelMatrix::make_upper(17 * ridge_panel_width);
    for (size_t i = 0; i < matrix.get_column_count(); ++i) matrix[i, i] = 1;
    const std::stop_source source;
    if (communicator.rank() == 1) auto(source).request_stop();
    const ExecutionScope scope(1, source.get_token());
    factorise_cholesky(communicator, matrix);
  };
  for (auto& future : run_on_thread_ranks(3, factorise))
    BOOST_CHECK_THROW(future.get(), Interrupted);
}

BOOST_AUTO_TEST_CASE(loaded_function_has_equal_scores) {
  const RidgeTable table(600, 0, make_linear_target);  // zero runs longer than 256 are split
  for (const RidgeKernel kind : all_ridge_kernels) {
    const RidgeFunction function =
        table.fit({.kernels = {kind}, .selection_row_count = 60}).function;
    const auto loaded = RidgeFunction::load(function.save(), 0, RidgeTable::column_count);
    BOOST_TEST(table.compute_rms_error(loaded) == table.compute_rms_error(function));
  }
}

BOOST_AUTO_TEST_CASE(load_rejects_corrupt_bins) {
  DataTree tree = RidgeTable(40, 0, make_linear_target)
                      .fit({.kernels = {RidgeKernel::laplacian}})
                      .function.save();
  std::get<Int64Vector>(tree.groups["0"].arrays["bins"].values)[0] = 0xff00;
  check_throws_input_error([&] { RidgeFunction::load(tree, 0, RidgeTable::column_count); },
                           {"corrupt model", "column 0"});
}

BOOST_AUTO_TEST_CASE(constant_columns_give_weighted_mean) {
  for (const size_t row_count : {1, 2, 100}) {
    RidgeTable table(row_count, 0, make_linear_target);
    table.add_weights_and_groups(1);
    std::ranges::fill(table.rows, auto(table.rows[0]));
    const auto& weights = table.training_set.item_weights;
    const double mean = std::inner_product(weights.begin(), weights.end(),
                                           table.training_set.targets.begin(), 0.0) /
                        std::reduce(weights.begin(), weights.end());
    const RidgeFit fit = table.fit(nystrom_options);
    check_near(fit.function.compute_raw_scores(table.rows[0])[0], mean, 1e-5);
    BOOST_TEST(std::abs(fit.held_out_scores[0] - mean) < 5);
  }
}

BOOST_AUTO_TEST_CASE(stop_request_interrupts_fit_on_all_ranks) {
  RidgeTable table(170, 0, make_linear_target);
  const Communicator world = Communicator::world();
  const std::stop_source source;
  table.training_set.on_progress = [&](double progress) {
    if (progress > 0.6 && world.is_root()) auto(source).request_stop();
  };
  const ExecutionScope scope(1, source.get_token());
  BOOST_CHECK_THROW(static_cast<void>(table.fit(nystrom_options, world)), Interrupted);
}

BOOST_AUTO_TEST_SUITE_END()
