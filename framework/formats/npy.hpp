#pragma once

#include <ballast/formats/source.hpp>
#include <ballast/measure/item.hpp>

namespace ballast {

/// Reads a NumPy array of booleans, integers or floats, in either byte order and in C or Fortran
/// order. An NPZ file is a zip archive of NPY files.
Image read_npy(const Source& source);

}  // namespace ballast
