#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/learning/candidate_regions.hpp>
#include <ballast/learning/ridge/ridge.hpp>
#include <ballast/learning/search/region_search.hpp>
#include <ballast/learning/stacking/stacking.hpp>

#include <algorithm>

namespace ballast {
namespace {

StackingOptions parse_stacking_options(const ConfigNode& config, const Channels& channels,
                                       const StackingProblemSize& size) {
  StackingBudget budget = choose_stacking_budget(size);
  const auto is_set = [&](const char* name) { return config[name].as_string() != "auto"; };
  if (is_set("forest_trees")) budget.forest_tree_count = config["forest_trees"].as_size();
  if (is_set("boosting_rounds"))
    budget.max_boosting_round_count = config["boosting_rounds"].as_size();
  if (is_set("max_regions")) budget.max_sparse_region_count = config["max_regions"].as_size();
  if (is_set("box_search")) budget.uses_search = config["box_search"].as_bool();
  RegionSamplerOptions candidates = parse_region_sampler_options(config, channels);
  // A box bounds only a few of many axes, so it misses a class that is close to certain points.
  constexpr size_t default_ball_count = 2000;
  if (!is_set("balls") && channels.size() == 1 && channels[0].kind == Kind::cloud &&
      channels[0].axes.size() > candidates.max_bounded_axes)
    candidates.ball_count = default_ball_count;
  return {std::move(candidates), parse_binning_options(config["thresholds"]), budget};
}

MemoryEstimate estimate_stacking_memory(const ConfigNode& config, const Channels& channels,
                                        const DatasetSize& size) {
  const size_t class_count = size.class_sizes.size();
  const size_t output_count = Objective(class_count).get_output_count();
  const StackingOptions options = parse_stacking_options(
      config, channels, {size.item_count, class_count, size.mean_point_count});
  const StackingBudget& budget = options.budget;
  MemoryEstimate estimate =
      estimate_ridge_memory({}, size.item_count, options.candidates.count_regions(), class_count);
  if (budget.uses_search) estimate.distributed_bytes += size.compute_total_bytes() / 2;
  // A tree has up to a node per item. Each member and fold has a few scores per item and output.
  estimate.replicated_bytes +=
      size.item_count * (64 * budget.forest_tree_count + 256 * output_count);
  const auto count_centres = [&](const DatasetSize& /*size*/) {
    return divide_as_double(3 * options.candidates.ball_count, 2 * channels.size());
  };
  const auto estimate_regions =
      make_region_memory_estimate(channels, candidate_sample_size, count_centres);
  return estimate_regions ? estimate + estimate_regions(size) : estimate;
}

Estimator make_ensemble_estimator(const ConfigNode& config, const Channels& channels,
                                  const StringVector& /*class_names*/) {
  const auto fit = [config, channels](const TrainingSet& training_set) {
    const auto size = StackingProblemSize::from_training_set(training_set);
    return std::make_unique<StackedModel>(
        fit_stack(training_set, parse_stacking_options(config, channels, size)));
  };
  return {.fit = fit,
          .max_feature_count =
              1 + parse_stacking_options(config, channels, {}).candidates.count_regions(),
          .supports_item_weights = true,
          .estimate_memory = [config, channels](const DatasetSize& size) {
            return estimate_stacking_memory(config, channels, size);
          }};
}

}  // namespace

ModelType make_ensemble_type() {
  using namespace accepts;
  Options options{
      {"max_regions", or_keyword(integer(1, 200), "auto"), "auto",
       "The maximum number of regions of the sparse member, which `explain` prints. Like every "
       "option that is auto, it follows from the size of the training set."},
      {"box_search", or_keyword(boolean(), "auto"), "auto",
       "Whether the sparse member also searches the points for boxes, which finds rare "
       "populations."},
      {"forest_trees", or_keyword(integer(0, 100'000), "auto"), "auto",
       "The number of trees of the forest; 0 omits that member."},
      {"boosting_rounds", or_keyword(integer(0, 100'000), "auto"), "auto",
       "The maximum number of rounds of the boosted trees; 0 omits that member."}};
  options.append_range(make_region_options());
  options.push_back(make_thresholds_option("63"));
  return {{"ensemble",
           "A sparse model, ridge and trees on the same masses in regions, weighted by their "
           "out-of-sample loss. Supports classification, with calibrated probabilities, and "
           "regression.",
           std::move(options)},
          make_ensemble_estimator,
          {make_predictor_loader<StackedModel>()}};
}

}  // namespace ballast
