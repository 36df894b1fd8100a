#include <ballast/estimators/models/model_types.hpp>
#include <ballast/estimators/models/region_options.hpp>
#include <ballast/learning/bba.hpp>

#include <fmt/core.h>

namespace ballast {
namespace {

constexpr size_t max_candidate_count = 10'000'000;

CentredRegionOptions parse_centred_region_options(const ConfigNode& config) {
  using Shape = CentredRegionOptions::Shape;
  using Centres = CentredRegionOptions::Centres;
  CentredRegionOptions options{
      .shape = config["regions"].as_string() == "balls" ? Shape::balls : Shape::rectangles,
      .centre_layout = config["centres"].as_string() == "grid" ? Centres::grid : Centres::k_means,
      .centre_count = config["centre_count"].as_size()};
  if (config["radii"].is_list()) {
    options.radii = config["radii"].as_doubles();
  } else {
    options.radius_count = config["radii"].as_size();
  }
  return options;
}

Estimator make_bba_estimator(const ConfigNode& config, const Channels& channels,
                             const StringVector& class_names) {
  const BbaOptions options{
      .candidates = parse_centred_region_options(config),
      .binning = parse_binning_options(config["thresholds"]),
      .round_count = config["rounds"].as_size(),
      .centres_per_round = config["centres_per_round"].as_size(),
      .subsample = config["subsample"].as_double(),
      .multiclass = parse_multiclass_strategy(config, class_names),
      .searched_region_count = config["search"].as_size(),
      .half_spaces = parse_half_space_options(config, channels, {.weightings = {Weighting::mass}})};
  const size_t feature_count = channels.size() * options.candidates.centre_count *
                               options.candidates.get_max_regions_per_centre();
  if (feature_count > max_candidate_count) {
    config.throw_error(
        fmt::format("requires {} regions, above the limit of {}; reduce 'centre_count' or 'radii'",
                    feature_count, max_candidate_count));
  }
  // Each ball stores its centre, and the centre count is at most the point count.
  const auto count_centres = [candidates = options.candidates](const DatasetSize& training_size) {
    const bool has_balls = candidates.shape == CentredRegionOptions::Shape::balls;
    return std::min(
               static_cast<double>(candidates.centre_count),
               training_size.mean_point_count * static_cast<double>(training_size.item_count)) *
           static_cast<double>(has_balls ? candidates.get_max_regions_per_centre() : 1);
  };
  return {.fit =
              [options](const TrainingSet& training_set) {
                return std::make_unique<AdaBoostModel>(fit_bba(training_set, options));
              },
          .max_feature_count = feature_count + options.half_spaces.count_regions(),
          .supports_staged_prediction = true,
          .supports_item_weights = true,
          .estimate_memory = add_search_memory(
              make_region_memory_estimate(channels, options.get_sample_size(), count_centres),
              class_names.size(), options.searched_region_count)};
}

}  // namespace

ModelType make_bba_type() {
  using namespace accepts;
  return {
      {"bba",
       "The best balls aggregator: AdaBoost over decision stumps on the mass in a region, each "
       "found by exhaustive search.",
       add_half_space_options(
           {{"regions", one_of({"balls", "rectangles"}), "balls", "The shape of the regions."},
            {"rounds", integer(1, 100'000), "20",
             "The number of boosting rounds for each binary problem."},
            {"centres", one_of({"kmeans", "grid"}), "kmeans",
             "The centres of the regions: k-means centres of the training points, or a grid that "
             "covers them."},
            {"centre_count", integer(1, 100'000), "200", "The number of centres in each channel."},
            {"centres_per_round", integer(1), "100",
             "The number of centres that each round samples and searches."},
            {"radii", single_or_list(integer(1, 1000), set_of(number(0))), "20",
             "The number of radii to estimate from the data, or a list of radii. For rectangles "
             "they are half-widths."},
            make_thresholds_option("255"),
            {"subsample", positive_number(1), "1",
             "The fraction of the training items that each round samples for its search."},
            make_search_option(),
            make_multiclass_option()})},
      make_bba_estimator,
      {make_predictor_loader<AdaBoostModel>()}};
}

}  // namespace ballast
