#include <ballast/core/threads.hpp>
#include <ballast/topology/cell_complex_3d.hpp>
#include <ballast/topology/index_set.hpp>
#include <ballast/topology/union_find.hpp>

#include <ranges>

namespace ballast {
namespace {

// Appends the H0 bars to `bars`, and returns the positive edges (those that create a cycle) in
// filtration order.
std::vector<Index> pair_vertices(const CellComplex3d& complex, Bars& bars) {
  const std::vector<double>& births = complex.vertex_values;
  UnionFind components(births.size());
  std::vector<Index> unpaired;
  for (const Index edge : argsort(complex.edge_values)) {
    const auto [from, to] = complex.edges[edge];
    const Index dying_root =
        components.merge(from, to, [&](Index a, Index b) { return births[a] < births[b]; });
    if (dying_root == invalid_index) {
      unpaired.push_back(edge);
    } else {
      add_bar(bars, births[dying_root], complex.edge_values[edge]);
    }
  }
  return unpaired;
}

// Appends the H2 bars to `bars`, and returns the negative faces (those that kill a cycle) in
// reverse filtration order.
std::vector<Index> pair_cells(const CellComplex3d& complex, Bars& bars) {
  std::vector<double> deaths = complex.cell_values;
  deaths.push_back(infinity);
  UnionFind dual_components(deaths.size());
  std::vector<Index> unpaired;
  const std::vector<Index> order = argsort(complex.face_values);
  for (const Index face : std::views::reverse(order)) {
    const auto [front, back] = complex.face_cofacets[face];
    const Index dying_root =
        dual_components.merge(front, back, [&](Index a, Index b) { return deaths[a] > deaths[b]; });
    if (dying_root == invalid_index) {
      unpaired.push_back(face);
    } else {
      add_bar(bars, complex.face_values[face], deaths[dying_root]);
    }
  }
  return unpaired;
}

// Returns the H1 bars, by the standard reduction over Z/2. The matrix is square and invertible, so
// every column has a pivot.
Bars pair_edges_with_faces(const CellComplex3d& complex, std::span<const Index> edges,
                           std::span<const Index> faces_reversed,
                           const FaceBoundaryFunction& get_boundary) {
  std::vector<Index> edge_to_row(complex.edges.size(), invalid_index);
  for (Index row = 0; row < edges.size(); ++row) edge_to_row[edges[row]] = row;

  // For each pivot, the range of `entries` that holds the rest of its column.
  struct ColumnRange {
    size_t begin = 0;
    size_t end = 0;
  };
  std::vector<ColumnRange> reduced_columns(edges.size());
  std::vector<Index> entries(1);  // Index 0 is reserved, so `end` == 0 marks an unused pivot.
  IndexSet working_column(edges.size());
  const auto pop_pivot = [&] {
    const Index row = working_column.find_max();
    working_column.toggle(row);
    return row;
  };

  Bars bars;
  for (const Index face : std::views::reverse(faces_reversed)) {
    if (face % 4096 == 0) throw_if_stop_requested();
    for (const Index edge : get_boundary(face)) {
      if (edge_to_row[edge] != invalid_index) working_column.toggle(edge_to_row[edge]);
    }
    Index pivot = pop_pivot();
    for (; reduced_columns[pivot].end != 0; pivot = pop_pivot()) {
      for (size_t i = reduced_columns[pivot].begin; i < reduced_columns[pivot].end; ++i)
        working_column.toggle(entries[i]);
    }
    reduced_columns[pivot].begin = entries.size();
    while (!working_column.empty()) entries.push_back(pop_pivot());
    reduced_columns[pivot].end = entries.size();
    add_bar(bars, complex.edge_values[edges[pivot]], complex.face_values[face]);
  }
  return bars;
}

}  // namespace

std::vector<Bars> compute_finite_bars(const CellComplex3d& complex,
                                      const FaceBoundaryFunction& get_boundary) {
  std::vector<Bars> bars(3);
  const std::vector<Index> edges = pair_vertices(complex, bars[0]);
  const std::vector<Index> faces = pair_cells(complex, bars[2]);
  bars[1] = pair_edges_with_faces(complex, edges, faces, get_boundary);
  return bars;
}

}  // namespace ballast
