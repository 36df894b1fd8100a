#include <ballast/core/threads.hpp>
#include <ballast/topology/cell_complex_3d.hpp>
#include <ballast/topology/cubical_3d.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>

namespace ballast {
namespace {

// A subset of the 27 cells of a closed voxel, or of the 27 voxels around it. The offset (a, b, c),
// with each coordinate in {-1, 0, 1}, has bit 13 + 9a + 3b + c.
using OffsetMask = std::uint32_t;
constexpr size_t voxel_offset_count = 27;
constexpr size_t voxel_centre_bit = 13;
constexpr std::array<size_t, 3> axis_bit_strides{9, 3, 1};
// For each axis, the offsets whose coordinate on it is 0.
constexpr std::array<OffsetMask, 3> central_plane_masks{0000777000, 0070070070, 0222222222};

// Returns the index difference, modulo 2^64, of the offset `bit` in a grid with `strides`.
size_t compute_index_offset(size_t bit, const std::array<size_t, 3>& strides) {
  size_t offset = 0;
  for (size_t axis = 0; axis < 3; ++axis)
    offset += (bit / axis_bit_strides[axis] % 3 - 1) * strides[axis];
  return offset;
}

// Returns the cells of a voxel that belong to none of its `lower_neighbours`.
OffsetMask find_entering_cells(OffsetMask lower_neighbours) {
  OffsetMask shared_cells = lower_neighbours;
  for (size_t axis = 0; axis < 3; ++axis) {
    const OffsetMask central_cells = shared_cells & central_plane_masks[axis];
    shared_cells |= central_cells << axis_bit_strides[axis];
    shared_cells |= central_cells >> axis_bit_strides[axis];
  }
  return ~shared_cells & ((OffsetMask{1} << voxel_offset_count) - 1);
}

// The Morse complex of a volume. Cells are indexed in a grid of twice the resolution, which has a
// margin of exterior voxels. Direction 2i is backwards along axis i, and 2i + 1 is forwards.
class VoxelMorseComplex {
 public:
  VoxelMorseComplex(std::span<const double> values, std::span<const size_t> shape)
      : strides_{(2 * shape[1] + 3) * (2 * shape[2] + 3), 2 * shape[2] + 3, 1},
        arrows_((2 * shape[0] + 3) * strides_[0], no_arrow) {
    build_offset_tables();
    match_all_voxels(values, shape);
    labels_.resize(arrows_.size());
  }

  std::vector<Bars> compute_bars() && {
    CellComplex3d complex{.vertex_values = std::move(critical_values_[0]),
                          .edge_values = std::move(critical_values_[1]),
                          .face_values = std::move(critical_values_[2]),
                          .cell_values = std::move(critical_values_[3])};
    for (const size_t dimension : {0, 1, 3}) {
      Index label = 0;
      for (const CriticalCell& cell : critical_cells_[dimension]) labels_[cell.index] = ++label;
    }
    for (const auto [edge, axis] : critical_cells_[1]) {
      complex.edges.push_back(
          {trace_path(edge - strides_[axis]) - 1, trace_path(edge + strides_[axis]) - 1});
      chain_edges_.push_back(static_cast<Index>(chain_edges_.size()));
      chain_offsets_.push_back(chain_edges_.size());
    }
    const auto find_cofacet = [&](size_t voxel) {
      const Index label = trace_path(voxel);
      return label == 0 ? static_cast<Index>(complex.cell_values.size()) : label - 1;
    };
    for (const auto [face, normal] : critical_cells_[2]) {
      complex.face_cofacets.push_back(
          {find_cofacet(face - strides_[normal]), find_cofacet(face + strides_[normal])});
    }
    return compute_finite_bars(complex, [&](Index face) { return compute_boundary(face); });
  }

 private:
  // A direction plus 8 times the axis of an edge. It points from a vertex to its matched edge, from
  // an edge to its matched face, or from a voxel to its matched face.
  using Arrow = std::uint8_t;
  static constexpr Arrow no_arrow = 255;

  struct CriticalCell {
    size_t index;
    size_t axis;  // The direction of an edge, or the normal of a face.
  };
  struct CellOffset {
    size_t offset;
    size_t dimension;
    size_t axis;
  };
  struct ArrowOffset {
    size_t offset;
    Arrow arrow;
  };

  void build_offset_tables() {
    for (size_t direction = 0; direction < 6; ++direction)
      steps_[direction] =
          direction % 2 == 0 ? 0 - strides_[direction / 2] : strides_[direction / 2];
    for (size_t bit = 0; bit < voxel_offset_count; ++bit) {
      unsigned axes = 0;  // Those along which the cell extends.
      for (size_t axis = 0; axis < 3; ++axis)
        axes |= (central_plane_masks[axis] >> bit & 1) << axis;
      const size_t offset = compute_index_offset(bit, strides_);
      const size_t dimension = std::popcount(axes);
      cell_offsets_[bit] = {offset, dimension,
                            static_cast<size_t>(std::countr_zero(dimension == 2 ? ~axes : axes))};
      for (size_t direction = 0; direction < 6; ++direction) {
        const size_t edge_axis = dimension == 2 ? std::countr_zero(axes ^ 1U << direction / 2) : 0;
        arrow_offsets_[direction][bit] =
            dimension == 3 ? ArrowOffset{offset, static_cast<Arrow>(direction)}
                           : ArrowOffset{offset + steps_[direction],
                                         static_cast<Arrow>((direction ^ 1) + 8 * edge_axis)};
      }
    }
  }

  // Equal values enter the filtration in row-major order.
  void match_all_voxels(std::span<const double> values, std::span<const size_t> shape) {
    const size_t width = shape[2];
    const std::array<size_t, 3> padded_strides{(shape[1] + 2) * (width + 2), width + 2, 1};
    std::vector<double> padded((shape[0] + 2) * padded_strides[0], infinity);
    const auto get_padded_row = [&](size_t row) {
      return (row / shape[1] + 1) * padded_strides[0] + (row % shape[1] + 1) * (width + 2) + 1;
    };
    const size_t row_count = shape[0] * shape[1];
    for (size_t row = 0; row < row_count; ++row)
      std::copy_n(&values[row * width], width, &padded[get_padded_row(row)]);
    std::array<size_t, voxel_centre_bit> earlier_offsets{};
    for (size_t bit = 0; bit < voxel_centre_bit; ++bit)
      earlier_offsets[bit] = compute_index_offset(bit, padded_strides);

    // The masks are summed as doubles, so that the loop is vectorised on every instruction set.
    std::vector<double> masks(width);
    for (size_t row = 0; row < row_count; ++row) {
      if (row % shape[1] == 0) throw_if_stop_requested();
      const size_t begin = get_padded_row(row);
      const double* const centre = &padded[begin];
      std::ranges::fill(masks, 0);
      for (size_t bit = 0; bit < voxel_centre_bit; ++bit) {
        const double* const earlier = &padded[begin + earlier_offsets[bit]];
        const double* const later = &padded[begin - earlier_offsets[bit]];
        const double earlier_bit = 1U << bit;
        const double later_bit = 1U << (voxel_offset_count - 1 - bit);
        for (size_t i = 0; i < width; ++i) {
          const double earlier_term = earlier[i] <= centre[i] ? earlier_bit : 0;
          const double later_term = later[i] < centre[i] ? later_bit : 0;
          masks[i] += earlier_term + later_term;
        }
      }
      const size_t first_voxel =
          2 * ((row / shape[1] + 1) * strides_[0] + (row % shape[1] + 1) * strides_[1] + 1);
      for (size_t i = 0; i < width; ++i) {
        match_cells(first_voxel + 2 * i, find_entering_cells(static_cast<OffsetMask>(masks[i])),
                    centre[i]);
      }
    }
  }

  // Matches each of the remaining `cells` of `voxel` with its facet in one direction at a time.
  // Such a sequence of element matchings is acyclic.
  void match_cells(size_t voxel, OffsetMask cells, double value) {
    Arrow* const arrows = arrows_.data();
    for (size_t direction = 0; direction < 6 && cells != 0; ++direction) {
      const size_t shift = axis_bit_strides[direction / 2];
      const bool is_forwards = direction % 2 == 1;
      OffsetMask cofacets = cells & central_plane_masks[direction / 2] &
                            (is_forwards ? cells >> shift : cells << shift);
      cells ^= cofacets | (is_forwards ? cofacets << shift : cofacets >> shift);
      for (; cofacets != 0; cofacets &= cofacets - 1) {
        const auto [offset, arrow] = arrow_offsets_[direction][std::countr_zero(cofacets)];
        arrows[voxel + offset] = arrow;
      }
    }
    for (; cells != 0; cells &= cells - 1) {
      const auto [offset, dimension, axis] = cell_offsets_[std::countr_zero(cells)];
      critical_cells_[dimension].push_back({voxel + offset, axis});
      critical_values_[dimension].push_back(value);
    }
  }

  // Returns the label at the end of the gradient path from a vertex or a voxel, and memoises it.
  Index trace_path(size_t cell) {
    size_t end = cell;
    while (arrows_[end] != no_arrow) end += 2 * steps_[arrows_[end]];
    for (; cell != end; cell += 2 * steps_[std::exchange(arrows_[cell], no_arrow)])
      labels_[cell] = labels_[end];
    return labels_[end];
  }

  // Returns the label of the chain to which the gradient maps `start_edge`. That of a matched edge
  // is the sum of those of the other edges of its face.
  Index trace_chain(size_t start_edge) {
    pending_edges_.assign(1, start_edge);
    while (!pending_edges_.empty()) {
      const size_t edge = pending_edges_.back();
      const Arrow arrow = arrows_[edge];
      if (arrow != no_arrow) {
        const size_t face = edge + steps_[arrow % 8];
        const std::array others{face + steps_[arrow % 8], face - strides_[arrow / 8],
                                face + strides_[arrow / 8]};
        for (const size_t other : others) {
          if (arrows_[other] != no_arrow) pending_edges_.push_back(other);
        }
        if (pending_edges_.back() != edge) continue;
        labels_[edge] = add_chains({labels_[others[0]], labels_[others[1]], labels_[others[2]]});
        arrows_[edge] = no_arrow;
      }
      pending_edges_.pop_back();
    }
    return labels_[start_edge];
  }

  // Returns the label of the sum over Z/2.
  Index add_chains(const std::array<Index, 3>& labels) {
    const auto [a, b, c] = labels;
    if (a == b || b == c || a == c) return a ^ b ^ c;
    if (compute_chain_sum(labels).empty()) return 0;
    chain_edges_.insert(chain_edges_.end(), sum_.begin(), sum_.end());
    chain_offsets_.push_back(chain_edges_.size());
    return checked_cast<Index>(chain_offsets_.size() - 2);
  }

  std::span<const Index> compute_chain_sum(std::span<const Index> labels) {
    sum_.clear();
    for (const size_t label : labels) {
      if (label == 0) continue;
      std::swap(sum_, partial_sum_);
      sum_.clear();
      std::set_symmetric_difference(
          partial_sum_.begin(), partial_sum_.end(), chain_edges_.data() + chain_offsets_[label],
          chain_edges_.data() + chain_offsets_[label + 1], std::back_inserter(sum_));
    }
    return sum_;
  }

  std::span<const Index> compute_boundary(Index critical_face) {
    const auto [face, normal] = critical_cells_[2][critical_face];
    const size_t u = strides_[(normal + 1) % 3];
    const size_t v = strides_[(normal + 2) % 3];
    return compute_chain_sum(std::array{trace_chain(face - u), trace_chain(face + u),
                                        trace_chain(face - v), trace_chain(face + v)});
  }

  std::array<size_t, 3> strides_;
  std::array<size_t, 6> steps_{};  // By direction; modulo 2^64.
  std::array<CellOffset, voxel_offset_count> cell_offsets_{};
  std::array<std::array<ArrowOffset, voxel_offset_count>, 6> arrow_offsets_{};  // [direction][bit]
  std::vector<Arrow> arrows_;
  // Valid for cells without an arrow. For a vertex or a voxel: 1 + the index of a critical cell, or
  // 0 for the exterior. For an edge: the index of a chain.
  std::vector<Index> labels_;
  std::array<std::vector<CriticalCell>, 4> critical_cells_;  // By dimension.
  std::array<std::vector<double>, 4> critical_values_;
  // Chains are sorted lists of critical edges. Chain 0 is empty, and chain 1 + i is edge i.
  std::vector<size_t> chain_offsets_{0, 0};
  std::vector<Index> chain_edges_;
  std::vector<Index> sum_;
  std::vector<Index> partial_sum_;
  std::vector<size_t> pending_edges_;
};

}  // namespace

std::vector<Bars> compute_cubical_bars_3d(std::span<const double> values,
                                          std::span<const size_t> shape) {
  std::vector<Bars> bars = VoxelMorseComplex(values, shape).compute_bars();
  bars[0].push_back({std::ranges::min(values), infinity});
  return bars;
}

}  // namespace ballast
