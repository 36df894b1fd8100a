#pragma once

#include <ballast/api/fitted_model.hpp>
#include <ballast/api/fitted_transformer.hpp>

// Stages that are fitted and applied one after the other, as the steps of a scikit-learn Pipeline
// are. Each transformer has the `first_stage_index` of its position and, but for the first, the
// option `mass: count`; so does the model.
namespace ballast {

/// Returns a hash of each of this rank's entries, which is equal for duplicates, and 0 for an entry
/// that can equal another by chance. `mass` is the dataset option. Collective.
Int64Vector compute_content_hashes(const Context& context, const Sample& sample,
                                   const std::string& mass);

/// Returns the model that applies `transformers` and then `model`, which was fitted to their output
/// `training_sample`. Its rules are in the units of the raw items. Throws an InputError if one
/// pipeline cannot reproduce the chain, as when two random stages have different seeds. Collective.
FittedModel prepend_stages(const Context& context, const FittedModel& model,
                           std::span<const FittedTransformer> transformers,
                           const Sample& training_sample);

/// Returns the transformer that applies `transformers` and then `last`, which was fitted to their
/// output. Throws an InputError if one pipeline cannot reproduce the chain.
FittedTransformer prepend_stages(const FittedTransformer& last,
                                 std::span<const FittedTransformer> transformers);

}  // namespace ballast
