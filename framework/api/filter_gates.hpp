#pragma once

#include <ballast/api/gate_dimension.hpp>

#include <map>

namespace ballast {

/// The events of an input channel that have passed the `filter` stages, as a chain of gates.
struct GatedPopulation {
  Channel source;
  std::string gate_id;   ///< of the last gate; empty if no stage has filtered the events
  StringVector gates;    ///< the XML of each gate, parents first
  std::string omission;  ///< why Gating-ML cannot express the chain
};

/// Returns the population of each channel that `stages` compute from the events of one input cloud.
/// The gates are named `filter_1`, `filter_2`, ...
std::map<std::string, GatedPopulation> trace_gated_populations(const ConfigNode& stages,
                                                               const DataTree& pipeline_state,
                                                               const Channels& input_channels,
                                                               const GateInputs& inputs);

}  // namespace ballast
