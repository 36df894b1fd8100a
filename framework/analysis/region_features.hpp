#pragma once

#include <ballast/learning/candidate_regions.hpp>
#include <ballast/pipeline/pipeline.hpp>
#include <ballast/regions/mass_evaluator.hpp>
#include <ballast/regions/region_description.hpp>
#include <ballast/regions/region_sampler.hpp>
#include <ballast/statistics/matrix.hpp>

// Regions that are proposed without labels, and the masses of items in them.
namespace ballast {

/// Reads the options that count the regions of each shape from the resolved `config`.
RegionSamplerOptions parse_region_counts(const ConfigNode& config);

/// Returns the mass of each item (row) in each region (column). Collective.
DistributedMatrix compute_mass_matrix(const DistributedItems& items, const MassEvaluator& evaluator,
                                      const ProgressCallback& on_progress);

/// Describes the regions in the data's units, by undoing the rescalings of `pipeline`.
std::vector<RegionDescription> describe_regions(const CandidateRegions& region_set,
                                                const Pipeline& pipeline,
                                                const DataTree& pipeline_state);

}  // namespace ballast
