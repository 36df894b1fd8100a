#pragma once

#include <ballast/measure/graph.hpp>
#include <ballast/topology/located_bar.hpp>

namespace ballast {

/// The four extended persistence diagrams of a function on a graph: downward branches (Ord0),
/// upward branches (Rel1), connected components (Ext0) and cycles (Ext1).
enum class ExtendedDiagramType { ord0, rel1, ext0, ext1 };

/// Returns the `diagram_types` of the extended persistence of the function that has `values` at the
/// vertices and is linear on the edges. Each point is (smaller value, larger value).
/// `zero_length_bars` applies to components and cycles on which the function is constant: unlike
/// zero-length branches, they are features of the graph.
std::vector<Measure> compute_extended_diagrams(
    const Graph& graph, std::span<const double> values,
    std::span<const ExtendedDiagramType> diagram_types,
    ZeroLengthBars zero_length_bars = ZeroLengthBars::drop);

/// Returns the bars of `compute_extended_diagrams`, each with the vertex of its smaller value as
/// birth and that of its larger value as death. Ties between vertices are broken by index.
std::vector<LocatedBars> compute_located_extended_bars(
    const Graph& graph, std::span<const double> values,
    std::span<const ExtendedDiagramType> diagram_types,
    ZeroLengthBars zero_length_bars = ZeroLengthBars::drop);

}  // namespace ballast
