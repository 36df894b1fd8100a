#pragma once

#include <ballast/measure/graph.hpp>

namespace ballast {

/// Rounding errors grow with the diffusion time, and reach 1e-12 at this limit.
inline constexpr double max_diffusion_time = 1e4;

/// Returns, for each t in `times`, the diagonal of exp(-t L), where L is the normalised Laplacian.
/// Values that differ only by rounding are made equal, so symmetric vertices have identical
/// signatures.
std::vector<std::vector<double>> compute_heat_kernel_signatures(const Graph& graph,
                                                                std::span<const double> times);

}  // namespace ballast
