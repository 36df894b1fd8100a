#include <ballast/core/threads.hpp>
#include <ballast/learning/bba.hpp>
#include <ballast/learning/smooth.hpp>
#include <ballast/learning/sparse/sparse.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/simd_targets.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

using FitFunction = std::function<std::unique_ptr<RegionPredictor>(const TrainingSet&)>;

FitFunction make_trees_fit_function(const TreeOptions& options) {
  return [options](const TrainingSet& training_set) {
    return std::make_unique<TreeModel>(fit_trees(training_set, options));
  };
}

void for_each_estimator(const std::function<void(const FitFunction&)>& check) {
  const std::map<std::string, FitFunction> estimators{
      {"boosting", make_trees_fit_function(make_boosting_options())},
      {"forest", make_trees_fit_function(make_forest_options())},
      {"blend", make_trees_fit_function(make_blend_options())},
      {"sparse",
       [](const TrainingSet& training_set) {
         return std::make_unique<SparseModel>(fit_sparse(
             training_set, {{.box_count = 100, .weightings = {Weighting::mass}}, 3, true, false}));
       }},
      {"smooth",
       [](const TrainingSet& training_set) {
         return std::make_unique<AdaBoostModel>(fit_smooth(training_set, {.round_count = 3,
                                                                          .restart_count = 3,
                                                                          .step_count = 25,
                                                                          .batch_size = 32,
                                                                          .learning_rate = 0.08}));
       }},
      {"bba", [](const TrainingSet& training_set) {
         return std::make_unique<AdaBoostModel>(
             fit_bba(training_set, {.candidates = {.centre_count = 30, .radius_count = 20},
                                    .round_count = 5,
                                    .centres_per_round = 20,
                                    .subsample = 1}));
       }}};
  for (const auto& estimator : estimators) {
    BOOST_TEST_CONTEXT(estimator.first) { check(estimator.second); }
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(estimators_give_accurate_and_consistent_predictions) {
  for (const size_t class_count : {2, 3}) {
    const SyntheticDataset dataset(120, class_count, 8, 4);
    const SyntheticDataset test_set(150, class_count, 8, 5);
    for_each_estimator([&](const FitFunction& fit) {
      const auto model = fit(dataset.make_training_set());
      BOOST_TEST(test_set.compute_accuracy(*model) > 0.9);
      for (const Item& item : std::span(test_set.items).first(20)) {
        const Prediction prediction = model->predict(item, true);
        BOOST_REQUIRE(prediction.staged_values.back() == prediction.value);
        const auto sum_contributions = [&](size_t k) {
          const Attribution attribution = model->compute_attribution(item, k);
          return std::ranges::fold_left(attribution.contributions, attribution.base_value,
                                        std::plus());
        };
        const DoubleVector& scores = prediction.scores;
        if (model->is_probabilistic()) {
          BOOST_TEST(std::abs(sum_contributions(1) - (class_count > 2 ? sum_contributions(0) : 0) -
                              std::log(scores[1] / scores[0])) < 1e-6);
        } else {
          BOOST_TEST(std::abs(sum_contributions(1) - scores[1]) < 1e-12);
        }
      }
    });
  }
}

BOOST_AUTO_TEST_CASE(estimators_are_bitwise_reproducible_across_ranks_threads_and_simd_targets) {
  for (const size_t item_count : {2, 60}) {
    const SyntheticDataset dataset(item_count, item_count == 2 ? 2 : 3, 3, 6);
    for_each_estimator([&](const FitFunction& fit) {
      const ExecutionScope one_thread(1);
      const DataTree expected = fit(dataset.make_training_set(make_serial_communicator()))->save();
      BOOST_CHECK(fit(dataset.make_training_set())->save() == expected);
      const ExecutionScope two_threads(Communicator::world().size() == 1 ? 2 : 1);
      for_each_simd_target([&] {
        BOOST_CHECK(fit(dataset.make_training_set(make_serial_communicator()))->save() == expected);
      });
    });
  }
}

BOOST_AUTO_TEST_CASE(item_weights_shift_predictions_to_upweighted_items) {
  const SyntheticDataset dataset(120, 2, 0.5, 13);
  const SyntheticDataset test_set(200, 2, 0.5, 14);
  for_each_estimator([&](const FitFunction& fit) {
    const auto count_positive_predictions = [&](double upweighted_class) {
      TrainingSet training_set = dataset.make_training_set();
      for (const double target : dataset.targets)
        training_set.item_weights.push_back(target == upweighted_class ? 10 : 1);
      const auto model = fit(training_set);
      return std::ranges::count_if(
          test_set.items, [&](const Item& item) { return model->predict(item, false).value == 1; });
    };
    BOOST_TEST(count_positive_predictions(1) > count_positive_predictions(0) + 25);
  });
}

BOOST_AUTO_TEST_CASE(estimators_accept_empty_measures) {
  SyntheticDataset empty_dataset(10, 2, 0, 7);
  for (Item& item : empty_dataset.items) item.set("points", Measure{2});
  const SyntheticDataset test_set(2, 2, 0, 9);
  for_each_estimator([&](const FitFunction& fit) {
    BOOST_TEST(std::isfinite(
        fit(empty_dataset.make_training_set())->predict(test_set.items.front(), false).scores[0]));
  });
}

BOOST_AUTO_TEST_CASE(replay_log_resumes_fit_with_different_rank_count) {
  const SyntheticDataset dataset(60, 3, 3, 1);
  for_each_estimator([&](const FitFunction& fit) {
    std::vector<Int64Vector> checkpoints;
    TrainingSet training_set = dataset.make_training_set(make_serial_communicator());
    training_set.replay_log = ReplayLog(Int64Vector{});
    training_set.on_progress = [&](double /*progress*/) {
      checkpoints.push_back(training_set.replay_log.get_data());
    };
    const DataTree expected = fit(training_set)->save();

    const auto count_collectives_on_resume = [&](const Int64Vector& checkpoint) {
      TrainingSet resumed = dataset.make_training_set();
      resumed.replay_log = ReplayLog(checkpoint);
      const size_t initial_count = resumed.items.communicator.get_stats().collective_count;
      BOOST_CHECK(fit(resumed)->save() == expected);
      BOOST_CHECK(resumed.replay_log.get_data() == training_set.replay_log.get_data());
      return resumed.items.communicator.get_stats().collective_count - initial_count;
    };
    const size_t count_without_checkpoint = count_collectives_on_resume({});
    for (const size_t quintile : {1, 2, 3, 4}) {
      BOOST_TEST(count_collectives_on_resume(checkpoints[checkpoints.size() * quintile / 5]) <
                 count_without_checkpoint);
    }
  });
}
