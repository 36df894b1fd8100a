#include <ballast/core/error.hpp>
#include <ballast/learning/candidate_regions.hpp>
#include <ballast/learning/category_proposal.hpp>
#include <ballast/learning/half_space_proposal.hpp>
#include <ballast/learning/infinite_bars.hpp>

#include <algorithm>

namespace ballast {

CandidateRegions propose_regions(const DistributedItems& items, const RegionSamplerOptions& options,
                                 Seed seed) {
  const auto samples = sample_channels(items, candidate_sample_size, seed.with("sample"));
  CandidateRegions candidates;
  items.communicator.run_and_sync_errors([&] {
    if (options.filter_count > 0 &&
        !std::ranges::contains(items.channels, Kind::series, &Channel::kind))
      throw InputError("'filters' is {}, but the pipeline outputs no series", options.filter_count);
    candidates.space = RegionSpace::from_samples(items.channels, samples);
    candidates.regions = RegionSampler(candidates.space, samples, options)
                             .sample_coarse_regions(seed.with("regions"));
  });
  candidates.regions.append_range(propose_half_spaces(items, samples, options, seed));
  candidates.regions.append_range(
      propose_categories(items, options.category_count, options.category_axis_names));
  for (const Weighting weighting : options.weightings) {
    if (weighting != Weighting::persistence)
      candidates.regions.append_range(propose_infinite_bar_regions(items, weighting));
  }
  return candidates;
}

CandidateRegions propose_regions(const TrainingSet& training_set,
                                 const RegionSamplerOptions& options) {
  return propose_regions(training_set.items, options, training_set.seed);
}

}  // namespace ballast
