#pragma once

#include <ballast/formats/hdf5/group.hpp>
#include <ballast/parallel/communicator.hpp>

// Fills large HDF5 arrays from all ranks, without parallel HDF5 and without file locks. The root
// allocates contiguous arrays and closes the file. Each rank then opens it, copies its share of the
// bytes, and syncs. No two ranks write to the same aligned block of the file, so none can overwrite
// another's bytes with a cached page. This needs only the close-to-open consistency of NFS.
namespace ballast {

/// A multiple of every page size, and the default stripe size of Lustre.
inline constexpr size_t copy_block_bytes = size_t{1} << 20;

/// A range of bytes of a file.
struct FileExtent {
  std::filesystem::path file;
  size_t offset = 0;
  size_t byte_count = 0;
};

struct ExtentCopy {
  FileExtent source;
  size_t destination_offset = 0;
};

/// Allocates the array of doubles `name` in `group`, and appends to `copies` those that fill it
/// with the concatenation of `sources`.
void add_copied_array(const hdf5::Group& group, const std::string& name, const hdf5::Shape& shape,
                      std::span<const FileExtent> sources, std::vector<ExtentCopy>& copies);

/// Returns the destination offset at which the share of `rank` starts: a multiple of
/// `copy_block_bytes`, or SIZE_MAX after the last rank. `copies` is sorted by destination.
size_t find_copy_boundary(std::span<const ExtentCopy> copies, size_t rank, size_t rank_count);

/// Performs the root's `copies` into the root's `temporary_file`, which must be closed. Errors name
/// `file`. Collective.
void copy_extents(const Communicator& communicator, std::vector<ExtentCopy> copies,
                  const std::filesystem::path& temporary_file, const std::filesystem::path& file);

}  // namespace ballast
