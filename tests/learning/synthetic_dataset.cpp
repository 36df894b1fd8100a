#include "learning/synthetic_dataset.hpp"

#include <ballast/parallel/partitioning.hpp>

namespace ballast::testing {

SyntheticDataset::SyntheticDataset(size_t item_count, size_t total_class_count, double signal,
                                   std::uint64_t seed)
    : class_count(total_class_count) {
  Random random{Seed(seed)};
  for (size_t i = 0; i < item_count; ++i) {
    const DoubleVector centre = get_cluster_centre(i % class_count);
    Measure cloud{2};
    while (cloud.size() < 40) {
      if (random.uniform(0, 40) < signal) {
        cloud.add({centre[0] + 0.03 * random.normal(), centre[1] + 0.03 * random.normal()});
      } else {
        cloud.add({random.uniform(), random.uniform()});
      }
    }
    items.push_back(make_item("points", cloud));
    targets.push_back(static_cast<double>(i % class_count));
  }
}

TrainingSet SyntheticDataset::make_training_set(const Communicator& communicator) const {
  TrainingSet training_set{
      {communicator, {{"points", Kind::cloud, {"x", "y"}}}}, targets, class_count, Seed(1)};
  const Range local_range = compute_contiguous_partition(DoubleVector(items.size(), 1),
                                                         communicator.rank(), communicator.size());
  for (size_t i = local_range.begin; i < local_range.end; ++i)
    training_set.items.local_items.push_back(&items[i]);
  return training_set;
}

double SyntheticDataset::compute_accuracy(const Predictor& predictor) const {
  size_t correct_count = 0;
  for (size_t i = 0; i < items.size(); ++i)
    correct_count += predictor.predict(items[i], false).value == targets[i] ? 1 : 0;
  return divide_as_double(correct_count, items.size());
}

Communicator make_serial_communicator() {
  const Communicator world_communicator = Communicator::world();
  return world_communicator.split(world_communicator.rank());
}

TreeOptions make_boosting_options() {
  return {
      .candidates = {.box_count = 200, .ball_count = 50, .weightings = {Weighting::mass}},
      .binning = {63},
      .ensembles =
          {{.grower = {.max_depth = 4, .feature_fraction = 0.1, .l2 = 1, .min_child_weight = 0.1},
            .learning_rate = 0.15,
            .subsample = 0.7}},
      .max_round_count = 40,
      .use_early_stopping = true,
      .refinement_count = 1};
}

TreeOptions make_forest_options() {
  TreeOptions options = make_boosting_options();
  options.ensembles[0].grower = {.max_depth = 12,
                                 .feature_fraction = 0.1,
                                 .l2 = 0,
                                 .min_child_weight = 0.1,
                                 .is_randomised = true};
  return options;
}

TreeOptions make_blend_options() {
  TreeOptions options = make_boosting_options();
  options.ensembles.push_back(make_forest_options().ensembles[0]);
  return options;
}

}  // namespace ballast::testing
