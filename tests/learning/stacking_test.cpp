#include <ballast/core/threads.hpp>
#include <ballast/learning/stacking/stacking.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>

namespace ballast::testing {
namespace {

StackedModel fit_small_stack(const TrainingSet& training_set) {
  return fit_stack(training_set, {.candidates = {.box_count = 200, .weightings = {Weighting::mass}},
                                  .binning = {31},
                                  .budget = {.forest_tree_count = 40,
                                             .max_boosting_round_count = 20,
                                             .max_sparse_region_count = 3,
                                             .uses_search = true}});
}

// Returns the mean probability of the predicted class.
double compute_mean_confidence(const Predictor& model, const SyntheticDataset& dataset) {
  double sum = 0;
  for (const Item& item : dataset.items) sum += std::ranges::max(model.predict(item, false).scores);
  return divide_as_double(sum, dataset.items.size());
}

BOOST_AUTO_TEST_CASE(stack_is_accurate_and_calibrated) {
  for (const size_t class_count : {2, 3}) {
    const SyntheticDataset dataset(240, class_count, 2, 4);
    const SyntheticDataset test_set(900, class_count, 2, 5);
    const StackedModel model = fit_small_stack(dataset.make_training_set());
    const double accuracy = test_set.compute_accuracy(model);
    BOOST_TEST(accuracy > (class_count == 2 ? 0.75 : 0.62));
    BOOST_TEST(std::abs(compute_mean_confidence(model, test_set) - accuracy) < 0.06);
  }
}

BOOST_AUTO_TEST_CASE(stack_is_not_confident_on_noise) {
  const SyntheticDataset dataset(120, 2, 0, 6);
  TrainingSet training_set = dataset.make_training_set();
  ChanceTest chance_test;
  training_set.on_validation = [&](const InternalValidation& validation) {
    chance_test = validation.chance_test;
  };
  const StackedModel model = fit_small_stack(training_set);
  BOOST_TEST(chance_test.item_count == 120U);
  BOOST_TEST(!chance_test.is_significant());
  BOOST_TEST(compute_mean_confidence(model, SyntheticDataset(100, 2, 0, 7)) < 0.6);
}

BOOST_AUTO_TEST_CASE(stack_does_not_trust_copies_within_a_group) {
  const SyntheticDataset originals(40, 2, 0, 8);
  SyntheticDataset dataset(0, 2, 0, 8);
  std::vector<size_t> groups;
  for (size_t row = 0; row < 160; ++row) {
    groups.push_back(row / 4);
    dataset.items.push_back(originals.items[row / 4]);
    dataset.targets.push_back(originals.targets[row / 4]);
  }
  TrainingSet training_set = dataset.make_training_set();
  training_set.groups = groups;
  BOOST_TEST(
      compute_mean_confidence(fit_small_stack(training_set), SyntheticDataset(100, 2, 0, 9)) < 0.7);
}

BOOST_AUTO_TEST_CASE(stack_regression_beats_mean) {
  SyntheticDataset dataset(120, 3, 6, 10);
  for (double& target : dataset.targets) target = 1000 + 10 * target;
  TrainingSet training_set = dataset.make_training_set();
  training_set.class_count = 0;
  const StackedModel model = fit_small_stack(training_set);
  const SyntheticDataset test_set(150, 3, 6, 11);
  double squared_error = 0;
  for (size_t i = 0; i < test_set.items.size(); ++i)
    squared_error += std::pow(
        model.predict(test_set.items[i], false).value - 1000 - 10 * test_set.targets[i], 2);
  BOOST_TEST(squared_error / 150 < 0.2 * 200 / 3);
}

BOOST_AUTO_TEST_CASE(stack_follows_item_weights) {
  const SyntheticDataset dataset(120, 2, 0, 12);
  TrainingSet training_set = dataset.make_training_set();
  for (const double target : dataset.targets) training_set.item_weights.push_back(1 + 3 * target);
  const StackedModel model = fit_small_stack(training_set);
  double mean_probability = 0;
  for (const Item& item : SyntheticDataset(100, 2, 0, 13).items)
    mean_probability += model.predict(item, false).scores[1] / 100;
  BOOST_CHECK_CLOSE(mean_probability, 0.8, 8.0);
}

BOOST_AUTO_TEST_CASE(stack_is_bitwise_reproducible_across_ranks_and_threads) {
  for (const size_t item_count : {3, 4, 60}) {
    const SyntheticDataset dataset(item_count, 3, 4, 14);
    const ExecutionScope one_thread(1);
    const DataTree expected =
        fit_small_stack(dataset.make_training_set(make_serial_communicator())).save();
    const ExecutionScope two_threads(Communicator::world().size() == 1 ? 2 : 1);
    BOOST_CHECK(fit_small_stack(dataset.make_training_set()).save() == expected);
  }
}

BOOST_AUTO_TEST_CASE(stack_resumes_from_replay_log_and_reports_increasing_progress) {
  const SyntheticDataset dataset(60, 3, 4, 15);
  std::vector<Int64Vector> checkpoints;
  DoubleVector progress_values;
  TrainingSet training_set = dataset.make_training_set(make_serial_communicator());
  training_set.replay_log = ReplayLog(Int64Vector{});
  training_set.on_progress = [&](double progress) {
    checkpoints.push_back(training_set.replay_log.get_data());
    progress_values.push_back(progress);
  };
  const DataTree expected = fit_small_stack(training_set).save();
  BOOST_TEST(std::ranges::is_sorted(progress_values));
  TrainingSet resumed = dataset.make_training_set();
  resumed.replay_log = ReplayLog(checkpoints[checkpoints.size() * 3 / 4]);
  BOOST_CHECK(fit_small_stack(resumed).save() == expected);
}

}  // namespace
}  // namespace ballast::testing
