#pragma once

#include <ballast/datasets/datasets.hpp>
#include <ballast/formats/columns.hpp>

// Detects auxiliary (non-measurement) columns from their values: sample ids, timestamps and
// counters that record how the data was acquired. As coordinates they would leak the acquisition
// order into a model.
namespace ballast {

/// For each channel and axis, the column name as written in an option: the header name, or the
/// 1-based position of an unnamed column.
using ColumnLabels = std::map<std::string, StringVector>;

/// Returns whether `context` is for training and `options` selects no `columns` explicitly.
bool needs_auxiliary_column_check(const ConfigNode& options, const DataContext& context);

/// Returns the auxiliary columns of `dataset`. Screens two items, then samples up to 64 if a column
/// is suspicious. Class labels are not read.
std::vector<AmbiguousColumnsError::Column> find_auxiliary_columns(const Dataset& dataset,
                                                                  const ColumnLabels& labels);

/// Throws an AmbiguousColumnsError, prefixed with `location`, if `dataset` has auxiliary columns.
void check_no_auxiliary_columns(const Dataset& dataset, const ColumnLabels& labels,
                                const std::string& location);

/// Returns whether `name` contains a token for a spatial coordinate, as in `x` or `centroid_y`.
bool is_spatial_name(std::string_view name);
/// Returns whether `name` contains a token for a time, as in `t` or `elapsed_ms`.
bool is_temporal_name(std::string_view name);

/// Returns a stratified sample of up to `max_count` sorted item indices; fewer if the items are
/// large.
std::vector<size_t> sample_item_indices(const Dataset& dataset, size_t max_count);

}  // namespace ballast
