#include <ballast/learning/exhaustive_search.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/scored_ensemble.hpp>
#include <ballast/learning/trees.hpp>

#include "benchmark_context.hpp"

#include <algorithm>

namespace ballast::bench {
namespace {

// Times the whole weak learner: region masses, thresholds and the split search.
void benchmark_weak_learner(const BenchmarkContext& context) {
  std::vector<Item> items;
  for (Measure& measure : context.read_measures("measures"))
    items.push_back(make_item("points", std::move(measure)));
  DistributedItems distributed_items{Communicator(), {{"points", Kind::cloud, {"x", "y"}}}};
  for (const Item& item : items) distributed_items.local_items.push_back(&item);
  const Measure centres = counting_measure(2, context.read_doubles("centres"));
  const auto space = RegionSpace::from_samples(distributed_items.channels, std::vector{centres});
  // Data-derived radii are rounded as in training; explicitly listed radii are kept exactly.
  DoubleVector radii = context.read_doubles("radii");
  for (double& radius : radii)
    radius =
        context.read_count("listed") > 0 ? radius : space.transforms[0].round_up_radius(radius);
  context.write("radii", radii);
  std::vector<Region> balls;
  for (size_t c = 0; c < centres.size(); ++c) {
    for (const double radius : radii)
      balls.push_back({0, Ball{{centres.get_point(c)[0], centres.get_point(c)[1]}, radius}});
  }
  const DoubleVector labels = context.read_doubles("labels");
  const Int64Vector values(labels.begin(), labels.end());
  std::vector<ballast::RowIndex> rows = make_iota<ballast::RowIndex>(items.size());
  std::vector<size_t> columns = make_iota(balls.size());

  DoubleVector rule;
  context.measure_time([&] {
    BinnedFeatureMatrix features(distributed_items.communicator, items.size(),
                                 {.max_count = max_threshold_count});
    append_mass_features(features, distributed_items, space, balls);
    const Stump stump = find_best_stump(features, columns, {rows, values}).value_or(Stump{});
    rule = {static_cast<double>(stump.split_point.feature_index),
            apply_split(features, stump.split_point, rows).threshold,
            static_cast<double>(stump.sign)};
  });
  context.write("rule", rule);
}

// Times trees on a dense matrix. Binning is included, as it is for the reference libraries.
void benchmark_trees(const BenchmarkContext& context, const EnsembleOptions& ensemble_options) {
  const DoubleVector targets = context.read_doubles("targets");
  const auto to_floats = [](const DoubleVector& values) {
    return std::vector<float>(values.begin(), values.end());
  };
  const auto training_values = to_floats(context.read_doubles("train"));
  const size_t column_count = training_values.size() / targets.size();
  const TrainingSet training_set{
      {Communicator()}, targets, static_cast<size_t>(std::ranges::max(targets)) + 1};
  const TreeOptions options{.binning = {context.read_count("thresholds")},
                            .ensembles = {ensemble_options},
                            .max_round_count = context.read_count("rounds"),
                            .use_early_stopping = false};

  Ensemble ensemble;
  context.measure_time([&] {
    BinnedFeatureMatrix features(training_set.items.communicator, targets.size(), options.binning);
    for (size_t first_column = 0, block_size = features.compute_block_size(column_count);
         first_column < column_count; first_column += block_size) {
      features.append(std::min(block_size, column_count - first_column),
                      [&](size_t row, std::span<float> values) {
                        std::copy_n(&training_values[row * column_count + first_column],
                                    values.size(), values.begin());
                      });
    }
    ensemble = fit_ensemble(features, training_set, options);
  });
  const auto test_values = to_floats(context.read_doubles("test"));
  DoubleVector predictions;
  for (size_t offset = 0; offset < test_values.size(); offset += column_count) {
    predictions.push_back(predict_row(ensemble, Objective(training_set.class_count),
                                      {&test_values[offset], column_count}, false)
                              .value);
  }
  context.write("predictions", predictions);
}

void benchmark_boosted_trees(const BenchmarkContext& context) {
  benchmark_trees(context, get_default_boosting_options());
}

void benchmark_forest(const BenchmarkContext& context) {
  benchmark_trees(context, get_default_forest_options());
}

}  // namespace

BenchmarkList list_learning_benchmarks() {
  return {{"weak_learner", benchmark_weak_learner},
          {"boosted_trees", benchmark_boosted_trees},
          {"forest", benchmark_forest}};
}

}  // namespace ballast::bench
