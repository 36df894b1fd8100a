#include <ballast/measure/covariates.hpp>

#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

// Returns rings of one radius, so that only the covariate `age` predicts the label.
Sample make_age_sample(Range range) {
  Sample sample;
  for (size_t i = range.begin; i < range.end; ++i) {
    sample.add(make_ring(2 * i), get_parity_label(i));
    sample.entries.back().covariates = {{"age", std::to_string(30 + 40 * (i % 2) + i % 5)},
                                        {"sex", i % 3 == 0 ? "F" : "M"}};
  }
  return sample;
}

// Returns items of three batches, which determine their rings' sizes and most of their labels.
Sample make_batch_sample() {
  Sample sample;
  for (size_t i = 0; i < 24; ++i) {
    const size_t batch = i / 8;
    Measure ring = make_ring(2 * i);
    for (double& coordinate : ring.coordinates) coordinate *= static_cast<double>(1 + batch);
    sample.add(ring, i % 8 < 1 + 3 * batch ? "case" : "control");
    sample.entries.back().batch = std::string(1, "ABC"[batch]);
  }
  return sample;
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_model_learns_from_covariates_and_stores_them) {
  const Sample training = make_age_sample({0, 24});
  const Sample test = make_age_sample({24, 36});
  std::vector<FitOptions> all_options = list_model_options();
  // Those trees are too few to sample the one separating column.
  all_options[0].model = "{type: trees, boxes: 50, rounds: 10, columns: 1}";
  all_options[1].model = "{type: trees, method: forest, boxes: 50, rounds: 5, columns: 1}";
  all_options[2].model = "{type: trees, representation: atol, rounds: 5, columns: 1}";
  all_options.push_back({"[]", "{type: ridge, boxes: 200}"});
  all_options.push_back({"[]", "{type: ensemble, boxes: 50}"});
  for (const FitOptions& options : all_options) {
    const FittedModel model =
        FittedModel::from_tree(FittedModel::fit({}, training, options).to_tree());
    size_t correct_count = 0;
    for (size_t i = 0; const Answer& answer : model.predict({}, test))
      correct_count += answer.label == test.entries[i++].label ? 1 : 0;
    BOOST_TEST(correct_count >= 11U, options.model << " predicts " << correct_count << " of 12");
  }
}

BOOST_AUTO_TEST_CASE(predict_rejects_absent_and_invalid_covariates) {
  const FittedModel model = FittedModel::fit({}, make_age_sample({0, 12}), {.model = small_trees});
  Sample sample = make_age_sample({12, 13});
  const auto predict = [&] { std::ignore = model.predict({}, sample); };
  sample.entries[0].covariates["sex"] = "male";
  check_throws_input_error(predict, {"item 0", "'sex'", "F, M", "'male'"});
  sample.entries[0].covariates["age"] = "old";
  check_throws_input_error(predict, {"'age'", "finite number", "'old'"});
  sample.entries[0].covariates.erase("age");
  check_throws_input_error(predict, {"lacks the covariate 'age'"});
}

BOOST_AUTO_TEST_CASE(covariate_encoding_depends_only_on_training_items) {
  std::vector<ItemMetadata> items;
  for (const auto& [age, site] : {std::pair("1", "a"),
                                  {"2", "b"},
                                  {"9", "b"},
                                  {"", "c"},
                                  {"50", "d"},
                                  {"60", "d"},
                                  {"70", "d"}})
    items.push_back({.covariates = {{"age", age}, {"site", site}}});
  const DataTree encoding = fit_covariate_encoding(items, make_iota(4));
  BOOST_TEST(encode_covariates(encoding, {{"age", ""}, {"site", ""}}, "") ==
             (DoubleVector{2, 0, 1, 0}));
  BOOST_TEST(encode_covariates(encoding, items[4].covariates, "") == (DoubleVector{50, 0, 0, 0}));
}

BOOST_AUTO_TEST_CASE(cross_validate_scores_covariates_alone) {
  Sample sample = make_age_sample({0, 24});
  const FitOptions options{.model = small_trees, .evaluation = "{folds: 2}"};
  BOOST_TEST(cross_validate({}, sample, options).repeat_metrics[0].at("accuracy_of_covariates") ==
             1);
  for (size_t i = 0; i < 24; ++i) {
    sample.entries[i].measure = make_ring(i);
    sample.entries[i].covariates.erase("age");
  }
  const MetricValues metrics = cross_validate({}, sample, options).repeat_metrics[0];
  BOOST_TEST(metrics.at("accuracy") == 1);
  BOOST_TEST(metrics.at("accuracy_of_covariates") < 0.7);
}

BOOST_AUTO_TEST_CASE(cross_validate_leaves_out_each_batch_by_default) {
  const CrossValidationResult result =
      cross_validate({}, make_batch_sample(), {.model = small_trees});
  BOOST_REQUIRE(result.folds.size() == 3U);
  BOOST_TEST(result.folds[1].test_indices == (std::vector<size_t>{8, 9, 10, 11, 12, 13, 14, 15}));
  BOOST_TEST(result.batch_metrics.at("B").at("accuracy") == result.folds[1].metrics.at("accuracy"));
}

BOOST_AUTO_TEST_CASE(score_permutation_test_detects_signal_but_not_batch_effect) {
  const auto compute_p_value = [](const Sample& sample) {
    return cross_validate({}, sample,
                          {.model = small_trees, .evaluation = "{folds: 2, permutations: 19}"})
        .repeat_metrics[0]
        .at("permutation_p_value");
  };
  BOOST_TEST(compute_p_value(make_ring_sample()) == 0.05);
  BOOST_TEST(compute_p_value(make_batch_sample()) > 0.05);
}

BOOST_AUTO_TEST_CASE(region_test_adjusts_for_batch) {
  Sample sample = make_batch_sample();
  const RegionTestOptions options{.boxes = 50, .balls = 0, .permutations = 199, .search = 0};
  const RegionTestResult adjusted = region_test({}, sample, options);
  BOOST_TEST(adjusted.p_value > 0.05);
  check_contains(adjusted.design, {"within each batch"});
  for (Sample::Entry& entry : sample.entries) entry.batch.clear();
  BOOST_TEST(permutation_test({}, sample, {.pipeline = "[cech]"}).p_value < 0.05);
}

BOOST_AUTO_TEST_CASE(permutation_test_excludes_items_with_missing_covariates) {
  Sample sample = make_ring_sample({0, 12});
  for (size_t i = 0; i < 12; ++i)
    sample.entries[i].covariates["age"] = i == 3 ? "NA" : std::to_string(i);
  const PermutationTestResult result = permutation_test({}, sample, {"[cech]", "bottleneck", 99});
  BOOST_TEST(result.test_sample.items.size() == 11U);
  BOOST_TEST(result.p_value <= 0.02);
  check_contains(result.design, {"adjusted for age"});
}
