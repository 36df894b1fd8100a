#include <ballast/learning/bba.hpp>
#include <ballast/learning/exhaustive_search.hpp>
#include <ballast/learning/mass_features.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

using namespace ballast;
using namespace ballast::testing;

namespace {

const BbaOptions small_options{.candidates = {.centre_count = 30, .radius_count = 8},
                               .round_count = 12,
                               .centres_per_round = 20,
                               .subsample = 1};

/// A binned feature matrix of a synthetic dataset, with the unbinned masses as the reference.
struct StumpSearchFixture {
  SyntheticDataset dataset{90, 2, 2, 1};
  TrainingSet training_set = dataset.make_training_set();
  std::vector<Measure> point_samples = sample_channels(training_set.items, 1000, Seed(2));
  RegionSpace space = RegionSpace::from_samples(training_set.items.channels, point_samples);
  std::vector<Region> regions;
  BinnedFeatureMatrix matrix;
  std::vector<std::vector<float>> masses;

  StumpSearchFixture(const CentredRegionOptions& candidates, const BinningOptions& binning)
      : regions(propose_centred_regions(space, point_samples, candidates, Seed(3)).regions),
        matrix(training_set.items.communicator, training_set.items.local_items.size(), binning) {
    // Append in two calls, as region refinement does.
    append_mass_features(matrix, training_set.items, space, std::span(regions).first(7));
    append_mass_features(matrix, training_set.items, space, std::span(regions).subspan(7));
    for (const Item& item : dataset.items)
      masses.push_back(MassEvaluator(space, regions).evaluate(item));
  }

  [[nodiscard]] std::int64_t compute_weighted_error(size_t column, double threshold, int sign,
                                                    const WeightedRows& weighted_rows) const {
    std::int64_t weighted_error = 0;
    for (size_t i = 0; i < weighted_rows.rows.size(); ++i) {
      const int prediction = masses[weighted_rows.rows[i]][column] > threshold ? sign : -sign;
      weighted_error += std::max<std::int64_t>(0, -prediction * weighted_rows.values[i]);
    }
    return weighted_error;
  }

  void check_against_brute_force(const DoubleVector& thresholds) const {
    Random random{Seed(4)};
    for (int trial = 0; trial < 10; ++trial) {
      const auto columns = random.sample_indices(25, regions.size());
      std::vector<RowIndex> rows;
      Int64Vector values;
      for (const size_t row : random.sample_indices(60, masses.size())) {
        rows.push_back(checked_cast<RowIndex>(row));
        values.push_back(checked_cast<std::int64_t>(random.uniform_index(1000)) *
                         (training_set.get_class_index(row) == 0 ? -1 : 1));
      }
      auto expected_best = std::pair(std::numeric_limits<std::int64_t>::max(), size_t{0});
      for (const size_t column : columns) {
        for (const double threshold : thresholds) {
          for (const int sign : {1, -1})
            expected_best =
                std::min(expected_best,
                         {compute_weighted_error(column, threshold, sign, {rows, values}), column});
        }
      }
      const Stump stump = find_best_stump(matrix, columns, {rows, values}).value_or(Stump{});
      const SplitResult split_result = apply_split(matrix, stump.split_point, rows);
      BOOST_TEST(stump.split_point.feature_index == expected_best.second);
      BOOST_TEST(compute_weighted_error(stump.split_point.feature_index, split_result.threshold,
                                        stump.sign, {rows, values}) == expected_best.first);
      for (size_t i = 0; i < rows.size(); ++i) {
        BOOST_REQUIRE((split_result.is_above[i] != 0) ==
                      (masses[rows[i]][stump.split_point.feature_index] > split_result.threshold));
      }
    }
  }
};

std::vector<WeightedStump> run_adaboost_with_predictions(
    const std::vector<int>& labels,
    const std::vector<std::vector<std::uint8_t>>& predictions_by_round) {
  return fit_adaboost(labels, predictions_by_round.size(),
                      [&](auto /*weights*/, size_t round_index) {
                        return WeakClassifier{{}, predictions_by_round[round_index]};
                      });
}

}  // namespace

BOOST_AUTO_TEST_CASE(find_best_stump_matches_brute_force) {
  DoubleVector all_counts(41);
  std::ranges::iota(all_counts, 0);
  StumpSearchFixture(small_options.candidates, {}).check_against_brute_force(all_counts);
  StumpSearchFixture(
      {.shape = CentredRegionOptions::Shape::rectangles, .centre_count = 9, .radii = {0.1, 0.3}},
      {})
      .check_against_brute_force(all_counts);
  StumpSearchFixture(small_options.candidates, {.explicit_thresholds = {8, 2, 5}})
      .check_against_brute_force({2, 5, 8, infinity});
}

BOOST_AUTO_TEST_CASE(binned_feature_matrix_partitions_columns_evenly) {
  const StumpSearchFixture fixture(small_options.candidates, {});
  const Communicator& communicator = fixture.matrix.get_communicator();
  BOOST_TEST(fixture.matrix.get_local_column_count() <=
             ceil_div(fixture.regions.size(), communicator.size()));
  BOOST_TEST(communicator.all_reduce_sum(fixture.matrix.get_local_column_count()) ==
             fixture.regions.size());
}

BOOST_AUTO_TEST_CASE(compute_bin_thresholds_selects_widest_gap) {
  std::vector<float> values(1000);
  std::ranges::iota(values, 0);
  for (size_t i = 437; i < values.size(); ++i) values[i] += 101;
  const auto thresholds = compute_bin_thresholds(values, {7});
  BOOST_TEST(thresholds.size() == 7U);
  BOOST_TEST(std::ranges::count(thresholds, 487.0F) == 1);
}

BOOST_AUTO_TEST_CASE(compute_bin_thresholds_separates_adjacent_floats) {
  const float next_float = std::nextafter(1.0F, 2.0F);
  BOOST_CHECK(compute_bin_thresholds(std::vector{next_float, 1.0F, next_float}, {}) ==
              std::vector{1.0F});
}

BOOST_AUTO_TEST_CASE(fit_bba_training_error_satisfies_adaboost_bound) {
  const SyntheticDataset dataset(120, 2, 1.5, 5);
  for (const double subsample : {1.0, 0.4}) {
    BbaOptions options = small_options;
    options.subsample = subsample;
    const AdaBoostModel model = fit_bba(dataset.make_training_set(), options);
    DoubleVector errors(options.round_count);
    for (size_t i = 0; i < dataset.items.size(); ++i) {
      const auto staged_values = model.predict(dataset.items[i], true).staged_values;
      for (size_t r = 0; r < errors.size(); ++r)
        errors[r] += staged_values[r] != dataset.targets[i] ? 1.0 / 120 : 0;
    }
    const auto& stumps = model.get_problems().front().stumps;
    BOOST_REQUIRE(stumps.size() > 5);
    BOOST_TEST(std::abs(errors[stumps[0].round_index] - stumps[0].error) < 1e-12);
    double bound = 1;
    for (const WeightedStump& stump : stumps) {
      bound *= 2 * std::sqrt(stump.error * (1 - stump.error));
      BOOST_TEST(errors[stump.round_index] <= bound);
    }
    BOOST_TEST(bound < 0.7);
  }
}

BOOST_AUTO_TEST_CASE(fit_adaboost_skips_stumps_no_better_than_chance) {
  const std::vector labels{1, 1, -1, -1};
  BOOST_TEST(run_adaboost_with_predictions(labels, {{1, 0, 1, 0}, {0, 0, 1, 1}}).empty());
}

BOOST_AUTO_TEST_CASE(fit_adaboost_stops_at_zero_error_with_finite_alpha) {
  const std::vector labels{1, 1, -1, -1};
  const auto stumps = run_adaboost_with_predictions(
      labels, {{1, 1, 1, 0}, {1, 1, 1, 0}, {1, 1, 0, 0}, {1, 0, 0, 0}});
  BOOST_REQUIRE(stumps.size() == 2);
  BOOST_TEST(stumps[0].alpha == std::log(3) / 2);
  BOOST_TEST(stumps[1].round_index == 2U);
  BOOST_TEST((std::isfinite(stumps[1].alpha) && stumps[1].alpha > stumps[0].alpha));
}

BOOST_AUTO_TEST_CASE(fit_bba_multiclass_variants_are_accurate_and_round_trip) {
  using enum CentredRegionOptions::Shape;
  using enum CentredRegionOptions::Centres;
  const SyntheticDataset dataset(150, 3, 8, 6);
  const SyntheticDataset test_set(300, 3, 8, 7);
  for (const auto& [shape, centres, multiclass] :
       {std::tuple(balls, k_means, MulticlassStrategy::one_versus_one),
        std::tuple(rectangles, grid, MulticlassStrategy::one_versus_all)}) {
    BbaOptions options = small_options;
    options.candidates.shape = shape;
    options.candidates.centre_layout = centres;
    options.multiclass = multiclass;
    const AdaBoostModel model = fit_bba(dataset.make_training_set(), options);
    BOOST_TEST(test_set.compute_accuracy(model) > 0.9);
    const auto loaded = AdaBoostModel::load(model.save());
    for (const Item& item : test_set.items)
      BOOST_REQUIRE(loaded.predict(item, false).scores == model.predict(item, true).scores);
  }
}

BOOST_AUTO_TEST_CASE(fit_bba_predicts_majority_class_after_training_on_empty_measures) {
  SyntheticDataset dataset(5, 2, 0, 9);
  dataset.targets = {0, 1, 1, 0, 1};
  const Item non_empty_item = dataset.items.front();
  for (Item& item : dataset.items) item.set("points", Measure{2});
  const AdaBoostModel model = fit_bba(dataset.make_training_set(), small_options);
  BOOST_TEST(model.predict(non_empty_item, false).value == 1);
  const AdaBoostModel non_empty_model =
      fit_bba(SyntheticDataset(40, 2, 8, 10).make_training_set(), small_options);
  BOOST_TEST(std::isfinite(non_empty_model.predict(dataset.items.front(), false).scores[0]));
}
