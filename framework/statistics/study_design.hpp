#pragma once

#include <ballast/measure/dataset.hpp>
#include <ballast/statistics/relabellings.hpp>

namespace ballast {

/// Which labelled items are exchangeable under the null hypothesis, and which variables a test
/// adjusts for. The items of a unit have one label, and are permuted together. Units are permuted
/// only within their block.
struct StudyDesign {
  struct Row {
    size_t stratum = 0;
    size_t unit = 0;
    size_t block = 0;
    DoubleVector nuisance_values;  ///< the item's row of the nuisance design matrix
  };

  std::vector<Row> rows;  ///< one per item
  LabelScale scale = LabelScale::nominal;
  std::string description;  ///< such as "paired: labels are permuted within each of 8 groups"

  /// Returns the design of the rows at `indices`.
  [[nodiscard]] StudyDesign select_rows(std::span<const size_t> indices) const;
};

/// Returns whether a group of `items` has several labels.
bool has_labels_within_groups(std::span<const LabelledItem> items);

/// Returns whether `items` have blocks or nuisance variables, so that `Relabellings` does not
/// describe their null hypothesis. `metadata` is indexed by item index, here and below.
bool requires_adjustment(std::span<const LabelledItem> items,
                         std::span<const ItemMetadata> metadata);

/// Returns the units and blocks of `items`, without nuisance variables. If groups have several
/// labels, they are the blocks; otherwise they are the units, and the batches are the blocks.
/// Throws an InputError if so few groups have several labels that those are probably errors.
StudyDesign make_block_design(std::span<const LabelledItem> items,
                              std::span<const ItemMetadata> metadata, LabelScale scale);

/// Returns `make_block_design`, with the covariates as nuisance variables, and the batch if it
/// varies within a block. A numeric covariate is expanded into a natural cubic spline.
StudyDesign make_study_design(std::span<const LabelledItem> items,
                              std::span<const ItemMetadata> metadata, LabelScale scale);

/// Returns `items` without those that lack a covariate's value, or a batch if others have one.
std::vector<LabelledItem> select_complete_items(std::span<const LabelledItem> items,
                                                std::span<const ItemMetadata> metadata);

}  // namespace ballast
