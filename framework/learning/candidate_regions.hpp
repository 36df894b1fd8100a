#pragma once

#include <ballast/learning/predictor.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

struct CandidateRegions {
  RegionSpace space;
  std::vector<Region> regions;  ///< in the coordinates of the pipeline's output
};

/// The number of points per channel from which candidate regions are proposed.
inline constexpr size_t candidate_sample_size = 20'000;

/// Samples the regions of `options` from `items`, without labels, and adds those that count
/// infinite bars. Collective; every rank gets the same result.
CandidateRegions propose_regions(const DistributedItems& items, const RegionSamplerOptions& options,
                                 Seed seed);

/// Proposes the candidate regions of a learner. Collective.
CandidateRegions propose_regions(const TrainingSet& training_set,
                                 const RegionSamplerOptions& options);

}  // namespace ballast
