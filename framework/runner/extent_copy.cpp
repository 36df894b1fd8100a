#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/parallel/collectives.hpp>
#include <ballast/runner/extent_copy.hpp>

#include <experimental/scope>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <numeric>

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Returns the root's `copies` on all ranks.
std::vector<ExtentCopy> broadcast_copies(const Communicator& communicator,
                                         std::span<const ExtentCopy> copies) {
  StringVector files;
  std::vector<size_t> fields;
  for (const auto& [source, destination_offset] : copies) {
    files.push_back(source.file);
    fields.insert(fields.end(), {source.offset, source.byte_count, destination_offset});
  }
  communicator.broadcast(fields);
  std::vector<ExtentCopy> received;
  for (size_t i = 0; const std::string& file : all_gather_strings(communicator, files)) {
    received.push_back({{file, fields[i], fields[i + 1]}, fields[i + 2]});
    i += 3;
  }
  return received;
}

void write_at_offset(int descriptor, std::span<const char> bytes, size_t offset,
                     const fs::path& file) {
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor, bytes.data(), bytes.size(), checked_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) throw_write_error(file);
    bytes = bytes.subspan(count);
    offset += count;
  }
}

// Performs the parts of `copies` whose destination is in `local_range`.
void copy_local_extents(std::span<const ExtentCopy> copies, Range local_range,
                        const fs::path& temporary_file, const fs::path& file) {
  if (local_range.size() == 0) return;
  const int descriptor = open(temporary_file.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) throw_write_error(file);
  const std::experimental::scope_exit close_file([&] { close(descriptor); });
  std::vector<char> buffer;
  for (const auto& [source, destination_offset] : copies) {
    const Range range =
        Range{destination_offset, destination_offset + source.byte_count}.clamp_to(local_range);
    if (range.size() == 0) continue;
    std::ifstream in(source.file, std::ios::binary);
    in.seekg(checked_cast<std::streamoff>(source.offset + range.begin - destination_offset));
    buffer.resize(std::max(buffer.size(), std::min(range.size(), copy_block_bytes)));
    for (size_t offset = range.begin; offset < range.end;) {
      throw_if_stop_requested();
      const std::span block(buffer.data(), std::min(range.end - offset,
                                                    copy_block_bytes - offset % copy_block_bytes));
      if (!in.read(block.data(), std::ssize(block))) {
        throw InputError("{}: was removed or truncated while {} was written; repeat the command",
                         source.file.string(), file.string());
      }
      write_at_offset(descriptor, block, offset, file);
      offset += block.size();
    }
  }
  if (fsync(descriptor) != 0) throw_write_error(file);
}

size_t sum_copied_bytes(std::span<const ExtentCopy> copies) {
  size_t byte_count = 0;
  for (const ExtentCopy& copy : copies) byte_count += copy.source.byte_count;
  return byte_count;
}

}  // namespace

void add_copied_array(const hdf5::Group& group, const std::string& name, const hdf5::Shape& shape,
                      std::span<const FileExtent> sources, std::vector<ExtentCopy>& copies) {
  const size_t begin = group.allocate_array(name, shape);
  size_t offset = begin;
  for (const FileExtent& source : sources) {
    if (source.byte_count > 0) copies.push_back({source, offset});
    offset += source.byte_count;
  }
  const size_t expected_bytes =
      std::accumulate(shape.begin(), shape.end(), sizeof(double), std::multiplies());
  if (offset - begin != expected_bytes) {
    throw std::logic_error(fmt::format("{}: its sources have {} bytes, expected {}",
                                       group.format_path(name), offset - begin, expected_bytes));
  }
}

size_t find_copy_boundary(std::span<const ExtentCopy> copies, size_t rank, size_t rank_count) {
  size_t preceding_bytes = sum_copied_bytes(copies) * rank / rank_count;
  for (const auto& [source, destination_offset] : copies) {
    if (preceding_bytes < source.byte_count)
      return (destination_offset + preceding_bytes) / copy_block_bytes * copy_block_bytes;
    preceding_bytes -= source.byte_count;
  }
  return SIZE_MAX;
}

void copy_extents(const Communicator& communicator, std::vector<ExtentCopy> copies,
                  const fs::path& temporary_file, const fs::path& file) {
  std::ranges::sort(copies, {}, &ExtentCopy::destination_offset);
  copies = broadcast_copies(communicator, copies);
  std::string temporary_name = temporary_file;
  communicator.broadcast(temporary_name);
  const Range local_range{find_copy_boundary(copies, communicator.rank(), communicator.size()),
                          find_copy_boundary(copies, communicator.rank() + 1, communicator.size())};
  communicator.run_and_sync_errors(
      [&] { copy_local_extents(copies, local_range, temporary_name, file); });
}

}  // namespace ballast
