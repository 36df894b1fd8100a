#pragma once

#include <ballast/analysis/results.hpp>
#include <ballast/analysis/test_items.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>

namespace ballast {

struct PermutationTestSettings : LabelTestSettings {
  RepresentationTransformer transformer;

  PermutationTestSettings(const ConfigNode& config, const Dataset& dataset,
                          const Pipeline& pipeline);
};

struct PermutationTestOutput {
  PermutationTestResult result;
  DataTree pipeline_state;
  DataTree representation_state;
};

/// Tests whether the classes differ in a representation, or a numeric label is associated with it.
/// Collective.
PermutationTestOutput run_permutation_test(const Context& context, const ItemSource& source,
                                           const Pipeline& pipeline,
                                           const PermutationTestSettings& settings);

}  // namespace ballast
