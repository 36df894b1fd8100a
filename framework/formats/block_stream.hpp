#pragma once

#include <ballast/core/error.hpp>

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

// Decompression and archives. No other code uses libarchive or zlib.
namespace ballast {

/// A stream of the decompressed bytes of a file or an archive member.
class BlockStream {
 public:
  virtual ~BlockStream() = default;

  /// Returns the next block, valid until the next call. The block is empty at the end of the
  /// stream, after the checksums have been verified.
  virtual std::string_view read_block() = 0;
  /// Returns false for an uncompressed file, which has no checksum.
  [[nodiscard]] virtual bool may_have_checksum() const = 0;

  void skip_to_end() {
    while (!read_block().empty()) {
    }
  }
};

/// Thrown when a stream exceeds the maximum compression ratio.
class ExpansionLimitError : public InputError {
 public:
  using InputError::InputError;
};

/// Opens a file that is uncompressed, or compressed with gzip, xz, bzip2 or zstd.
std::unique_ptr<BlockStream> open_file_stream(const std::filesystem::path& file);

/// Opens a member of a zip or tar archive, by the name that `list_members` returns.
std::unique_ptr<BlockStream> open_member_stream(const std::filesystem::path& file,
                                                const std::string& member);

/// Returns the names of all members except directories. Verifies the checksum of a compressed tar
/// archive.
std::vector<std::string> list_members(const std::filesystem::path& file);

}  // namespace ballast
