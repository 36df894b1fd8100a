#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/file_checksum.hpp>

#include <fstream>

namespace ballast {

namespace fs = std::filesystem;

namespace {

std::string compute_checksum(std::istream& in, size_t byte_count, const fs::path& file) {
  return compute_digest(compute_stream_digest(in, byte_count) + file.filename().string());
}

}  // namespace

void append_checksum(const fs::path& temporary_file, const fs::path& file) {
  std::fstream stream(temporary_file, std::ios::binary | std::ios::in | std::ios::out);
  const std::string checksum = compute_checksum(stream, fs::file_size(temporary_file), file);
  stream.seekp(0, std::ios::end) << checksum;
  stream.close();
  if (!stream) throw_write_error(file);
}

bool has_valid_checksum(const fs::path& file) {
  std::string checksum = compute_digest("");
  std::ifstream in(file, std::ios::binary | std::ios::ate);
  const std::streamoff payload_size = in.tellg() - std::ssize(checksum);
  if (payload_size < 0) return false;
  const std::string expected = compute_checksum(in.seekg(0), payload_size, file);
  return in.read(checksum.data(), std::ssize(checksum)) && checksum == expected;
}

}  // namespace ballast
