#pragma once

#include <ballast/core/exit_hook.hpp>

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string_view>

namespace ballast {

/// An empty temporary file in the directory of `file`, which is removed unless it is committed.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path file);
  ~AtomicFile();
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  [[nodiscard]] const std::filesystem::path& get_temporary_file() const { return temporary_file_; }
  /// Syncs the temporary file, and renames it to `file`.
  void commit();

 private:
  std::filesystem::path file_;
  std::filesystem::path temporary_file_;
  ExitHook cleanup_hook_;
  bool is_committed_ = false;
};

/// Calls `write` on a temporary file in the directory of `file`, syncs it, and renames it to
/// `file`. Even after a crash or with concurrent writers, `file` is either unchanged or complete.
void write_file_atomically(
    const std::filesystem::path& file,
    const std::function<void(const std::filesystem::path& temporary_file)>& write);

void write_text_atomically(const std::filesystem::path& file, std::string_view text);

/// Returns whether the name of `file` matches the temporary files of `write_file_atomically`.
bool is_temporary_file(const std::filesystem::path& file);

/// Removes the temporary files that killed writers left in `directory`: files of terminated
/// processes on this host, and any file not modified for 24 hours.
void remove_stale_temporary_files(const std::filesystem::path& directory);

/// Creates `directory` and its parents if they are missing. Throws an InputError on failure.
void ensure_directory(const std::filesystem::path& directory);

/// Calls `populate` on a hidden staging directory, then renames that to `directory`. The staging
/// directory is removed if `populate` throws. Throws an InputError if `directory` already exists.
void write_directory_atomically(
    const std::filesystem::path& directory,
    const std::function<void(const std::filesystem::path& staging_directory)>& populate);

/// Writes `file` inside a staging directory of `write_directory_atomically`, creating its parent
/// directories.
void write_staged_file(const std::filesystem::path& file,
                       const std::function<void(std::ostream&)>& write);

/// Throws a std::system_error with the current `errno` for a failed write to `file`.
[[noreturn]] void throw_write_error(const std::filesystem::path& file);

}  // namespace ballast
