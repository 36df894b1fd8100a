#pragma once

#include <ballast/measure/graph.hpp>

namespace ballast {

/// Returns the eigenvalues of the normalised Laplacian, weighted by multiplicity. They are rounded
/// to multiples of 2^-32, so that common eigenvalues such as 0 and 1 compare equal across graphs.
///
/// If `probe_count` is positive, the eigenvalues of each large component are replaced by an
/// estimate of their density from that many random vectors, in time linear in the edges.
Measure compute_laplacian_spectrum(const Graph& graph, size_t probe_count = 0);

}  // namespace ballast
