#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/estimators/models/vector_trees.hpp>
#include <ballast/learning/scored_ensemble.hpp>
#include <ballast/learning/trees.hpp>

#include <algorithm>

namespace ballast {
namespace {

template <class T>
T parse_number_or_auto(const ConfigNode& option, T default_value) {
  return option.as_string() == "auto" ? default_value : static_cast<T>(option.as_double());
}

RegionSamplerOptions parse_tree_candidates(const ConfigNode& config, const Channels& channels) {
  return parse_half_space_options(
      config, channels,
      {.box_count = config["boxes"].as_size(),
       .ball_count = config["balls"].as_size(),
       .grid_line_count = config["lines"].as_size(),
       .max_bounded_axes = config["sides"].as_size(),
       .window_axis_names = parse_window_axes(config["windows"], channels),
       .weightings = parse_weightings(config["weightings"], channels)});
}

DoubleVector parse_class_weights(const ConfigNode& weights_config,
                                 const StringVector& class_names) {
  DoubleVector weights(weights_config.children.empty() ? 0 : class_names.size(), 1);
  for (const ConfigNode& entry : weights_config.children)
    weights[find_class_index(entry.key, entry, class_names)] = entry.as_double();
  return weights;
}

EnsembleOptions parse_ensemble_options(const ConfigNode& config, bool is_forest) {
  const auto [grower, learning_rate, subsample] =
      is_forest ? get_default_forest_options() : get_default_boosting_options();
  return {.grower = {.max_depth = parse_number_or_auto(config["depth"], grower.max_depth),
                     .feature_fraction =
                         parse_number_or_auto(config["columns"], grower.feature_fraction),
                     .l2 = parse_number_or_auto(config["l2"], grower.l2),
                     .min_child_weight = config["least_weight"].as_double(),
                     .is_randomised = is_forest},
          .learning_rate = config["rate"].as_double(),
          .subsample = parse_number_or_auto(config["subsample"], subsample)};
}

std::vector<EnsembleOptions> parse_ensemble_list(const ConfigNode& config) {
  const std::string& method = config["method"].as_string();
  if (method == "blend")
    return {parse_ensemble_options(config, false), parse_ensemble_options(config, true)};
  return {parse_ensemble_options(config, method == "forest")};
}

// With a search, each validation fold copies the matrix: its bins, its thresholds and bin means,
// and the two float buffers of one block of columns.
size_t estimate_fold_matrix_bytes(size_t row_count, size_t column_count,
                                  const TreeOptions& options) {
  const size_t cell_count = row_count * column_count;
  const size_t buffered_count = std::max(std::min(cell_count, size_t{1} << 22), cell_count / 16);
  const size_t bin_count = column_count * std::min(row_count, options.binning.max_count + 1);
  return count_validation_folds(row_count) *
         (cell_count + 2 * sizeof(float) * (bin_count + buffered_count));
}

Estimator make_trees_estimator(const ConfigNode& config, const Channels& channels,
                               const StringVector& class_names) {
  const TreeOptions options{
      .candidates = parse_tree_candidates(config, channels),
      .binning = parse_binning_options(config["thresholds"]),
      .ensembles = parse_ensemble_list(config),
      .max_round_count = config["rounds"].as_size(),
      .use_early_stopping = config["early_stopping"].as_bool(),
      .refinement_count = config["refinements"].as_size(),
      .class_weights = parse_class_weights(config["class_weights"], class_names),
      .balances_classes = config["class_weights"].scalar == "balanced",
      .searched_region_count = config["search"].as_size()};
  if (options.balances_classes && class_names.empty())
    config["class_weights"].throw_error(
        "class weights require classification, but the task is regression");
  if (!config["representation"].is_null())
    return make_vector_trees_estimator(config, channels, options);
  const auto fit = [options](const TrainingSet& training_set) {
    return std::make_unique<TreeModel>(fit_trees(training_set, options));
  };
  const size_t coarse_region_count = options.candidates.count_regions();
  // Each ball stores its centre, which is copied for deduplication.
  const auto count_centres =
      [centre_count = divide_as_double(3 * options.candidates.ball_count, 2 * channels.size())](
          const DatasetSize& /*training_size*/) { return centre_count; };
  const size_t unrefined_count =
      1 + coarse_region_count + feature_copy_count * options.searched_region_count;
  auto estimate_memory =
      add_search_memory(make_region_memory_estimate(channels, tree_sample_size, count_centres),
                        class_names.size(), options.searched_region_count);
  if (options.searched_region_count > 0) {
    estimate_memory = [=, estimate = std::move(estimate_memory)](const DatasetSize& size) {
      return estimate(size) +
             MemoryEstimate{estimate_fold_matrix_bytes(size.item_count, unrefined_count, options)};
    };
  }
  return {.fit = fit,
          .max_feature_count = unrefined_count + options.refinement_count * coarse_region_count / 4,
          .supports_item_weights = true,
          .estimate_memory = std::move(estimate_memory)};
}

Options make_tree_options() {
  using namespace accepts;
  const EnsembleOptions boosting = get_default_boosting_options();
  const EnsembleOptions forest = get_default_forest_options();
  const auto allow_auto = [](ValueType type) { return or_keyword(std::move(type), "auto"); };
  return {
      {"method", one_of({"boosting", "forest", "blend"}), "boosting",
       "Gradient boosting; a bagged forest of extremely randomised trees, which suits small "
       "datasets; or the mean of both."},
      {"rounds", integer(1, 100'000), "400",
       "The maximum number of rounds. A round has one tree or, in boosting with more than two "
       "classes, one tree per class."},
      {"early_stopping", boolean(), "true",
       "First boosts with a fifth of the training items held out, to select the number of rounds "
       "and calibrate the probabilities. A forest is calibrated on its out-of-bag predictions."},
      {"rate", positive_number(1), fmt::format("{}", boosting.learning_rate),
       "The learning rate of boosting."},
      {"depth", allow_auto(integer(1, 64)), "auto",
       fmt::format("The maximum tree depth; auto is {} in boosting and {} in a forest.",
                   boosting.grower.max_depth, forest.grower.max_depth)},
      {"subsample", allow_auto(positive_number(1)), "auto",
       fmt::format("The fraction of the items sampled for each round; auto is {} in boosting and "
                   "{} in a forest.",
                   boosting.subsample, forest.subsample)},
      {"columns", allow_auto(positive_number(1)), "auto",
       fmt::format("The fraction of the features sampled as split candidates; auto is {} per "
                   "boosted tree and {} per node of a forest.",
                   boosting.grower.feature_fraction, forest.grower.feature_fraction)},
      {"l2", allow_auto(number(0, 1e9)), "auto",
       fmt::format(
           "The L2 regularisation of the leaf values; auto is {} in boosting and {} in a forest.",
           boosting.grower.l2, forest.grower.l2)},
      {"least_weight", number(0, 1e9), fmt::format("{}", boosting.grower.min_child_weight),
       "The minimum sum of Hessians in a leaf (XGBoost's min_child_weight). In a forest or in "
       "regression, it is the minimum weighted item count."},
      {"class_weights", or_keyword(map_of(positive_number()), "balanced"), "{}",
       "Weights by class name. Unlisted classes have weight 1."},
      {"boxes", integer(0, 1'000'000), "4000",
       "The number of candidate boxes, over all channels and weightings."},
      {"balls", integer(0, 1'000'000), "0",
       "The number of candidate balls. Unlike boxes, they need axes of comparable scale."},
      make_weightings_option(),
      {"lines", integer(2, 250), std::to_string(default_grid_line_count),
       "The number of grid lines per axis on which the sides of the boxes lie."},
      {"sides", integer(1), std::to_string(default_max_bounded_axes),
       "The maximum number of axes that a box bounds, excluding 'windows'."},
      {"windows", optional(set_of(string())), "~",
       "Axes, such as relative_time, that most boxes bound in addition to their randomly sampled "
       "axes."},
      {"refinements", integer(0, 20), "1",
       "The number of refinement passes. Each adds 25% of the initial region count, as finer "
       "regions around those that a pilot fit used."},
      make_search_option(),
      make_thresholds_option("63"),
      make_trees_representation_option()};
}

}  // namespace

ModelType make_trees_type() {
  return {{"trees",
           "Gradient-boosted trees or a forest whose features are the masses in regions. Supports "
           "classification, with calibrated probabilities, and regression.",
           add_half_space_options(make_tree_options())},
          make_trees_estimator,
          {make_predictor_loader<TreeModel>(), make_vector_trees_loader()}};
}

}  // namespace ballast
