#pragma once

#include <filesystem>

namespace ballast {

// Files that later runs reuse end in a checksum of their name and contents, because HDF5 verifies
// only its own metadata. HDF5 ignores bytes after the end of its data.

/// Appends a checksum to `temporary_file`, which will be renamed to `file`.
void append_checksum(const std::filesystem::path& temporary_file,
                     const std::filesystem::path& file);

/// Returns whether `file` exists and its name and contents match its checksum.
bool has_valid_checksum(const std::filesystem::path& file);

}  // namespace ballast
