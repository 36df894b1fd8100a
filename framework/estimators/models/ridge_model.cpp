#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/learning/candidate_regions.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/ridge/ridge.hpp>

namespace ballast {
namespace {

RidgeOptions parse_ridge_model_options(const ConfigNode& config) {
  RidgeOptions options{
      .penalty = config["penalty"].as_string() == "auto" ? 0 : config["penalty"].as_double(),
      .max_exact_row_count = config["max_exact_items"].as_size(),
      .landmark_count = config["landmarks"].as_size()};
  const std::string& kernel = config["kernel"].as_string();
  if (kernel != "auto") options.kernels = {parse_ridge_kernel(kernel)};
  return options;
}

Estimator make_ridge_estimator(const ConfigNode& config, const Channels& channels,
                               const StringVector& class_names) {
  const RegionSamplerOptions candidates = parse_region_sampler_options(config, channels);
  const BinningOptions binning = parse_binning_options(config["thresholds"]);
  const RidgeOptions options = parse_ridge_model_options(config);
  const auto fit = [candidates, binning, options](const TrainingSet& training_set) {
    constexpr double matrix_time_fraction = 0.5;
    auto [space, regions] = propose_regions(training_set, candidates);
    BinnedFeatureMatrix matrix = make_mass_feature_matrix(training_set.items, binning);
    append_mass_features(matrix, training_set.items, space, regions,
                         scale_progress(training_set.on_progress, 0, matrix_time_fraction));
    RidgeFit ridge = fit_ridge_function(matrix, assign_ridge_blocks(regions, space.channels),
                                        training_set.make_phase(matrix_time_fraction, 1), options);
    training_set.on_validation({test_ridge_fit(ridge, training_set)});
    return std::make_unique<RidgeModel>(
        RidgeModel::from_candidates(std::move(space), regions, std::move(ridge.function)));
  };
  const size_t region_count = candidates.count_regions();
  // Most columns of categories are sparse.
  const size_t dense_column_count =
      region_count - candidates.category_count + candidates.category_count / min_sparsity;
  const auto estimate_region_memory = make_region_memory_estimate(
      channels, candidate_sample_size,
      [vector_count =
           divide_as_double(candidates.ball_count + candidates.half_space_count, channels.size())](
          const DatasetSize& /*training_size*/) { return 1.5 * vector_count; });
  return {.fit = fit,
          .max_feature_count = region_count,
          .supports_item_weights = true,
          .estimate_memory = [=, class_count = class_names.size()](const DatasetSize& size) {
            return estimate_ridge_memory(options, size.item_count, dense_column_count,
                                         class_count) +
                   (estimate_region_memory ? estimate_region_memory(size) : MemoryEstimate{});
          }};
}

}  // namespace

ModelType make_ridge_type() {
  using namespace accepts;
  const RidgeOptions defaults;
  StringVector kernel_names{"auto"};
  for (const std::string_view name : ridge_kernel_names) kernel_names.emplace_back(name);
  Options options{
      {"kernel", one_of(std::move(kernel_names)), "auto",
       "Linear in the standardised masses; or, on the binned masses, the normalised intersection "
       "kernel or the Laplacian kernel of the L1 distance. auto selects by leave-one-out error, or "
       "by leave-group-out error if the items have groups."},
      {"penalty", or_keyword(number(1e-6, 1e9), "auto"), "auto",
       "The weight of the squared norm beside the sum of squared errors, for a kernel that is "
       "scaled to variance 1. auto selects it like the kernel."},
      {"max_exact_items", integer(0, 20'000), std::to_string(defaults.max_exact_row_count),
       "The maximum number of training items for the exact solution, whose time is cubic in them. "
       "With more, the Nystrom approximation takes linear time."},
      {"landmarks", integer(1, 10'000), std::to_string(defaults.landmark_count),
       "The number of random training items on which the Nystrom approximation is based."}};
  options.append_range(make_region_options());
  options.push_back(make_thresholds_option("63"));
  return {{"ridge",
           "Ridge regression on the masses in many random regions, linear or with a kernel. "
           "Supports classification, with calibrated probabilities, and regression.",
           std::move(options)},
          make_ridge_estimator,
          {make_predictor_loader<RidgeModel>()}};
}

}  // namespace ballast
