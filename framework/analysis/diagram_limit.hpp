#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/analysis/label_means.hpp>
#include <ballast/statistics/diagram_limit.hpp>

namespace ballast {

struct DiagramLimitSettings {
  DiagramLimit limit;
  std::string channel_name;  ///< of the diagram whose points are counted
  Seed seed;

  DiagramLimitSettings(const ConfigNode& config, const Dataset& dataset, const Pipeline& pipeline);
};

struct DiagramLimitOutput {
  DoubleVector rescaled_masses;  ///< per item
  LabelMeans mean_masses;
  LabelMeans ratios;     ///< to the mean of the first item's class; empty for a single class
  LabelMeans integrals;  ///< the estimated integral of the squared density; empty unless k = 0
  DataTree pipeline_state;
};

/// Computes the rescaled mass of each item's Cech diagram near the origin. Collective.
DiagramLimitOutput run_diagram_limit(const Context& context, const ItemSource& source,
                                     const Pipeline& pipeline,
                                     const DiagramLimitSettings& settings);

}  // namespace ballast
