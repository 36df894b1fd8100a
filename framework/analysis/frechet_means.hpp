#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/analysis/unsupervised_results.hpp>
#include <ballast/estimators/labels.hpp>

namespace ballast {

ComponentDeclaration declare_frechet_mean(const Option& label_type_option);

struct FrechetSettings {
  Channels channels;     ///< the pipeline's diagrams
  Labels labels;         ///< as in RepresentSettings
  size_t restart_count;  ///< 0 for auto
  Seed seed;

  FrechetSettings(const ConfigNode& config, const Dataset& dataset, const Pipeline& pipeline);
};

/// Computes the mean of each class and channel. Collective; every rank holds the diagrams of one
/// channel at a time, and the searches are partitioned among the ranks.
FrechetMeans run_frechet_mean(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, const FrechetSettings& settings);

/// Returns the diagram channels that `pipeline` outputs. Throws an InputError about `config` if
/// there are none.
Channels select_diagram_outputs(const ConfigNode& config, const Pipeline& pipeline);

/// Returns the diagram `channels` in the coordinates (birth, death).
Channels make_unrotated_channels(Channels channels);

}  // namespace ballast
