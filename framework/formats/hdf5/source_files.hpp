#pragma once

// Internal to this directory.

#include <ballast/formats/hdf5/handle.hpp>

#include <filesystem>
#include <vector>

namespace ballast::hdf5 {

/// Implements `Group::list_source_files`. `file_access` is used to open other HDF5 files.
std::vector<std::filesystem::path> list_source_files(hid_t location, const std::string& name,
                                                     hid_t file_access, const StatusChecker& check);

}  // namespace ballast::hdf5
