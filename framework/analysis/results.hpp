#pragma once

#include <ballast/regions/region_description.hpp>
#include <ballast/statistics/permutation.hpp>
#include <ballast/statistics/test_sample.hpp>

// The results that the analyses share with the API. Every rank gets the same values.
namespace ballast {

struct PermutationTestResult : TestResult {
  std::string statistic_name;  ///< such as "distance between means" or "energy"
  TestSample test_sample;      ///< the items that were tested, and how they were subsampled
  std::string design;          ///< how labels were permuted, and which variables were adjusted for
};

/// The part of a Gating-ML document that stands for one region; see `format_gating_ml`.
struct Gate {
  std::string xml;
  std::string omission;    ///< why Gating-ML cannot express the region; empty if it can
  StringVector ancestors;  ///< the XML of the gates of the `filter` stages, outermost first
};

struct RegionTestResult {
  double p_value = 1;                 ///< the minimum of `p_values`
  size_t differing_region_count = 0;  ///< the number of `p_values` that are <= the option `level`
  std::vector<RegionDescription> regions;
  /// Per region: the fraction of its mass's variance that is between classes or, for a numeric
  /// label, its squared correlation with the label ranks. For a searched region, the squared
  /// correlation on the held-out items, which is 0 if its direction is not that of the search.
  DoubleVector statistics;
  DoubleVector p_values;    ///< per region; adjusted to control the family-wise error rate
  StringVector classes;     ///< for a numeric label, its terciles
  Matrix class_means;       ///< the mean mass of each class (row) in each region (column)
  TestSample test_sample;   ///< the items that were tested, and how they were subsampled
  Int64Vector is_searched;  ///< per region: 1 if the supervised search found it, 0 if it is random
  Int64Vector tested_item_counts;  ///< per region: the number of items behind its p-value
  std::vector<Gate> gates;         ///< of all regions, most significant first
  std::string design;              ///< as in PermutationTestResult
};

/// The mean vector of each class, with a simultaneous bootstrap confidence band.
struct ClassMeans {
  StringVector classes;  ///< the terciles of a numeric label; {"all"} if no item has a label
  StringVector feature_names;
  Matrix means;                   ///< one row per class, one column per feature
  DoubleVector band_half_widths;  ///< per class; infinite for a class of one group
};

}  // namespace ballast
