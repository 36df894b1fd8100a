#pragma once

#include <ballast/api/stored_region_test.hpp>
#include <ballast/estimators/model.hpp>

#include "commands/commands.hpp"
#include "commands/region_listing.hpp"

namespace ballast {

/// Lists up to `max_count` regions of `model`, with near-duplicates merged.
RegionListing list_model_regions(const Model& model, size_t max_count);

/// Returns the index in `ModelExplainer::list_regions` of each row of `list_model_regions`.
std::vector<size_t> list_distinct_region_ranks(const Model& model);

/// Returns the region test that MODEL, --case and --task select; null if they select none.
std::unique_ptr<StoredRegionTest> open_region_test_argument(const Arguments& arguments);

/// Prints, for the items at PATH, the points in the region --region or else the items x regions
/// table. Collective.
void print_region_export(const Arguments& arguments, const Communicator& communicator);

/// Lists the `max_count` regions with the lowest p-values in a case of `region_test`.
RegionListing list_tested_regions(const StoredRegionTest& test, size_t max_count);

}  // namespace ballast
