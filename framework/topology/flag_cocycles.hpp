#pragma once

#include <ballast/measure/graph.hpp>
#include <ballast/topology/diagram.hpp>

#include <optional>

namespace ballast {

/// Returns the bars of dimensions 0 and 1 of a flag complex, like `compute_flag_bars`, without
/// enumerating triangles. `edges` are in filtration order. Returns nullopt if the bitsets would
/// take too much memory, because there are very many vertices or simultaneous classes.
std::optional<std::vector<Bars>> compute_flag_bars_by_cocycles(size_t vertex_count,
                                                               std::span<const Edge> edges,
                                                               std::span<const double> edge_values);

}  // namespace ballast
