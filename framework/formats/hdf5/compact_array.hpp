#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/formats/hdf5/handle.hpp>

#include <cstddef>

namespace ballast::hdf5 {

/// The values of an array, in a type that is as narrow as possible without changing any of them.
struct CompactArray {
  Handle type;
  std::vector<std::byte> bytes;  ///< Empty if the array is best stored unchanged.
  bool is_compressible = false;
};

/// Requires a LibraryLock.
CompactArray make_compact_array(const Array& array);

}  // namespace ballast::hdf5
