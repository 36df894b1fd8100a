#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>
#include <string_view>

namespace ballast {

/// Returns the 128-bit XXH3 hash of `bytes` in hexadecimal. Digests are the keys of cache files and
/// task results.
std::string compute_digest(std::string_view bytes);
std::string compute_file_digest(const std::filesystem::path& file);
/// Returns the digest of the next `max_bytes` bytes of `in`, or of the rest of the stream if it is
/// shorter.
std::string compute_stream_digest(std::istream& in, size_t max_bytes);

}  // namespace ballast
