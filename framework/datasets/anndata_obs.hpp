#pragma once

#include <ballast/formats/csv_layout.hpp>
#include <ballast/formats/hdf5/anndata.hpp>

// Presents the `obs` of an AnnData file as a text table, so that it gets the column inference, row
// filter and metadata checks of a point table.
namespace ballast {

/// Whether `path` has the extension .h5ad.
bool is_anndata_path(const std::filesystem::path& path);

/// Returns the conventional names of a column of sample ids, in order of preference.
const StringVector& get_sample_column_names();

struct ObsTable {
  Source source;
  CsvLayout layout;
};

/// Returns a table with one row for each cell, in which a line number is a 1-based row number. It
/// omits a column whose values are too diverse to describe items, unless it is in `required_names`.
ObsTable make_obs_table(const std::filesystem::path& file, const hdf5::AnnotationFrame& obs,
                        const StringVector& required_names);

/// Returns the same columns with a header, for `infer_column_roles`.
Source make_obs_source(const std::filesystem::path& file);

}  // namespace ballast
