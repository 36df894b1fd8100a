#pragma once

#include <ballast/formats/source.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// Reads the geometric vertices of a Wavefront OBJ file: the first three numbers of each `v` line.
Measure read_obj(const Source& source);

}  // namespace ballast
