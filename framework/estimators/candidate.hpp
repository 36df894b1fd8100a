#pragma once

#include <ballast/config/grid_expander.hpp>
#include <ballast/pipeline/pipeline.hpp>

namespace ballast {

/// A config with one combination of the values under `select`.
struct HyperparameterCandidate {
  Combination selected_values;
  ConfigNode config;                         ///< resolved
  std::shared_ptr<const Pipeline> pipeline;  ///< null until `build_pipelines`
};

using Candidates = std::vector<HyperparameterCandidate>;

/// Returns one candidate per combination under the `select` of `config`, or one if it has none.
/// `options` declares the keys of `config`.
Candidates expand_candidates(const ConfigNode& config, const Options& options,
                             GridExpander& expander);

/// Returns the unresolved `config`. If `has_batches`, its `evaluation` defaults to
/// `leave_one_batch_out`, unless it sets a type or `folds`.
ConfigNode apply_default_evaluation(ConfigNode config, bool has_batches);

/// Builds each candidate's pipeline for a dataset with `input_channels`.
void build_pipelines(Candidates& candidates, const Channels& input_channels);

}  // namespace ballast
