#pragma once

#include <ballast/measure/item.hpp>
#include <ballast/topology/diagram.hpp>

namespace ballast {

/// Returns the sublevel set persistence diagrams of dimensions 0 to `max_dimension` of a 1D, 2D or
/// 3D `image` with finite values. A pixel is a closed cube, so two pixels that share only a vertex
/// are connected.
Diagrams compute_cubical_diagrams(const Image& image, size_t max_dimension);

}  // namespace ballast
