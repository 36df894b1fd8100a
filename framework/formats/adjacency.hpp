#pragma once

#include <ballast/measure/item.hpp>

namespace ballast {

/// Builds a graph from `array`, a square symmetric matrix of 0 and 1. The diagonal is ignored.
Graph parse_adjacency_matrix(const Image& array);

}  // namespace ballast
