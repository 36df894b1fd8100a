#pragma once

#include <ballast/formats/source.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// Reads the vertices of an OFF file, without normals and colours. `nOFF` declares the dimension;
/// for plain `OFF` it is the number of values on a vertex line, as in GUDHI.
Measure read_off(const Source& source);

}  // namespace ballast
