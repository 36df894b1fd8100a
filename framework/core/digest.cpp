#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>

#include <xxhash.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>

namespace ballast {
namespace {

std::string to_hex_string(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string compute_digest(std::string_view bytes) {
  return to_hex_string(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string compute_stream_digest(std::istream& in, size_t max_bytes) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::array<char, size_t{1} << 16> buffer;
  for (; in && max_bytes > 0; max_bytes -= in.gcount()) {
    in.read(buffer.data(), static_cast<std::streamsize>(std::min(max_bytes, buffer.size())));
    XXH3_128bits_update(state.get(), buffer.data(), in.gcount());
  }
  return to_hex_string(XXH3_128bits_digest(state.get()));
}

std::string compute_file_digest(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string result = compute_stream_digest(in, SIZE_MAX);
  if (!in.eof()) throw InputError("{}: cannot be read: {}", file.string(), std::strerror(errno));
  return result;
}

}  // namespace ballast
