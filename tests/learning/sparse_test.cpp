#include <ballast/learning/bba.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/search/rare_conjunctions.hpp>
#include <ballast/learning/sparse/selection_path.hpp>
#include <ballast/learning/sparse/sparse.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include "learning/synthetic_dataset.hpp"
#include "support/support.hpp"
#include "support/thread_backend.hpp"

#include <cmath>

using namespace ballast;
using namespace ballast::testing;

namespace {

SparseOptions make_sparse_options(size_t max_region_count) {
  return {{.box_count = 100, .max_bounded_axes = 6, .weightings = {Weighting::mass}},
          max_region_count,
          /*use_early_stopping=*/true,
          /*balances_classes=*/false};
}

// Generated cytometry with 8 markers, each high (3) or low (0). Every pair of the markers 1, 4 and
// 6 is high in a common population; only the items of class 1 have 8 cells with all three high.
struct RarePopulation {
  static constexpr size_t marker_count = 8;
  std::vector<Item> items;
  DoubleVector targets;

  explicit RarePopulation(std::uint64_t seed) {
    Random random{Seed(seed)};
    const std::vector<unsigned> common_patterns{0b00010011, 0b01000110, 0b11010000, 0b00101001};
    for (size_t i = 0; i < 24; ++i) {
      Measure cells{marker_count};
      for (size_t cell = 0; cell < 600; ++cell) {
        const unsigned pattern = common_patterns[random.uniform_index(common_patterns.size())] |
                                 (i % 2 == 1 && cell < 8 ? 0b01010010 : 0);
        DoubleVector point;
        for (size_t m = 0; m < marker_count; ++m)
          point.push_back(3 * (pattern >> m & 1) + 0.3 * random.normal());
        cells.add(point);
      }
      items.push_back(make_item("cells", std::move(cells)));
      targets.push_back(static_cast<double>(i % 2));
    }
  }

  // Serial, because the search makes thousands of collective calls.
  [[nodiscard]] TrainingSet make_training_set() const {
    TrainingSet training_set{
        {{}, {{"cells", Kind::cloud, StringVector(marker_count, "marker")}}}, targets, 2};
    for (const Item& item : items) training_set.items.local_items.push_back(&item);
    return training_set;
  }
};

struct HeldOutScores {
  double accuracy = 0;
  double mean_confidence = 0;  // the mean score of the predicted class
};

HeldOutScores score_on_new_cohort(const Predictor& predictor) {
  const RarePopulation cohort(99);
  HeldOutScores scores;
  for (size_t i = 0; i < cohort.items.size(); ++i) {
    const Prediction prediction = predictor.predict(cohort.items[i], /*is_staged=*/false);
    scores.accuracy +=
        divide_as_double(prediction.value == cohort.targets[i] ? 1 : 0, cohort.items.size());
    scores.mean_confidence +=
        divide_as_double(std::ranges::max(prediction.scores), cohort.items.size());
  }
  return scores;
}

// The random boxes bound 2 axes, so none isolates the rare population.
TreeOptions add_search(TreeOptions options) {
  options.candidates.max_bounded_axes = 2;
  options.use_early_stopping = true;
  options.searched_region_count = 1;
  return options;
}

DoubleVector draw_normal_values(size_t count, Random& random) {
  DoubleVector values(count);
  for (double& value : values) value = random.normal();
  return values;
}

// Fits on more random boxes than a fold keeps, so that the columns are screened.
SparseFit fit_on_random_boxes(const TrainingSet& training_set) {
  const auto samples = sample_channels(training_set.items, 1000, Seed(1));
  const RegionSpace space = RegionSpace::from_samples(training_set.items.channels, samples);
  const RegionSamplerOptions options{.box_count = 3000, .weightings = {Weighting::mass}};
  const std::vector<Region> regions =
      RegionSampler(space, samples, options).sample_coarse_regions(Seed(2));
  BinnedFeatureMatrix matrix = make_mass_feature_matrix(training_set.items, {});
  append_mass_features(matrix, training_set.items, space, regions);
  return fit_sparse_on_matrix(matrix, space, regions, training_set, {});
}

}  // namespace

BOOST_AUTO_TEST_CASE(glm_coefficients_satisfy_penalised_score_equations) {
  for (const size_t class_count : {0, 2, 4}) {
    Random random{Seed(class_count)};
    const DoubleVector signal = draw_normal_values(200, random);
    DoubleVector targets;
    for (const double value : signal) {
      const double noisy = value + random.normal();
      const auto last_class = static_cast<double>(class_count) - 1;
      targets.push_back(class_count == 0 ? noisy
                                         : std::clamp(std::round(noisy + 1), 0.0, last_class));
    }
    const GlmProblem problem(class_count, targets, DoubleVector(200, 1));
    Glm model(problem);
    model.add_feature(std::make_shared<GlmFeature>(draw_normal_values(200, random), problem));
    model.add_feature(std::make_shared<GlmFeature>(signal, problem));
    model.remove_feature(0);
    const size_t output_count = problem.objective.get_output_count();
    for (size_t k = 0; k < output_count; ++k) {
      double gradient = -problem.penalty * model.get_coefficient(k, 0);
      DoubleVector predictions(output_count);
      for (size_t i = 0; i < targets.size(); ++i) {
        problem.objective.apply_inverse_link(model.compute_raw_scores({&i, 1}), predictions);
        gradient += (problem.objective.encode_target(problem.targets[i], k) - predictions[k]) *
                    model.get_feature(0).values[i];
      }
      BOOST_TEST(std::abs(gradient) < 0.3);  // it is about 50 at a coefficient of 0
    }
  }
}

BOOST_AUTO_TEST_CASE(region_scorer_gain_matches_refitted_regression) {
  Random random{Seed(3)};
  const DoubleVector first = draw_normal_values(300, random);
  DoubleVector second;
  DoubleVector targets;
  for (const double value : first) {
    second.push_back(static_cast<float>(50 + value + random.normal()));
    targets.push_back(value + second.back() + random.normal());
  }
  const GlmProblem problem(0, targets, DoubleVector(300, 1));
  Glm model(problem);
  model.add_feature(std::make_shared<GlmFeature>(first, problem));
  const double gain =
      RegionScorer({}, model).score({1, 1, {second.begin(), second.end()}}, {0, infinity})[0].gain;
  const double previous_loss = model.get_loss();
  model.add_feature(std::make_shared<GlmFeature>(second, problem));
  BOOST_TEST(gain == previous_loss - model.get_loss(), boost::test_tools::tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(binned_points_features_match_mass_evaluator) {
  const RarePopulation data(1);
  const DistributedItems items = data.make_training_set().items;
  const auto samples = sample_channels(items, 2000, Seed(1));
  const BinnedPoints points(items, 0, samples[0]);
  const auto weights = points.make_weights(Weighting::mass);
  const DoubleVector item_weights(data.items.size(), 1);
  const auto check_columns = [&](const CandidateColumns& columns,
                                 const std::vector<GridBox>& boxes) {
    std::vector<Region> regions;
    for (const GridBox& box : boxes) regions.push_back(points.to_region(box, Weighting::mass));
    const MassEvaluator evaluator(RegionSpace::from_samples(items.channels, samples), regions);
    std::vector<float> expected;
    for (const Item& item : data.items) {
      for (const float mass : evaluator.evaluate(item)) expected.push_back(std::sqrt(mass));
    }
    BOOST_TEST(columns.values == expected);
  };
  const GridBox box{{0, 10, 50}, {4, 0, 45}};
  const std::vector<BinRange> ranges{{0, 0, 50}, {0, 20, 30}, {2, 30, 40}, {4, 5, 55}};
  std::vector<GridBox> neighbours;
  for (const BinRange range : ranges) neighbours.push_back(points.replace_range(box, range));
  neighbours.push_back({ranges[2]});
  const std::vector<BoxNeighbours> batch{{box, ranges}, {{}, {ranges[2]}}};
  check_columns(points.compute_features(batch, true, weights, item_weights), neighbours);
  check_columns(points.compute_subset_features(box, weights, item_weights),
                {box, {box[1]}, {box[0]}, {}});
}

BOOST_AUTO_TEST_CASE(fit_sparse_finds_exact_gate_of_rare_population) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    const RarePopulation data(seed);
    const SparseModel model = fit_sparse(data.make_training_set(), make_sparse_options(5));
    BOOST_REQUIRE(model.get_regions().size() == 1);
    std::vector<size_t> axes;
    for (const auto& [axis, low, high] : std::get<Box>(model.get_regions()[0].shape).intervals) {
      axes.push_back(axis);
      BOOST_TEST((0.5 < low && low < 2.6 && high == infinity));
    }
    BOOST_TEST(axes == std::vector<size_t>({1, 4, 6}));
  }
}

BOOST_AUTO_TEST_CASE(propose_rare_conjunctions_finds_gate_without_enriched_fragments) {
  // All patterns of 6 markers are equally likely, except that few points are high on 0, 2, 3 and 5.
  constexpr size_t gate_pattern = 0b101101;
  Random random{Seed(1)};
  Measure cells{6};
  while (cells.size() < 3000) {
    const size_t pattern = random.uniform_index(64);
    if ((pattern & gate_pattern) == gate_pattern && random.uniform() > 0.1) continue;
    DoubleVector point;
    for (size_t m = 0; m < 6; ++m)
      point.push_back(3 * static_cast<double>(pattern >> m & 1) + 0.3 * random.normal());
    cells.add(point);
  }
  const Item item = make_item("cells", cells);
  const DistributedItems items{{}, {{"cells", Kind::cloud, StringVector(6, "marker")}}, {&item}};
  const std::vector<Box> boxes = propose_rare_conjunctions(items, 0, cells, 4, 1e6);
  BOOST_REQUIRE(boxes.size() == 1);
  std::vector<size_t> axes;
  for (const auto& [axis, low, high] : boxes[0].intervals) {
    axes.push_back(axis);
    BOOST_TEST((1 < low && low < 2 && high == infinity));
  }
  BOOST_TEST(axes == std::vector<size_t>({0, 2, 3, 5}));
}

BOOST_AUTO_TEST_CASE(search_regions_ignores_targets_of_zero_weight_items) {
  const RarePopulation data(4);
  const TrainingSet training_set = data.make_training_set();
  const RegionSearch search(training_set.items, make_sparse_options(2).candidates, Seed(1));
  DoubleVector weights(data.targets.size(), 1);
  DoubleVector changed_targets = data.targets;
  for (size_t i = 0; i < 8; ++i) {
    weights[i] = 0;
    changed_targets[i] = 1 - changed_targets[i];
  }
  const std::vector<Region> expected = search_regions(search, {2, data.targets, weights}, 2);
  BOOST_TEST(!expected.empty());
  BOOST_CHECK(search_regions(search, {2, changed_targets, weights}, 2) == expected);
}

BOOST_AUTO_TEST_CASE(find_best_region_skips_excluded_candidates) {
  const SyntheticDataset dataset(60, 2, 3, 1);
  const TrainingSet training_set = dataset.make_training_set({});
  const RegionSearch search(training_set.items, make_sparse_options(1).candidates, Seed(1));
  const GlmProblem problem(2, dataset.targets, DoubleVector(60, 1));
  const Glm model(problem);
  const Region best = search.find_best_region(model, 1, /*defers_refinement=*/true, {});
  const Region next = search.find_best_region(model, 1, /*defers_refinement=*/true, {&best, 1});
  BOOST_TEST((search.is_candidate(best) && search.is_candidate(next) && next != best));
}

BOOST_AUTO_TEST_CASE(glm_on_distributed_rows_does_not_depend_on_rank_count) {
  constexpr size_t row_count = 3200;  // 6 chunks
  Random random{Seed(5)};
  const DoubleVector signal = draw_normal_values(row_count, random);
  DoubleVector targets;
  std::vector<float> candidate;
  for (const double value : signal) {
    candidate.push_back(static_cast<float>(random.normal()));
    targets.push_back(std::clamp(std::round(value + candidate.back() + 1), 0.0, 2.0));
  }
  const auto fit = [&](const Communicator& communicator) {
    GlmProblem problem(3, targets, DoubleVector(row_count, 1));
    problem.distribute_rows(communicator);
    Glm model(problem);
    model.add_feature(std::make_shared<GlmFeature>(signal, problem));
    const CandidateColumns columns = CandidateColumns::from_rows(
        communicator, communicator.is_root() ? candidate : std::vector<float>(), 1);
    return std::pair(
        DoubleVector{model.get_loss(), model.get_coefficient(2, 0),
                     RegionScorer(communicator, model).score(columns, {0, infinity})[0].gain},
        problem.get_local_rows().size());
  };
  const DoubleVector expected = fit({}).first;
  BOOST_TEST(expected[2] > 100);
  for (const size_t rank_count : {2, 6, 7}) {
    for (auto& future : run_on_thread_ranks(rank_count, fit)) {
      const auto [values, local_row_count] = future.get();
      BOOST_TEST(values == expected);
      BOOST_TEST(local_row_count <= row_count / 2);
    }
  }
}

BOOST_AUTO_TEST_CASE(fit_sparse_keeps_no_region_on_noise) {
  size_t empty_model_count = 0;
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    const SyntheticDataset noise(60, 2, 0, seed);
    const SparseModel model = fit_sparse(noise.make_training_set({}), make_sparse_options(10));
    empty_model_count += model.get_regions().empty() ? 1 : 0;
  }
  BOOST_TEST(empty_model_count >= 8);
}

BOOST_AUTO_TEST_CASE(fit_sparse_probabilities_are_calibrated) {
  const SyntheticDataset dataset(300, 2, 1.2, 1);
  const SyntheticDataset test_set(2000, 2, 1.2, 2);
  const SparseModel model = fit_sparse(dataset.make_training_set({}), make_sparse_options(5));
  double mean_confidence = 0;
  for (const Item& item : test_set.items)
    mean_confidence += std::ranges::max(model.predict(item, false).scores) / 2000;
  BOOST_TEST(mean_confidence > 0.6);
  BOOST_TEST(std::abs(mean_confidence - test_set.compute_accuracy(model)) < 0.06);
}

BOOST_AUTO_TEST_CASE(fit_sparse_regression_recovers_mass_of_box) {
  const auto compute_target = [](const Item& item) {
    const Measure& cloud = std::get<Measure>(item.channels.begin()->second);
    double target = 1e6;
    for (size_t i = 0; i < cloud.size(); ++i)
      target += cloud.get_point(i)[0] < 0.4 && cloud.get_point(i)[1] > 0.3 ? 1 : 0;
    return target;
  };
  const SyntheticDataset dataset(150, 2, 0, 1);
  TrainingSet training_set = dataset.make_training_set({});
  training_set.class_count = 0;
  std::ranges::transform(dataset.items, training_set.targets.begin(), compute_target);
  const SparseModel model = fit_sparse(training_set, make_sparse_options(3));
  double squared_error = 0;
  for (const Item& item : SyntheticDataset(200, 2, 0, 2).items)
    squared_error += std::pow(model.predict(item, false).value - compute_target(item), 2) / 200;
  BOOST_TEST(squared_error < 1);  // the variance of the target is 8
}

BOOST_AUTO_TEST_CASE(fit_sparse_on_matrix_held_out_scores_estimate_test_accuracy) {
  const SyntheticDataset dataset(200, 3, 3, 1);
  const SparseFit fit = fit_on_random_boxes(dataset.make_training_set());
  BOOST_REQUIRE(fit.held_out_scores.size() == 600);
  double held_out_accuracy = 0;
  for (size_t row = 0; row < 200; ++row) {
    const double prediction =
        Objective(3).predict_value(std::span(fit.held_out_scores).subspan(3 * row, 3));
    held_out_accuracy += prediction == dataset.targets[row] ? 1.0 / 200 : 0;
  }
  BOOST_TEST(held_out_accuracy > 0.7);
  BOOST_TEST(std::abs(held_out_accuracy -
                      SyntheticDataset(1000, 3, 3, 2).compute_accuracy(fit.model)) < 0.07);
}

BOOST_AUTO_TEST_CASE(fit_sparse_on_matrix_screens_columns_without_held_out_rows) {
  BOOST_TEST(fit_on_random_boxes(SyntheticDataset(60, 2, 0, 1).make_training_set())
                 .model.get_regions()
                 .empty());
}

BOOST_AUTO_TEST_CASE(fit_sparse_on_matrix_held_out_scores_are_in_unit_of_targets) {
  const SyntheticDataset dataset(60, 2, 8, 1);
  TrainingSet training_set = dataset.make_training_set();
  training_set.class_count = 0;
  for (double& target : training_set.targets) target = 1000 + 100 * target;
  const SparseFit fit = fit_on_random_boxes(training_set);
  double mean_error = 0;
  for (size_t row = 0; row < 60; ++row)
    mean_error += std::abs(fit.held_out_scores.at(row) - training_set.targets[row]) / 60;
  BOOST_TEST(mean_error < 25);  // a constant has 50
}

BOOST_AUTO_TEST_CASE(fit_sparse_on_matrix_does_not_depend_on_rank_count) {
  const SyntheticDataset dataset(60, 3, 4, 1);
  const SparseFit expected = fit_on_random_boxes(dataset.make_training_set({}));
  const SparseFit fit = fit_on_random_boxes(dataset.make_training_set());
  BOOST_CHECK(fit.model.save() == expected.model.save());
  BOOST_TEST(fit.held_out_scores == expected.held_out_scores);
}

BOOST_AUTO_TEST_CASE(fit_trees_with_search_detects_rare_population) {
  const RarePopulation cohort(1);
  for (const TreeOptions& options : {make_boosting_options(), make_forest_options()}) {
    const HeldOutScores scores =
        score_on_new_cohort(fit_trees(cohort.make_training_set(), add_search(options)));
    BOOST_TEST(scores.accuracy > 0.95);
    BOOST_TEST(scores.mean_confidence > 0.8);
  }
}

BOOST_AUTO_TEST_CASE(fit_trees_with_search_is_not_confident_on_shuffled_labels) {
  RarePopulation cohort(1);
  // Each class has half of the items with the rare population.
  for (size_t i = 0; i < cohort.targets.size(); ++i) cohort.targets[i] = i % 4 < 2 ? 0 : 1;
  for (const TreeOptions& options : {make_boosting_options(), make_forest_options()}) {
    const TreeModel model = fit_trees(cohort.make_training_set(), add_search(options));
    BOOST_TEST(score_on_new_cohort(model).mean_confidence < 0.7);
  }
}

BOOST_AUTO_TEST_CASE(fit_bba_with_search_detects_rare_population) {
  const BbaOptions options{.candidates = {.centre_count = 2, .radius_count = 2},
                           .round_count = 3,
                           .centres_per_round = 1,
                           .subsample = 1,
                           .searched_region_count = 1};
  const RarePopulation cohort(1);
  BOOST_TEST(score_on_new_cohort(fit_bba(cohort.make_training_set(), options)).accuracy > 0.95);
}
