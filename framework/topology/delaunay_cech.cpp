#include <ballast/measure/transforms.hpp>
#include <ballast/topology/cell_complex_3d.hpp>
#include <ballast/topology/delaunay_cech.hpp>
#include <ballast/topology/union_find.hpp>

#include <algorithm>
#include <bit>

namespace ballast {
namespace {

// Returns the squared diameter of the minimum enclosing ball of a triangle with squared side
// lengths `a`, `b` and `c`. The diameter is the longest side over the sine of the opposite angle,
// or that side itself if the angle is not acute. An acute largest angle is 60 to 90 degrees, so the
// formula is well-conditioned for slivers too.
double compute_triangle_value(double a, double b, double c) {
  const double shortest = std::min({a, b, c});
  const double middle = std::max(std::min(a, b), std::min(std::max(a, b), c));
  const double longest = std::max({a, b, c});
  const double excess = std::max(shortest - (longest - middle), 0.0);
  const double squared_cosine =
      excess * excess / std::max(4 * shortest * middle, std::numeric_limits<double>::min());
  return longest / (1 - squared_cosine);
}

using Vector = std::array<double, 3>;

double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Vector cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Vector compute_linear_combination(const Vector& coefficients,
                                  const std::array<Vector, 3>& vectors) {
  Vector sum{};
  for (size_t axis = 0; axis < 3; ++axis) {
    sum[axis] = dot(coefficients, {vectors[0][axis], vectors[1][axis], vectors[2][axis]});
  }
  return sum;
}

// Returns the squared diameter of the circumsphere if its centre is inside the tetrahedron;
// otherwise 0, since the minimum enclosing ball is then that of a face. The squared radius is
// computed as the variance of the vertices under the centre's barycentric weights. Any other
// weights give a smaller variance, so rounding errors on a sliver cannot overestimate it.
double compute_tetrahedron_value(const Measure& cloud, const std::array<Index, 4>& vertex_indices) {
  std::array<Vector, 3> edge_vectors{};
  Vector squared_lengths{};
  for (size_t i = 0; i < 3; ++i) {
    for (size_t axis = 0; axis < 3; ++axis) {
      edge_vectors[i][axis] =
          cloud.get_point(vertex_indices[i])[axis] - cloud.get_point(vertex_indices[3])[axis];
    }
    squared_lengths[i] = dot(edge_vectors[i], edge_vectors[i]);
  }
  const std::array normals{cross(edge_vectors[1], edge_vectors[2]),
                           cross(edge_vectors[2], edge_vectors[0]),
                           cross(edge_vectors[0], edge_vectors[1])};
  const double volume = dot(edge_vectors[0], normals[0]);
  const double scale = 0.5 / (volume * volume);
  const Vector centre_direction = compute_linear_combination(squared_lengths, normals);
  Vector weights{};
  for (size_t i = 0; i < 3; ++i) weights[i] = scale * dot(centre_direction, normals[i]);
  const bool is_inside =
      std::ranges::min(weights) >= 0 && weights[0] + weights[1] + weights[2] <= 1;
  if (!is_inside) return 0;
  const Vector centre = compute_linear_combination(weights, edge_vectors);
  return 4 * (dot(weights, squared_lengths) - dot(centre, centre));
}

// Assigns edge indices in order of first occurrence, using a hash table with open addressing.
class EdgeTable {
 public:
  EdgeTable(const Measure& cloud, size_t max_edge_count, CellComplex3d& complex)
      : cloud_(cloud), complex_(complex), slots_(std::bit_ceil(4 * max_edge_count), invalid_index) {
    complex.edges.reserve(max_edge_count);
    complex.edge_values.reserve(max_edge_count);
  }

  Index find_or_insert(Index a, Index b) {
    const std::array endpoints{std::min(a, b), std::max(a, b)};
    const std::uint64_t hash = std::bit_cast<std::uint64_t>(endpoints) * 0x9e3779b97f4a7c15;
    size_t slot = hash >> (64 - std::countr_zero(slots_.size()));
    for (; slots_[slot] != invalid_index; slot = (slot + 1) & (slots_.size() - 1)) {
      if (complex_.edges[slots_[slot]] == endpoints) return slots_[slot];
    }
    slots_[slot] = static_cast<Index>(complex_.edges.size());
    complex_.edges.push_back(endpoints);
    complex_.edge_values.push_back(
        compute_squared_distance(cloud_.get_point(a), cloud_.get_point(b)));
    return slots_[slot];
  }

 private:
  const Measure& cloud_;
  CellComplex3d& complex_;
  std::vector<Index> slots_;
};

// In the reversed filtration, H1 classes correspond to components of the dual graph, which the
// edges merge in decreasing order of length. By planar duality, an edge that merges nothing is in
// the minimum spanning tree and is the death of an H0 bar, so one union-find gives both diagrams.
//
// Calls `visit(edge, length, death_triangle, death)` for each edge. `death_triangle` is the
// triangle that kills the cycle born at the edge, or `invalid_index`. Edges are indexed in order of
// occurrence in their lower-indexed triangle.
template <class Visitor>
void sweep_dual_graph(const Measure& cloud, const Triangles& triangles, const Visitor& visit) {
  // The accesses are random, so prefetching pays once the arrays exceed the cache.
  constexpr size_t prefetch_distance = 16;
  const bool is_large = triangles.size() > 20'000;
  const auto exterior_cell = static_cast<Index>(triangles.size());
  std::vector<double> triangle_values(exterior_cell + 1, infinity);
  std::vector<double> lengths(2 * triangles.size() + cloud.size());
  std::vector<std::array<Index, 2>> cofacets(lengths.size());
  size_t edge_count = 0;
  for (Index t = 0; t < exterior_cell; ++t) {
    if (is_large && t + prefetch_distance < exterior_cell) {
      for (const Index vertex : triangles[t + prefetch_distance].vertices)
        __builtin_prefetch(cloud.get_point(vertex).data());
    }
    const auto& [vertices, neighbours] = triangles[t];
    std::array<double, 3> squared_sides{};
    for (size_t i = 0; i < 3; ++i) {
      squared_sides[i] = compute_squared_distance(cloud.get_point(vertices[(i + 1) % 3]),
                                                  cloud.get_point(vertices[(i + 2) % 3]));
      // Branchless: each edge is written from both triangles but counted once, since the test is
      // unpredictable.
      lengths[edge_count] = squared_sides[i];
      cofacets[edge_count] = {t, neighbours[i]};
      edge_count += t < neighbours[i] ? 1 : 0;
    }
    triangle_values[t] =
        compute_triangle_value(squared_sides[0], squared_sides[1], squared_sides[2]);
  }
  lengths.resize(edge_count);

  UnionFind dual_components(triangle_values.size());
  const auto has_later_death = [&](Index a, Index b) {
    return triangle_values[a] > triangle_values[b];
  };
  const std::vector<Index> order = argsort(lengths);
  for (size_t position = order.size(); position-- > 0;) {
    if (is_large && position >= 2 * prefetch_distance) {
      __builtin_prefetch(&cofacets[order[position - 2 * prefetch_distance]]);
      __builtin_prefetch(&lengths[order[position - 2 * prefetch_distance]]);
      for (const Index triangle : cofacets[order[position - prefetch_distance]]) {
        dual_components.prefetch(triangle);
        __builtin_prefetch(&triangle_values[triangle]);
      }
    }
    const Index edge = order[position];
    const Index death_triangle =
        dual_components.merge(cofacets[edge][0], cofacets[edge][1], has_later_death);
    visit(edge, lengths[edge], death_triangle,
          death_triangle == invalid_index ? 0 : triangle_values[death_triangle]);
  }
}

}  // namespace

std::vector<Bars> compute_cech_bars_1d(Measure cloud) {
  merge_duplicate_points(cloud);
  Bars bars;
  for (size_t i = 1; i < cloud.size(); ++i) {
    bars.push_back({0, compute_squared_distance(cloud.get_point(i - 1), cloud.get_point(i))});
  }
  return {bars};
}

LocatedBars compute_located_cech_bars_1d(const Measure& cloud) {
  std::vector<Index> order = make_iota<Index>(cloud.size());
  std::ranges::stable_sort(order, [&](Index a, Index b) {
    return std::ranges::lexicographical_compare(cloud.get_point(a), cloud.get_point(b));
  });
  LocatedBars bars;
  for (size_t i = 1; i < order.size(); ++i) {
    const double squared_length =
        compute_squared_distance(cloud.get_point(order[i - 1]), cloud.get_point(order[i]));
    bars.push_back({{0, squared_length}, {}, {order[i - 1], order[i]}});
  }
  return bars;
}

std::vector<Bars> compute_cech_bars_2d(const Measure& cloud, const Triangles& triangles) {
  std::vector<Bars> bars(2);
  for (Bars& dimension_bars : bars) dimension_bars.reserve(cloud.size());
  sweep_dual_graph(cloud, triangles,
                   [&](Index /*edge*/, double length, Index death_triangle, double death) {
                     if (death_triangle == invalid_index) {
                       bars[0].push_back({0, length});
                     } else {
                       add_bar(bars[1], length, death);
                     }
                   });
  for (Bars& dimension_bars : bars) std::ranges::reverse(dimension_bars);
  return bars;
}

std::vector<LocatedBars> compute_located_cech_bars_2d(const Measure& cloud,
                                                      const Triangles& triangles) {
  std::vector<std::vector<Index>> endpoints;
  for (Index t = 0; t < triangles.size(); ++t) {
    const auto& [vertices, neighbours] = triangles[t];
    for (size_t i = 0; i < 3; ++i) {
      if (t < neighbours[i]) endpoints.push_back({vertices[(i + 1) % 3], vertices[(i + 2) % 3]});
    }
  }
  std::vector<LocatedBars> bars(2);
  sweep_dual_graph(
      cloud, triangles, [&](Index edge, double length, Index death_triangle, double death) {
        if (death_triangle == invalid_index) {
          bars[0].push_back({{0, length}, {}, endpoints[edge]});
        } else if (length < death) {
          const auto& vertex_indices = triangles[death_triangle].vertices;
          bars[1].push_back(
              {{length, death}, endpoints[edge], {vertex_indices.begin(), vertex_indices.end()}});
        }
      });
  return bars;
}

std::vector<Bars> compute_cech_bars_3d(const Measure& cloud, const Tetrahedra& tetrahedra) {
  const auto exterior_cell = static_cast<Index>(tetrahedra.size());
  CellComplex3d complex;
  complex.vertex_values.resize(cloud.size());
  complex.cell_values.resize(exterior_cell + 1);
  // Sizes follow from Euler's formula, with at most two convex hull faces per point.
  std::vector<std::array<Index, 3>> face_edges;
  face_edges.reserve(2 * tetrahedra.size() + cloud.size());
  complex.face_cofacets.reserve(face_edges.capacity());
  complex.face_values.reserve(face_edges.capacity());
  EdgeTable edge_table(cloud, tetrahedra.size() + 2 * cloud.size(), complex);
  const std::vector<double>& lengths = complex.edge_values;
  std::vector<double>& cell_values = complex.cell_values;
  for (Index t = 0; t < exterior_cell; ++t) {
    const auto& [vertices, neighbours] = tetrahedra[t];
    cell_values[t] = std::max(cell_values[t], compute_tetrahedron_value(cloud, vertices));
    for (size_t i = 0; i < 4; ++i) {
      if (neighbours[i] < t) continue;
      const Index a = edge_table.find_or_insert(vertices[i ^ 1], vertices[i ^ 2]);
      const Index b = edge_table.find_or_insert(vertices[i ^ 2], vertices[i ^ 3]);
      const Index c = edge_table.find_or_insert(vertices[i ^ 3], vertices[i ^ 1]);
      const double value = compute_triangle_value(lengths[a], lengths[b], lengths[c]);
      face_edges.push_back({a, b, c});
      complex.face_cofacets.push_back({t, neighbours[i]});
      complex.face_values.push_back(value);
      for (const Index cell : {t, neighbours[i]})
        cell_values[cell] = std::max(cell_values[cell], value);
    }
  }
  cell_values.pop_back();
  return compute_finite_bars(complex,
                             [&](Index face) { return std::span<const Index>(face_edges[face]); });
}

}  // namespace ballast
