#include <ballast/learning/boosting.hpp>
#include <ballast/learning/forest_kernels.hpp>
#include <ballast/learning/scored_ensemble.hpp>
#include <ballast/learning/tree_model.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace ballast;
using namespace ballast::testing;

namespace {

/// Uniform features. Each of the first 10 is shifted by `signal` times the class index.
struct ShiftedFeatures {
  static constexpr size_t row_count = 180;
  static constexpr size_t column_count = 150;
  std::vector<float> values;
  TrainingSet training_set;

  ShiftedFeatures(size_t class_count, double signal) {
    Random random{Seed(1)};
    training_set.class_count = class_count;
    for (size_t row = 0; row < row_count; ++row) {
      const auto target = static_cast<double>(row % (class_count == 0 ? 9 : class_count));
      training_set.targets.push_back(target);
      for (size_t c = 0; c < column_count; ++c)
        values.push_back(static_cast<float>(random.uniform() + (c < 10 ? signal * target : 0)));
    }
  }

  [[nodiscard]] std::span<const float> get_row(size_t row) const {
    return std::span(values).subspan(row * column_count, column_count);
  }

  [[nodiscard]] BinnedFeatureMatrix make_matrix(
      const Communicator& communicator = Communicator::world()) const {
    const Range rows = own_share(communicator, row_count);
    BinnedFeatureMatrix matrix(communicator, rows.size(), {});
    matrix.append(column_count, [&](size_t row, std::span<float> output) {
      std::ranges::copy(get_row(rows.begin + row), output.begin());
    });
    return matrix;
  }

  [[nodiscard]] double compute_accuracy(const ScoredEnsemble& fitted) const {
    const Objective objective(training_set.class_count);
    const size_t output_count = objective.get_output_count();
    size_t correct_count = 0;
    for (size_t row = 0; row < row_count; ++row) {
      const std::span scores(&fitted.out_of_sample_scores[row * output_count], output_count);
      correct_count += objective.predict_value(scores) == training_set.targets[row] ? 1 : 0;
    }
    return divide_as_double(correct_count, row_count);
  }

  [[nodiscard]] std::vector<ScoredEnsemble> fit_both_ensembles() const {
    const BinnedFeatureMatrix matrix = make_matrix();
    return {fit_forest(matrix, training_set, get_default_forest_options(), 300),
            fit_boosted_trees(matrix, training_set, get_default_boosting_options(), 40, 3)};
  }
};

EnsembleOptions make_unbagged_options() {
  EnsembleOptions options = get_default_forest_options();
  options.subsample = 1;
  return options;
}

}  // namespace

BOOST_AUTO_TEST_CASE(block_split_has_the_best_gini_gain) {
  Random random{Seed(2)};
  std::vector<BlockRow> block(300);
  for (BlockRow& row : block) {
    for (std::uint8_t& bin : row.bins) bin = static_cast<std::uint8_t>(random.uniform_index(256));
  }
  block[0].bins.fill(0);
  block[1].bins.fill(255);
  std::vector<std::uint16_t> fractions(block_width);
  for (std::uint16_t& fraction : fractions)
    fraction = static_cast<std::uint16_t>(random.next_uint64());
  // Class 0 has 255 rows of weight 1 and 5 of weight 3; class 1 has 40 of weight 2.
  const std::vector<RowRun> runs{{255, 1, 1}, {5, 3, 3, true, 270}, {40, 2, 2, true, 80}};
  const auto compute_score = [](double a, double b) { return (a * a + b * b) / (a + b); };
  DoubleVector gains;
  for (size_t lane = 0; lane < block_width; ++lane) {
    DoubleVector right(2);
    for (size_t row = 0; row < block.size(); ++row) {
      if (block[row].bins[lane] > 255 * fractions[lane] / 65536)
        right[row < 260 ? 0 : 1] += row < 255 ? 1 : (row < 260 ? 3 : 2);
    }
    gains.push_back(compute_score(right[0], right[1]) +
                    compute_score(270 - right[0], 80 - right[1]) - compute_score(270, 80));
  }
  const auto rows = make_iota<std::uint32_t>(block.size());
  const BlockSplit split = find_block_split(
      block.data(), {rows, runs, 350, static_cast<float>(compute_score(270, 80)), 0.5},
      fractions.data(), block_width, 21);
  BOOST_TEST(gains[split.lane] == std::ranges::max(gains));
  BOOST_CHECK_CLOSE(static_cast<double>(split.gain), gains[split.lane], 0.01);
  BOOST_TEST(split.bin == 255 * fractions[split.lane] / 65536);
}

BOOST_AUTO_TEST_CASE(unbagged_forest_interpolates_with_one_tree_per_round) {
  for (const size_t class_count : {0, 2, 30}) {
    const ShiftedFeatures data(class_count, 0);
    const Objective objective(class_count);
    const Ensemble ensemble =
        fit_forest(data.make_matrix(), data.training_set, make_unbagged_options(), 4).ensemble;
    BOOST_TEST(ensemble.forest.trees.size() + ensemble.trees.size() == 4U);
    for (size_t row = 0; row < ShiftedFeatures::row_count; ++row) {
      BOOST_REQUIRE(objective.predict_value(ensemble.compute_raw_scores(data.get_row(row))) ==
                    data.training_set.targets[row]);
    }
  }
}

BOOST_AUTO_TEST_CASE(gains_of_a_pure_tree_sum_to_the_loss_of_its_root) {
  const ShiftedFeatures data(6, 0.1);
  const DoubleVector gains =
      fit_forest(data.make_matrix(), data.training_set, make_unbagged_options(), 1)
          .ensemble.compute_feature_gains(ShiftedFeatures::column_count);
  BOOST_CHECK_CLOSE(std::reduce(gains.begin(), gains.end()), 180 * (1 - 1.0 / 6) / 2, 1e-9);
}

BOOST_AUTO_TEST_CASE(forest_contributions_sum_to_the_raw_score) {
  const ShiftedFeatures data(5, 0.1);
  EnsembleOptions options = get_default_forest_options();
  options.grower.max_depth = 4;
  options.grower.l2 = 3;
  const Ensemble ensemble = fit_forest(data.make_matrix(), data.training_set, options, 9).ensemble;
  DoubleVector contributions(ShiftedFeatures::column_count);
  const double base_value = ensemble.add_contributions(data.get_row(7), 3, contributions);
  BOOST_CHECK_CLOSE(std::reduce(contributions.begin(), contributions.end(), base_value),
                    ensemble.compute_raw_scores(data.get_row(7))[3], 1e-9);
}

BOOST_AUTO_TEST_CASE(out_of_sample_scores_find_signal) {
  const ShiftedFeatures data(3, 1);
  for (const ScoredEnsemble& fitted : data.fit_both_ensembles())
    BOOST_TEST(data.compute_accuracy(fitted) > 0.9);
}

BOOST_AUTO_TEST_CASE(out_of_sample_scores_do_not_leak_through_groups) {
  ShiftedFeatures data(3, 0);
  const size_t half = data.values.size() / 2;
  std::copy_n(data.values.data(), half, data.values.data() + half);
  for (size_t row = 0; row < ShiftedFeatures::row_count; ++row)
    data.training_set.groups.push_back(row % 90);
  for (const ScoredEnsemble& fitted : data.fit_both_ensembles())
    BOOST_TEST(data.compute_accuracy(fitted) < 0.5);
}

BOOST_AUTO_TEST_CASE(boosting_is_equal_on_every_process_grid) {
  for (const size_t class_count : {0, 4}) {
    const ShiftedFeatures data(class_count, 0.1);
    const BoostingProblem problem = make_boosting_problem(data.training_set);
    const auto fit = [&](const Communicator& communicator, size_t row_block_count) {
      const BinnedFeatureMatrix matrix = data.make_matrix(communicator);
      Booster booster(std::make_shared<GridMatrix>(matrix, row_block_count), problem,
                      get_default_boosting_options(), make_row_folds(problem, 4, Seed(3))[0],
                      Seed(4));
      for (size_t round_index = 0; round_index < 5; ++round_index) booster.add_round();
      HeldOutPredictions held_out;
      booster.append_held_out_predictions(held_out);
      return std::pair(to_tree(std::move(booster).finish()), held_out.raw_scores);
    };
    const auto expected = fit(make_serial_communicator(), 1);
    const Communicator communicator = Communicator::world();
    for (size_t row_block_count = 1; row_block_count <= communicator.size(); ++row_block_count) {
      if (communicator.size() % row_block_count == 0)
        BOOST_TEST((fit(communicator, row_block_count) == expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(trees_of_a_round_share_their_collectives) {
  const ShiftedFeatures data(20, 0.1);
  const BinnedFeatureMatrix matrix = data.make_matrix();
  const Communicator& communicator = matrix.get_communicator();
  const BoostingProblem problem = make_boosting_problem(data.training_set);
  Booster booster(std::make_shared<GridMatrix>(matrix, 1), problem, get_default_boosting_options(),
                  {make_iota<RowIndex>(ShiftedFeatures::row_count)}, Seed(4));
  const size_t initial_count = communicator.get_stats().collective_count;
  booster.add_round();
  // An all-gather counts twice. The gradients take two, and each of 4 levels has one and an
  // all-reduce.
  if (communicator.size() > 1)
    BOOST_TEST(communicator.get_stats().collective_count - initial_count <= 16U);
}

BOOST_AUTO_TEST_CASE(boosting_stops_when_the_loss_is_flat) {
  const ShiftedFeatures data(2, 2);
  EnsembleOptions options = get_default_boosting_options();
  options.grower.min_child_weight = 0;
  size_t round_count = 0;
  TrainingSet training_set = data.training_set;
  training_set.on_progress = [&](double /*progress*/) { ++round_count; };
  std::ignore = fit_boosted_trees(data.make_matrix(), training_set, options, 2000, 2);
  BOOST_TEST(round_count < 150U);
}

BOOST_AUTO_TEST_CASE(deserialise_forest_rejects_corrupt_nodes) {
  const ShiftedFeatures data(3, 0.1);
  const DataTree stored =
      to_tree(fit_forest(data.make_matrix(), data.training_set, make_unbagged_options(), 2)
                  .ensemble.forest);
  BOOST_TEST((to_tree(deserialise_forest(stored, 3, 150)) == stored));
  for (const std::int64_t last_code : {0, 150, -2}) {
    DataTree corrupt = stored;
    std::get<Int64Vector>(corrupt.arrays["nodes"].values).back() = last_code;
    check_throws_input_error([&] { deserialise_forest(corrupt, 3, 150); }, {"corrupt model"});
  }
}
