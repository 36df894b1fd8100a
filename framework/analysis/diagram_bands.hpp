#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/analysis/unsupervised_results.hpp>

namespace ballast {

ComponentDeclaration declare_confidence_band();

/// The input of the only filtration of a pipeline, if that is a Cech or a Rips filtration.
struct FiltrationSource {
  std::shared_ptr<const Pipeline> stages;  ///< those before it, which output one cloud; else null
  double units_per_radius = 1;             ///< 2 for values in diameters
  double max_value = infinity;             ///< the value at which the filtration ends
};

struct BandSettings {
  Channels channels;            ///< the pipeline's diagrams
  FiltrationSource filtration;  ///< has stages if and only if the method is `hausdorff`
  size_t resample_count;
  size_t quantile_rank;  ///< selects the resample that sets the width, from 1 for the nearest
  Seed seed;

  BandSettings(const ConfigNode& config, const Dataset& dataset, const Pipeline& pipeline);
};

/// Resamples the points of each item, and takes a quantile of either the Hausdorff distances to the
/// cloud or the bottleneck distances to its diagrams. Collective; the resamples are partitioned
/// among the ranks, so that one cloud uses all of them.
DiagramBands run_confidence_band(const Context& context, const ItemSource& source,
                                 const Pipeline& pipeline, const BandSettings& settings);

}  // namespace ballast
