#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/statistics/residual_model.hpp>
#include <ballast/statistics/test_sample.hpp>

namespace ballast {

/// The settings that the permutation test and the region test share.
struct LabelTestSettings {
  Labels labels;  ///< of all items, before `select_test_sample` excludes any
  size_t permutation_count;
  Seed seed;
  bool is_adjusted;  ///< whether the design has blocks or nuisance variables

  LabelTestSettings(const ConfigNode& config, std::span<const ItemMetadata> items);

  /// Whether the label is numeric, so that association is tested.
  [[nodiscard]] bool is_association() const { return labels.classes.empty(); }
  [[nodiscard]] Relabellings make_relabellings(const Labels& tested_labels) const;
  [[nodiscard]] ResidualModel make_residual_model(const StudyDesign& design) const;
  /// Describes the design of all labelled `items`. Throws an InputError if it cannot be tested.
  [[nodiscard]] std::string describe_design(std::span<const ItemMetadata> items) const;
};

/// The items that `select_test_sample` keeps. `labels` and `relabellings` index them by position.
struct TestItems {
  TestSample sample;
  Labels labels;
  std::unique_ptr<const Relabellings> relabellings;
  FittedItems fitted;  ///< may refer to the source
  StudyDesign design;
  /// Set if `LabelTestSettings::is_adjusted`; `relabellings` then only supplies the label ranks.
  std::unique_ptr<const ResidualModel> residual_model;
};

/// Selects and subsamples the items of a test, and fits the stages to them. Collective.
TestItems load_test_items(const Context& context, const ItemSource& source,
                          const Pipeline& pipeline, const LabelTestSettings& settings);

}  // namespace ballast
