#pragma once

#include <ballast/analysis/region_features.hpp>
#include <ballast/analysis/results.hpp>
#include <ballast/analysis/test_items.hpp>

namespace ballast {

struct RegionTestSettings : LabelTestSettings {
  RegionSamplerOptions sampler_options;
  double significance_level;
  size_t max_searched_region_count;

  RegionTestSettings(const ConfigNode& config, const Dataset& dataset);
};

struct RegionTestOutput {
  RegionTestResult result;  ///< without `regions`, which `describe_regions` computes
  /// The most significant are rounded to the fewest digits that preserve all masses.
  CandidateRegions region_set;
  FittedItems fitted;   ///< the tested items; may refer to the source
  Labels class_labels;  ///< of the tested items, by position; the terciles of a numeric label
};

/// Tests in which regions the classes' masses differ, or the mass correlates with a numeric label.
/// The random and the searched regions are two families, combined by Bonferroni's correction.
/// Collective.
RegionTestOutput run_region_test(const Context& context, const ItemSource& source,
                                 const Pipeline& pipeline, const RegionTestSettings& settings);

struct TopRegions {
  std::vector<size_t> indices;  ///< into the regions of the test
  std::vector<Region> regions;  ///< rounded to the fewest digits that preserve all masses
};

/// Returns the few most significant regions, without near-duplicates. Collective.
TopRegions select_top_regions(const RegionTestOutput& output);

}  // namespace ballast
