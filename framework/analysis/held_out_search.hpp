#pragma once

#include <ballast/analysis/test_items.hpp>
#include <ballast/regions/region.hpp>
#include <ballast/statistics/column_tests.hpp>

// Searches for regions on one part of a test's items, and tests them on the other part. Given the
// first part, the regions are fixed, so permuting the held-out labels gives exact p-values.
namespace ballast {

/// Splits the `tested` items by group, stratified by `class_labels`. Holds out the smallest
/// fraction, from a third to a half, for which a p-value can be <= `level`. Returns nullopt if
/// there is none.
std::optional<Split> make_search_split(const TestItems& tested, const Labels& class_labels,
                                       const LabelTestSettings& settings, double level);

struct SearchedRegions {
  std::vector<Region> regions;
  ColumnTestResults tests;  ///< adjusted over `regions` only
};

/// Searches for up to `max_region_count` regions on `split.train`, and tests on `split.test`
/// whether their masses depend on the label in the same direction or, in an adjusted design, in
/// either. Collective.
SearchedRegions search_and_test_regions(const TestItems& tested, const Split& split,
                                        const LabelTestSettings& settings, size_t max_region_count,
                                        const ProgressCallback& on_progress);

}  // namespace ballast
