#pragma once

#include <ballast/core/error.hpp>
#include <ballast/core/numeric.hpp>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ballast {

class BlockStream;

/// A range of whole lines of an uncompressed text file.
struct TextSlice {
  size_t begin = 0;  ///< byte offset
  size_t end = 0;
  size_t preceding_line_count = 0;
};

/// A file, compressed or not, or one member of an archive.
struct Source {
  std::filesystem::path file;
  std::string member;
  std::string encoding;            ///< an iconv encoding name; empty for UTF-8
  std::optional<TextSlice> slice;  ///< if set, readers see only this part of the file
  /// If set, the contents of `member`, which a reader has extracted from `file`.
  std::shared_ptr<const std::string> contents;

  /// Returns "file" or "file(member)", for messages.
  [[nodiscard]] std::string to_string() const;
  /// Returns the file name without directories and compression suffix: `a.csv` for `data/a.csv.gz`.
  [[nodiscard]] std::string get_name() const;
  /// Returns the extension of `get_name()` in lower case: `.csv`.
  [[nodiscard]] std::string get_extension() const;
};

/// Calls `function`, and prefixes the message of an InputError with the name of `source`, unless it
/// already starts with it.
template <class Function>
decltype(auto) run_with_source_context(const Source& source, const Function& function) {
  try {
    return function();
  } catch (const InputError& error) {
    if (std::string_view(error.what()).starts_with(source.file.native())) throw;
    throw InputError("{}: {}", source.to_string(), error.what());
  }
}

/// Returns `path` if it exists, or else an existing compressed version: `a.csv.gz` for `a.csv`.
std::optional<std::filesystem::path> find_plain_or_compressed(const std::filesystem::path& path);

/// Returns whether `file` is a hidden, backup or metadata file of an operating system or an office
/// program.
bool is_hidden(const std::filesystem::path& file);

/// Returns whether `path` is a directory or has an archive extension: `.zip`, `.tar`, `.tar.gz` or
/// `.tgz`. `a.csv.zip` counts as a compressed file.
bool is_directory_or_archive(const std::filesystem::path& path);

/// Lists the files in `directory_or_archive` recursively, sorted and without hidden files.
/// Ballast's output directories are skipped, and appended to `skipped_directories` unless it is
/// null.
std::vector<Source> list_sources(const std::filesystem::path& directory_or_archive,
                                 std::vector<std::filesystem::path>* skipped_directories = nullptr);

/// Returns `file` itself or, for a zip archive, its only member.
Source resolve_source(const std::filesystem::path& file);

/// Reads the decompressed bytes of a source sequentially.
class ByteReader {
 public:
  explicit ByteReader(const Source& source);

  /// Returns the next block, valid until the next call. The block is empty at the end of the file.
  std::string_view read_block();
  /// Reads exactly `byte_count` bytes, or throws an error that names `section_name`. Memory is
  /// allocated as bytes are read, so `byte_count` may come from an unvalidated header.
  std::string read(size_t byte_count, std::string_view section_name);
  [[nodiscard]] size_t get_position() const { return position_; }
  /// Verifies the checksum at the end of a compressed source. A reader that stops early calls it.
  void skip_to_end();
  /// Reads a compressed source again in full, and throws if it is corrupt. Call it before
  /// reporting a parse error, which corruption would cause.
  void verify_checksum() const;

  /// Throws an InputError: "file: cause".
  [[noreturn]] void throw_error(std::string_view cause) const;

 private:
  std::string name_;
  Source source_;
  std::shared_ptr<BlockStream> stream_;
  std::string_view unread_;
  size_t position_ = 0;
};

}  // namespace ballast
