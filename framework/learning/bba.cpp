#include <ballast/learning/bba.hpp>
#include <ballast/learning/category_proposal.hpp>
#include <ballast/learning/half_space_proposal.hpp>
#include <ballast/learning/infinite_bars.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/sparse/selection_path.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr size_t sample_points_per_centre = 50;
constexpr size_t min_sample_size = 5000;

std::vector<size_t> sample_columns(const CentredRegions& candidates, size_t centre_count,
                                   Random& random) {
  std::vector<size_t> columns;
  for (const size_t centre_index :
       random.sample_indices(centre_count, candidates.get_centre_count())) {
    for (size_t c = candidates.offsets[centre_index]; c < candidates.offsets[centre_index + 1]; ++c)
      columns.push_back(c);
  }
  // Regions of infinite bars, half-spaces and searched boxes have no centre, and are tried in every
  // round.
  for (size_t c = candidates.offsets.back(); c < candidates.regions.size(); ++c)
    columns.push_back(c);
  return columns;
}

}  // namespace

size_t BbaOptions::get_sample_size() const {
  return std::max(min_sample_size, sample_points_per_centre * candidates.centre_count);
}

AdaBoostModel fit_bba(const TrainingSet& training_set, const BbaOptions& options) {
  constexpr double matrix_time_fraction = 0.5;
  const auto samples = sample_channels(training_set.items, options.get_sample_size(),
                                       training_set.seed.with("sample"));
  const auto space = RegionSpace::from_samples(training_set.items.channels, samples);
  auto candidates = propose_centred_regions(space, samples, options.candidates,
                                            training_set.seed.with("centres"));
  candidates.regions.append_range(propose_infinite_bar_regions(training_set.items));
  candidates.regions.append_range(
      propose_half_spaces(training_set.items, samples, options.half_spaces, training_set.seed));
  candidates.regions.append_range(propose_categories(training_set.items,
                                                     options.half_spaces.category_count,
                                                     options.half_spaces.category_axis_names));
  if (options.searched_region_count > 0) {
    const RegionSearch search(training_set.items, make_search_options({Weighting::mass}),
                              training_set.seed);
    DoubleVector weights = training_set.item_weights;
    weights.resize(training_set.size(), 1);
    candidates.regions.append_range(
        search_regions(search, {training_set.class_count, training_set.targets, std::move(weights)},
                       options.searched_region_count, training_set.replay_log,
                       scale_progress(training_set.on_progress, 0, 0)));
  }

  BinnedFeatureMatrix matrix = make_mass_feature_matrix(training_set.items, options.binning);
  append_mass_features(matrix, training_set.items, space, candidates.regions,
                       scale_progress(training_set.on_progress, 0, matrix_time_fraction));

  const auto weak_learner = [&](const BinaryProblemRows& problem_rows,
                                std::span<const double> weights, size_t round_index) {
    Random random(problem_rows.seed.with(round_index));
    const auto columns = sample_columns(candidates, options.centres_per_round, random);
    const auto subsample_size =
        static_cast<size_t>(std::ceil(options.subsample * static_cast<double>(weights.size())));
    return fit_weak_classifier(matrix, candidates.regions, columns, problem_rows,
                               random.sample_indices(subsample_size, weights.size()), weights);
  };
  return AdaBoostModel::fit(training_set.make_phase(matrix_time_fraction, 1), space,
                            options.multiclass, options.round_count, weak_learner);
}

}  // namespace ballast
