#include <ballast/estimators/model.hpp>

#include "api/samples.hpp"
#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

// Returns the scores of six items that are not in `make_ring_sample()`.
DoubleVector score_new_rings(const FittedModel& model) {
  DoubleVector scores;
  for (const Answer& answer : model.predict({}, make_ring_sample({100, 106})))
    scores.append_range(answer.scores);
  return scores;
}

const FitOptions cross_validation_options{
    .model = small_trees, .evaluation = "{type: cross_validation, folds: 3, repeats: 2}"};

}  // namespace

BOOST_AUTO_TEST_CASE(fit_depends_on_seed) {
  const auto fit_regions = [](std::uint64_t seed) {
    DataTree tree =
        FittedModel::fit({}, make_ring_sample(), {.model = small_trees, .seed = seed}).to_tree();
    tree.attributes.erase("config");
    return tree;
  };
  BOOST_CHECK(fit_regions(1) == fit_regions(1));
  BOOST_CHECK(fit_regions(1) != fit_regions(2));
}

BOOST_AUTO_TEST_CASE(fit_excludes_unlabelled_items) {
  Sample sample = make_ring_sample();
  const FitOptions options{"[standardise]", small_trees};
  const DataTree expected = FittedModel::fit({}, sample, options).to_tree();
  sample.add(counting_measure(2, {500, 500}));
  BOOST_CHECK(FittedModel::fit({}, sample, options).to_tree() == expected);
}

BOOST_AUTO_TEST_CASE(fit_selects_candidate_with_best_score) {
  // Only the second axis depends on the class.
  Sample sample;
  for (size_t i = 0; i < 24; ++i) {
    const double noise = make_item_random(i / 2).uniform();
    sample.add(counting_measure(2, {noise, noise + (i % 2 == 0 ? 0 : 5)}), get_parity_label(i));
  }
  const FittedModel model = FittedModel::fit({}, sample,
                                             {.pipeline = "[{type: columns, pick: [x]}]",
                                              .model = small_trees,
                                              .select = "{pipeline.columns.pick: [[x], [y]]}"});
  const DataTree& selection = model.get_model().selection;
  check_contains(selection.get_string("chosen"), {"[y]"});
  BOOST_TEST(selection.get_doubles("scores", 2)[0] < selection.get_doubles("scores")[1]);
  BOOST_TEST(model.predict(counting_measure(2, {0.5, 5.5})).label == "odd");
}

BOOST_AUTO_TEST_CASE(fit_regresses_numeric_labels) {
  Sample sample;
  for (size_t i = 0; i < 24; ++i) sample.add(make_ring(i), i % 2 == 0 ? "10" : "30");
  const FittedModel model =
      FittedModel::fit({}, sample,
                       {.model = "{boxes: 50, rounds: 30, rate: 0.5, early_stopping: false}",
                        .is_regression = true});
  BOOST_TEST(model.classes().empty());
  check_near(model.predict(make_ring(100)).value, 10, 2);
  check_near(model.predict(make_ring(101)).value, 30, 2);
}

BOOST_AUTO_TEST_CASE(batch_prediction_equals_single_predictions) {
  const FittedModel model = FittedModel::fit(
      {}, make_ring_sample(),
      {"[{type: subsample, points: 10}, standardise]", "{type: smooth, rounds: 1, steps: 5}"});
  const Sample sample = make_ring_sample({100, 110});
  const std::vector<Answer> answers = model.predict({.thread_count = 3}, sample);
  BOOST_REQUIRE(answers.size() == 10);
  for (size_t i = 0; i < answers.size(); ++i) {
    const Answer expected = model.predict(sample.entries[i].measure);
    BOOST_TEST(answers[i].label == expected.label);
    BOOST_TEST(answers[i].scores == expected.scores);
  }
}

BOOST_AUTO_TEST_CASE(predict_returns_no_answers_for_empty_sample) {
  const FittedModel model = FittedModel::fit({}, make_ring_sample(), {.model = small_trees});
  BOOST_TEST(model.predict({}, Sample{}).empty());
}

BOOST_AUTO_TEST_CASE(from_tree_restores_every_model_type) {
  for (const FitOptions& options : list_model_options()) {
    BOOST_TEST_INFO_SCOPE(options.model);
    const FittedModel model = FittedModel::fit({}, make_ring_sample(), options);
    const FittedModel restored = FittedModel::from_tree(model.to_tree());
    BOOST_CHECK(restored.to_tree() == model.to_tree());
    BOOST_TEST(score_new_rings(restored) == score_new_rings(model));
  }
}

BOOST_AUTO_TEST_CASE(from_tree_rejects_inconsistent_class_count) {
  DataTree tree = FittedModel::fit({}, make_ring_sample(), {.model = small_trees}).to_tree();
  tree.arrays["classes"] = {StringVector{"a", "b", "c"}};
  check_throws_input_error([&] { FittedModel::from_tree(tree); },
                           {"corrupt model", "3 class names"});
}

BOOST_FIXTURE_TEST_CASE(load_restores_saved_model, TemporaryDirectory) {
  const FittedModel model = FittedModel::fit({}, make_ring_sample(), {"[cech]", small_trees});
  model.save(get_path() / "model.h5");
  BOOST_CHECK(FittedModel::load(get_path() / "model.h5").to_tree() == model.to_tree());
}

BOOST_FIXTURE_TEST_CASE(load_names_missing_file, TemporaryDirectory) {
  check_throws_input_error([&] { FittedModel::load(get_path() / "missing.h5"); },
                           {"missing.h5", "no such file"});
}

BOOST_AUTO_TEST_CASE(cross_validate_tests_every_item_once_per_repeat) {
  const auto result = cross_validate({}, make_ring_sample(), cross_validation_options);
  BOOST_REQUIRE(result.folds.size() == 6);
  std::vector<std::vector<size_t>> indices_by_repeat(2);
  for (const auto& fold : result.folds)
    indices_by_repeat.at(fold.repeat).append_range(fold.test_indices);
  BOOST_CHECK(indices_by_repeat[0] != indices_by_repeat[1]);
  for (std::vector<size_t>& indices : indices_by_repeat) {
    std::ranges::sort(indices);
    BOOST_CHECK(indices == make_iota(24));
  }
}

BOOST_AUTO_TEST_CASE(cross_validate_scores_mislabelled_item_as_error) {
  Sample sample = make_ring_sample({0, 30});
  sample.entries[0].label = "odd";
  const auto result = cross_validate({}, sample, cross_validation_options);
  BOOST_REQUIRE(result.repeat_metrics.size() == 2);
  for (const MetricValues& metrics : result.repeat_metrics)
    check_near(metrics.at("accuracy"), 29.0 / 30);
}

BOOST_AUTO_TEST_CASE(cross_validate_keeps_groups_in_one_fold) {
  Sample sample = make_ring_sample();
  for (size_t i = 0; i < 24; ++i) sample.entries[i].group = std::to_string(i % 12);
  for (const auto& fold : cross_validate({}, sample, cross_validation_options).folds) {
    BOOST_TEST(fold.test_indices.size() == 8U);
    for (const size_t index : fold.test_indices)
      BOOST_TEST(std::ranges::contains(fold.test_indices, (index + 12) % 24));
  }
}

BOOST_AUTO_TEST_CASE(cross_validate_uses_given_split) {
  Sample sample = make_ring_sample();
  for (size_t i = 0; i < 24; ++i)
    sample.entries[i].split = i < 3 ? SplitAssignment::test : SplitAssignment::train;
  const auto result =
      cross_validate({}, sample, {.model = small_trees, .evaluation = "given_split"});
  BOOST_CHECK(result.folds.at(0).test_indices == make_iota(3));
}

BOOST_AUTO_TEST_CASE(every_stored_model_flags_outlier) {
  Measure outlier = make_ring(0);
  for (double& coordinate : outlier.coordinates) coordinate *= 30;
  for (const FitOptions& options : list_model_options()) {
    BOOST_TEST_INFO_SCOPE(options.model);
    const FittedModel model =
        FittedModel::from_tree(FittedModel::fit({}, make_ring_sample(), options).to_tree());
    BOOST_TEST(model.predict(outlier).novelty.is_outlier());
    const Answer answer = model.predict(make_ring(100));
    BOOST_TEST(answer.novelty.score < 1);
    BOOST_TEST(answer.point_count == 20U);
  }
}
