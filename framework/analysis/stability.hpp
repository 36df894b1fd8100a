#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/analysis/label_means.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

namespace ballast {

struct StabilitySettings {
  RepresentationTransformer transformer;
  StringVector perturbed_channels;
  double noise_stddev;
  Seed seed;

  StabilitySettings(const ConfigNode& config, const Dataset& dataset, const Pipeline& pipeline);
};

struct StabilityOutput {
  DoubleVector distances;  ///< per item
  LabelMeans mean_distances;
  DataTree pipeline_state;
  DataTree representation_state;
};

/// Measures the distance between the pipeline's outputs for each item with and without noise. The
/// stages and the representation are fitted to the items without noise. Collective.
StabilityOutput run_stability(const Context& context, const ItemSource& source,
                              const Pipeline& pipeline, const StabilitySettings& settings);

}  // namespace ballast
