#pragma once

#include <ballast/estimators/model_evidence.hpp>
#include <ballast/regions/region_description.hpp>

// The explanations of a model whose features are region masses, as plain data.
namespace ballast {

/// A region of a model, with its most important rule: "the mass in `region` is above `threshold`".
struct ExplainedRegion {
  RegionDescription region;
  double threshold = 0;
  double importance = 0;    ///< the fraction of the total importance of all regions
  std::string effect;       ///< of a mass above `threshold`, such as "for aml" or "raises"
  std::string description;  ///< the rule, such as "more than 4 H1 points born in [0.31, 0.52]"
  /// `region` and `threshold` without rounding. They reproduce the model's masses, where the
  /// rounded numbers only reproduce the rule's outcome on the training items.
  RegionDescription exact_region;
  double exact_threshold = 0;
  RegionEvidence evidence;  ///< has no `class_means` beyond the most important regions
};

/// An additive explanation of one item's score, which is `base_value` plus all `contributions`.
struct ItemAttribution {
  size_t class_index = 0;  ///< the class whose score is explained; 0 in regression
  std::string score_name;  ///< describes the score, such as its scale
  double base_value = 0;
  DoubleVector masses;         ///< one per region, in decreasing importance of the regions
  DoubleVector contributions;  ///< in the same order
};

}  // namespace ballast
