#pragma once

#include <ballast/measure/item.hpp>

#include <array>

// Filtration functions of a binary image, whose non-zero pixels are the foreground. Distances are
// Euclidean, in pixels. Vectors have the components (slice, row, column) of a `VolumeShape`.
namespace ballast {

/// On the foreground, the height along the non-zero `direction` above the lowest corner of the
/// image. The background gets the height of the highest corner.
Image compute_height_filtration(const Image& mask, std::array<double, 3> direction);

/// On the foreground, the distance from `centre`, which is 0 at the first pixel of an axis and 1 at
/// the last. The background gets the distance of the farthest corner.
Image compute_radial_filtration(const Image& mask, std::array<double, 3> centre);

/// The number of foreground pixels within `radius` of each pixel.
Image compute_density_filtration(const Image& mask, double radius);

/// The distance from each pixel to the nearest pixel of the foreground or, unless `to_foreground`,
/// of the background. If there is none, the length of the image's diagonal.
Image compute_distance_transform(const Image& mask, bool to_foreground);

/// The distance to the foreground minus the distance to the background.
Image compute_signed_distance_transform(const Image& mask);

}  // namespace ballast
