#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/formats/columns.hpp>
#include <ballast/formats/source.hpp>

namespace ballast {

/// Returns whether a column of `table` contains file names.
bool has_file_column(const Source& table);

/// Returns whether the header of `table` has conventional names for an id column and a label
/// column.
bool has_id_and_label_columns(const Source& table);

/// Determines whether `source` is a point table or a file list, and sets the type and the inferred
/// file, id, label and split columns in `config`. Returns the columns with too many missing values
/// to be coordinates.
std::vector<AmbiguousColumnsError::Column> infer_column_roles(ConfigNode& config,
                                                              const Source& source);

/// Sets the type `anndata` and the inferred id, label and split columns of `obs` in `config`.
void infer_obs_roles(ConfigNode& config, const Source& obs);

}  // namespace ballast
