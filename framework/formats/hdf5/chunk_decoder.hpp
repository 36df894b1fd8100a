#pragma once

// Internal to this directory.

#include <ballast/formats/hdf5/handle.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ballast::hdf5 {

/// Reads rows of a gzip-compressed numeric array from its raw chunks. libdeflate decompresses them
/// faster than HDF5's zlib, and HDF5 copies a chunk that splits the last axis value by value.
class ChunkDecoder {
 public:
  /// `array` must outlive this object.
  ChunkDecoder(hid_t array, const StatusChecker& check);

  /// Reads the complete rows from `first_row` into `values`, which must match the array's shape.
  /// Returns false if the caller must use H5Dread: the type or the filters are unsupported, or a
  /// chunk is missing or corrupt.
  bool try_read_rows(size_t first_row, std::span<double> values);

 private:
  using GatherFunction = void (*)(const std::byte* source, std::span<const std::uint32_t> indices,
                                  double* output);

  /// The decompressed chunks that have the same `index` on the first axis.
  struct Slab {
    size_t index = SIZE_MAX;
    std::vector<std::byte> bytes;
  };

  static GatherFunction find_gather_function(hid_t type);
  void build_value_indices();
  bool try_load_slab(size_t index, Slab& slab) const;

  hid_t array_;
  GatherFunction gather_ = nullptr;  // null if the array is unsupported
  bool is_shuffled_ = false;
  size_t value_bytes_ = 0;
  std::vector<size_t> shape_;
  std::vector<hsize_t> chunk_shape_;
  size_t chunk_size_ = 1;  // in values
  size_t chunks_per_slab_ = 1;
  std::vector<std::uint32_t> value_indices_;  // in a slab, of the values of its first row
  std::array<Slab, 2> slabs_;                 // threads may alternate between consecutive slabs
};

}  // namespace ballast::hdf5
