#pragma once

#include <ballast/formats/hdf5/group.hpp>

namespace ballast::hdf5 {

/// Strings, and the arrays below a group named "model" or "evidence", are written with
/// `Group::write_compact`.
void write_tree(const Group& group, const DataTree& tree);
DataTree read_tree(const Group& group);

/// Sets the attributes `format_version` and `ballast_version`.
void write_version(const Group& root);
/// Opens a file written with `write_version`. Throws if its `format_version` is newer than this
/// build's.
Group open_versioned_file(const std::filesystem::path& file);

}  // namespace ballast::hdf5
