#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/output_directory.hpp>

#include <algorithm>
#include <fstream>

namespace ballast {

namespace fs = std::filesystem;

namespace {

std::string read_bytes(std::istream& in, size_t max_size) {
  std::string bytes(max_size, '\0');
  bytes.resize(in.read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

}  // namespace

void create_output_directory(const fs::path& directory) {
  ensure_directory(directory);
  const fs::path marker = directory / ".ballast";
  if (!fs::exists(marker) && !std::ofstream(marker, std::ios::app)) throw_write_error(marker);
}

void create_output_directory_if_unused(const fs::path& directory) {
  ensure_directory(directory);
  if (fs::is_empty(directory)) create_output_directory(directory);
}

void require_replaceable(const fs::path& file, OutputFilePredicate is_ballast_file,
                         const ReplacePolicy& policy) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(file, ignored);
  if (!fs::exists(status)) return;
  const auto is_same_file = [&](const fs::path& input) {
    return fs::equivalent(input, file, ignored);
  };
  if (std::ranges::any_of(policy.inputs, is_same_file)) {
    throw InputError(
        "{}: is an input of this command, and an output would replace it; choose another "
        "directory with --out",
        file.string());
  }
  if (fs::is_directory(status)) {
    throw InputError("{}: is a directory, expected a file; choose another directory with --out",
                     file.string());
  }
  if (policy.overwrite || (fs::is_regular_file(file, ignored) && is_ballast_file(file))) return;
  throw InputError(
      "{}: was not written by Ballast, or has been modified; move it, choose another directory "
      "with --out, or replace it with --overwrite",
      file.string());
}

std::string read_file_head(const fs::path& file, size_t size) {
  std::ifstream in(file, std::ios::binary);
  return read_bytes(in, size);
}

std::string read_file_tail(const fs::path& file, size_t size) {
  std::ifstream in(file, std::ios::binary | std::ios::ate);
  const std::streamoff offset = in.tellg() - static_cast<std::streamoff>(size);
  return read_bytes(in.seekg(std::max<std::streamoff>(offset, 0)), size);
}

}  // namespace ballast
