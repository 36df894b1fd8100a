#pragma once

#include <filesystem>
#include <string>

namespace ballast {

/// Downloads an HTTP or HTTPS `url` to `file`. Returns false on status 404 or 410. Resumes an
/// interrupted transfer, and retries after the server's `Retry-After` delay.
bool download_file(const std::string& url, const std::filesystem::path& file);

/// Extracts the files of `archive` without their directories, which prevents path traversal out of
/// `directory`. For n >= 2, the n-th file with the same name goes to the subdirectory `n`.
void extract_flat_archive(const std::filesystem::path& archive,
                          const std::filesystem::path& directory);

}  // namespace ballast
