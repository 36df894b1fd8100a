#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/learning/search/region_search.hpp>
#include <ballast/learning/sparse/sparse.hpp>

#include <algorithm>

namespace ballast {
namespace {

Estimator make_sparse_estimator(const ConfigNode& config, const Channels& channels,
                                const StringVector& class_names) {
  // With more than two axes, the search matters more than the random candidates.
  const bool is_planar = std::ranges::all_of(
      channels, [](const Channel& channel) { return channel.axes.size() <= 2; });
  const SparseOptions options{
      .candidates = parse_region_sampler_options(config, channels, is_planar ? 1 : 0.5),
      .max_region_count = config["max_regions"].as_size(),
      .use_early_stopping = config["early_stopping"].as_bool(),
      .balances_classes = config["balanced"].as_bool()};
  if (options.balances_classes && class_names.empty())
    config["balanced"].throw_error("requires classification, but the task is regression");
  // The binned points take two bytes for each coordinate, and a float for each weighting. The GLM
  // has a few dozen doubles for each item, class and region.
  const auto estimate_memory =
      [options, output_count = std::max<size_t>(class_names.size(), 1)](const DatasetSize& size) {
        return MemoryEstimate{
            size.compute_total_bytes() / 2,
            24 * size.item_count * (output_count + 8) * (options.max_region_count + 2)};
      };
  const size_t candidate_count = options.candidates.count_regions();
  // On many diagrams, half-spaces take a third of the time, and refined boxes predict as well.
  const bool has_optional_half_spaces = config["half_spaces"].as_string() == "auto" &&
                                        options.candidates.box_count > 0 &&
                                        std::ranges::all_of(channels, is_diagram, &Channel::kind);
  const auto fit = [options, has_optional_half_spaces](const TrainingSet& training_set) {
    SparseOptions fit_options = options;
    if (has_optional_half_spaces && training_set.size() >= large_sparse_item_count)
      fit_options.candidates.half_space_count = 0;
    return std::make_unique<SparseModel>(fit_sparse(training_set, fit_options));
  };
  return {.fit = fit,
          // A scored feature is also a float, where the estimates assume 1.5 bytes.
          .max_feature_count =
              candidate_count + 3 * std::min(candidate_count, max_sparse_candidate_count),
          .supports_item_weights = true,
          .estimate_memory = estimate_memory};
}

Options make_sparse_model_options() {
  using namespace accepts;
  Options options{
      {"max_regions", integer(1, 200), "10", "The maximum number of regions."},
      {"early_stopping", boolean(), "true",
       "Repeats the search on validation folds, to select the number of regions, which may be "
       "0, and to calibrate the probabilities."},
      {"sides", integer(1, 16), std::to_string(default_searched_axis_count),
       "The maximum number of axes that a searched box bounds."}};
  for (Option& option : make_region_options()) {
    if (option.name != "sides") options.push_back(std::move(option));
  }
  options.push_back({"balanced", boolean(), "false", "Gives every class the same total weight."});
  return options;
}

}  // namespace

ModelType make_sparse_type() {
  return {
      {"sparse",
       "A linear or logistic model on the square roots of the masses in a few regions, which are "
       "selected among random candidates; boxes are also found by search. Supports classification, "
       "with calibrated probabilities, and regression.",
       make_sparse_model_options()},
      make_sparse_estimator,
      {make_predictor_loader<SparseModel>()}};
}

}  // namespace ballast
