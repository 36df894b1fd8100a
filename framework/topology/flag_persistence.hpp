#pragma once

#include <ballast/topology/diagram.hpp>
#include <ballast/topology/flag_complex.hpp>

namespace ballast {

/// Returns the bars of dimensions 0 to `max_dimension`, with coefficients in Z/2. Vertices have
/// filtration value 0, and edges have `edge_values`.
std::vector<Bars> compute_flag_bars(const FlagComplex& complex, std::span<const double> edge_values,
                                    size_t max_dimension);

}  // namespace ballast
