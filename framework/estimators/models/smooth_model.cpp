#include <ballast/estimators/models/model_types.hpp>
#include <ballast/learning/smooth.hpp>
#include <ballast/regions/packed_points.hpp>

namespace ballast {
namespace {

Estimator make_smooth_estimator(const ConfigNode& config, const Channels& channels,
                                const StringVector& class_names) {
  const SmoothOptions options{.round_count = config["rounds"].as_size(),
                              .restart_count = config["restarts"].as_size(),
                              .step_count = config["steps"].as_size(),
                              .batch_size = config["batch"].as_size(),
                              .learning_rate = config["rate"].as_double(),
                              .multiclass = parse_multiclass_strategy(config, class_names)};
  // Every item as padded floats, plus three copies of a batch's derivatives: computed, gathered and
  // split by restart.
  const auto count_vectors = [options](const DatasetSize& training_size) {
    return static_cast<double>(training_size.item_count) *
               (training_size.mean_point_count + PackedPoints::padding) / 2 +
           static_cast<double>(3 * options.batch_size * options.restart_count);
  };
  return {
      .fit =
          [options](const TrainingSet& training_set) {
            return std::make_unique<AdaBoostModel>(fit_smooth(training_set, options));
          },
      .max_feature_count = options.restart_count,
      .supports_staged_prediction = true,
      .supports_item_weights = true,
      .estimate_memory = make_region_memory_estimate(channels, smooth_sample_size, count_vectors)};
}

}  // namespace

ModelType make_smooth_type() {
  using namespace accepts;
  return {
      {"smooth",
       "AdaBoost over soft balls, whose centre, radius, scale and threshold are found by "
       "stochastic gradient descent.",
       {{"rounds", integer(1, 100'000), "10",
         "The number of boosting rounds for each binary problem; 1 fits a single ball."},
        {"restarts", integer(1, 1000), "6",
         "The number of random restarts in each round; the best result is kept."},
        {"steps", integer(1, 1'000'000), "60", "The number of gradient steps in each restart."},
        {"batch", integer(2, 100'000), "32",
         "The minibatch size. Items are sampled by their boosting weights."},
        {"rate", positive_number(1), "0.08",
         "The initial learning rate, relative to the size of the ball. It decays linearly to 0."},
        make_multiclass_option()}},
      make_smooth_estimator,
      {make_predictor_loader<AdaBoostModel>()}};
}

}  // namespace ballast
