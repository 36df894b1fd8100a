#pragma once

#include <filesystem>
#include <vector>

namespace ballast {

/// Creates `directory` and its parents, and writes the marker file `.ballast` in it, so that scans
/// of a data directory skip it.
void create_output_directory(const std::filesystem::path& directory);

/// Creates `directory` and its parents, and writes the marker file only if `directory` is empty.
/// For callers that cannot determine whether existing files are input data, which the marker would
/// hide from scans.
void create_output_directory_if_unused(const std::filesystem::path& directory);

/// Which existing files a command may replace.
struct ReplacePolicy {
  /// Also replace files that Ballast did not write
  bool overwrite = false;
  std::vector<std::filesystem::path> inputs;  ///< input files, which are never replaced
};

/// Recognises one type of Ballast's output files by its contents.
using OutputFilePredicate = bool (*)(const std::filesystem::path& file);

/// Throws an InputError if `file` exists and `policy` forbids replacing it.
void require_replaceable(const std::filesystem::path& file, OutputFilePredicate is_ballast_file,
                         const ReplacePolicy& policy);

/// Return the first or the last `size` bytes of `file`, or fewer if it is shorter or unreadable.
std::string read_file_head(const std::filesystem::path& file, size_t size);
std::string read_file_tail(const std::filesystem::path& file, size_t size);

}  // namespace ballast
