#pragma once

#include <ballast/formats/source.hpp>
#include <ballast/measure/item.hpp>

namespace ballast {

/// Converts `array` to a distance matrix. It may be symmetric up to rounding, have only one
/// triangle filled, or be the condensed vector that SciPy's `pdist` returns.
DistanceMatrix parse_distance_matrix(const Image& array);

/// Reads a text file that contains one triangle of a distance matrix: lower or upper, with or
/// without the diagonal, ragged, padded with missing values or flattened to one row or column.
/// Returns nullopt for any other layout, such as a full matrix.
std::optional<DistanceMatrix> read_triangular_distances(const Source& source);

}  // namespace ballast
