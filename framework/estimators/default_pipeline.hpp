#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/estimators/labels.hpp>
#include <ballast/measure/item.hpp>

namespace ballast {

/// The properties of a dataset that select its default pipeline.
struct DatasetProfile {
  Channels channels;
  /// The result of `count_points` for each item.
  std::vector<size_t> point_counts;
  /// The result of `find_common_point_count`.
  std::optional<size_t> common_point_count;
  bool is_mass_cytometry = false;
};

/// A stage as a YAML flow map, and the reason for it, which `ballast init` prints as a comment.
struct DefaultStage {
  std::string yaml;
  std::string comment;
};

/// Returns the minimum point count over the measure channels of `item`, or 0 if it has none.
size_t count_points(const Item& item, const Channels& channels);

/// Returns the statistic of the first of `channels` that tells whether its point count is a
/// measurement. For a cloud, it is the sum of the variances of the coordinates. For a series, it
/// compares the increments of the first and second thirds, by their sum and their sum of squares.
double compute_extent_statistic(const Item& item, const Channels& channels);

/// If `point_counts` depends on `labels`, which are classes or regression targets, returns the
/// maximum common count that removes the dependence. Solid objects and series of whole events get
/// none, because their count is a measurement. To detect them, it may call `compute_statistics`,
/// which returns `compute_extent_statistic` of each item, whose first channel is of kind `kind`.
std::optional<size_t> find_common_point_count(
    const Labels& labels, std::span<const size_t> point_counts, Kind kind,
    const std::function<DoubleVector()>& compute_statistics);

/// Returns the general-purpose pipeline that precedes the model `ensemble`.
std::vector<DefaultStage> make_default_pipeline(const DatasetProfile& profile);

/// Returns `stages` as an unresolved value of the option `pipeline`.
ConfigNode to_config(std::span<const DefaultStage> stages);

}  // namespace ballast
