#pragma once

#include <ballast/api/gating_ml.hpp>
#include <ballast/formats/hdf5/group.hpp>
#include <ballast/regions/rule_formatter.hpp>

#include <memory>

namespace ballast {

/// A case of `region_test` in a results file. It cannot be moved, because `formatters` refer to it.
struct StoredRegionTest {
  ConfigNode config;
  DataTree task;
  RegionSpace space;
  std::vector<Region> regions;
  std::vector<size_t> ranking;  ///< the indices of `regions`, most significant first
  /// Null if `task` does not store the pipeline's input channels, as in format 1.
  std::unique_ptr<const Pipeline> pipeline;
  /// One per channel. They print in the units of the input data, if `pipeline` is set.
  std::vector<RuleFormatter> formatters;

  StoredRegionTest(ConfigNode case_config, const hdf5::Group& task_group);
  explicit StoredRegionTest(const hdf5::Group& case_group);
  StoredRegionTest(const StoredRegionTest&) = delete;
  StoredRegionTest& operator=(const StoredRegionTest&) = delete;

  /// Returns the gates of the first `max_count` regions of `ranking`.
  [[nodiscard]] std::vector<Gate> list_gates(size_t max_count) const;
};

}  // namespace ballast
