#include <ballast/topology/kernels.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/topology/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, panel_width / 2>;

// Processes two adjacent vectors: with four rows, that is as many columns as fit in the registers.
HWY_INLINE void add_scaled(double factor, const double* row, hn::Vec<Tag>& left,
                           hn::Vec<Tag>& right) {
  const Tag tag;
  const auto scale = hn::Set(tag, factor);
  left = hn::Add(left, hn::Mul(scale, hn::LoadU(tag, row)));
  right = hn::Add(right, hn::Mul(scale, hn::LoadU(tag, row + hn::Lanes(tag))));
}

HWY_INLINE void store_pair(hn::Vec<Tag> left, hn::Vec<Tag> right, double* row) {
  const Tag tag;
  hn::StoreU(left, tag, row);
  hn::StoreU(right, tag, row + hn::Lanes(tag));
}

// Adds the product of `a` and `b` to a block of `sum` that is four rows by two vectors. `sum` has
// the row stride `a_stride`.
HWY_INLINE void add_four_rows(const double* a, size_t a_stride, const double* b, size_t b_stride,
                              size_t term_count, double* sum) {
  const Tag tag;
  const auto load_sum = [&](size_t row, size_t half) HWY_ATTR {
    return hn::LoadU(tag, sum + row * a_stride + half * hn::Lanes(tag));
  };
  // Separate variables, since scalable vectors cannot be array elements.
  auto l0 = load_sum(0, 0), l1 = load_sum(1, 0), l2 = load_sum(2, 0), l3 = load_sum(3, 0);
  auto r0 = load_sum(0, 1), r1 = load_sum(1, 1), r2 = load_sum(2, 1), r3 = load_sum(3, 1);
#pragma GCC unroll 2  // Full unrolling spills registers.
  for (size_t k = 0; k < term_count; ++k, b += b_stride) {
    add_scaled(a[k], b, l0, r0);
    add_scaled(a[k + a_stride], b, l1, r1);
    add_scaled(a[k + 2 * a_stride], b, l2, r2);
    add_scaled(a[k + 3 * a_stride], b, l3, r3);
  }
  store_pair(l0, r0, sum);
  store_pair(l1, r1, sum + a_stride);
  store_pair(l2, r2, sum + 2 * a_stride);
  store_pair(l3, r3, sum + 3 * a_stride);
}

void multiply_lower(const DenseMatrix& a, const DenseMatrix& b, DenseMatrix& product) {
  const Tag tag;
  const size_t width = 2 * hn::Lanes(tag);
  const size_t stride = a.stride;
  std::vector<double> packed(a.size * width);
  for (size_t column = 0; column < a.size; column += width) {
    for (size_t k = 0; k < a.size; ++k) {
      const double* source = &b.entries[k * stride + column];
      store_pair(hn::LoadU(tag, source), hn::LoadU(tag, source + width / 2), &packed[k * width]);
    }
    for (size_t row = column / 4 * 4; row < a.size; row += 4)
      add_four_rows(&a.entries[row * stride], stride, packed.data(), width, a.size,
                    &product(row, column));
  }
}

void multiply_tiles(const Tile& a, const Tile& b, Tile& sum) {
  for (size_t column = 0; column < panel_width; column += 2 * hn::Lanes(Tag())) {
    for (size_t row = 0; row < panel_width; row += 4)
      add_four_rows(&a.entries[row * panel_width], panel_width, &b.entries[column], panel_width,
                    panel_width, &sum(row, column));
  }
}

void apply_recurrence_step(const SparseMatrix& matrix, std::span<const Index> rows, double factor,
                           const PanelRow* current, PanelRow* previous, PanelProducts& products) {
  const Tag tag;
  const size_t lanes = hn::Lanes(tag);
  const size_t* const row_offsets = matrix.row_offsets.data();
  const Index* const columns = matrix.columns.data();
  const double* const entries = matrix.entries.data();
  for (size_t column = 0; column < panel_width; column += 2 * lanes) {
    auto cross_left = hn::Zero(tag), cross_right = cross_left;
    auto square_left = cross_left, square_right = cross_left;
    for (const size_t row : rows) {
      auto left = hn::Zero(tag);
      auto right = left;
      for (size_t k = row_offsets[row]; k < row_offsets[row + 1]; ++k)
        add_scaled(entries[k], &current[columns[k]].lanes[column], left, right);
      double* const out = &previous[row].lanes[column];
      const double* const current_row = &current[row].lanes[column];
      left = hn::Sub(hn::Mul(left, hn::Set(tag, factor)), hn::LoadU(tag, out));
      right = hn::Sub(hn::Mul(right, hn::Set(tag, factor)), hn::LoadU(tag, out + lanes));
      store_pair(left, right, out);
      cross_left = hn::Add(cross_left, hn::Mul(left, hn::LoadU(tag, current_row)));
      cross_right = hn::Add(cross_right, hn::Mul(right, hn::LoadU(tag, current_row + lanes)));
      square_left = hn::Add(square_left, hn::Mul(left, left));
      square_right = hn::Add(square_right, hn::Mul(right, right));
    }
    add_scaled(1, &products.cross_products.lanes[column], cross_left, cross_right);
    store_pair(cross_left, cross_right, &products.cross_products.lanes[column]);
    add_scaled(1, &products.squared_norms.lanes[column], square_left, square_right);
    store_pair(square_left, square_right, &products.squared_norms.lanes[column]);
  }
}

// Stores the lane-wise minimum in `row`, and returns the maximum.
HWY_INLINE hn::Vec<Tag> compare_exchange(hn::Vec<Tag> values, double* row) {
  const auto stored = hn::LoadU(Tag(), row);
  hn::StoreU(hn::Min(stored, values), Tag(), row);
  return hn::Max(stored, values);
}

// Insertion by min and max does more comparisons than a heap, but has no branch to mispredict.
void insert_distances(std::span<const double> queries, const Measure& cloud,
                      std::span<const Index> candidate_indices, std::span<double> smallest) {
  const Tag tag;
  const size_t lanes = hn::Lanes(tag);
  for (size_t column = 0; column < panel_width; column += 2 * lanes) {
    const double* last = &smallest[smallest.size() - panel_width + column];
    size_t filled_count = 0;
    for (const Index index : candidate_indices) {
      auto left = hn::Zero(tag);
      auto right = left;
      const double* query = &queries[column];
      for (const double coordinate : cloud.get_point(index)) {
        const auto first = hn::Sub(hn::LoadU(tag, query), hn::Set(tag, coordinate));
        const auto second = hn::Sub(hn::LoadU(tag, query + lanes), hn::Set(tag, coordinate));
        left = hn::Add(left, hn::Mul(first, first));
        right = hn::Add(right, hn::Mul(second, second));
        query += panel_width;
      }
      if (hn::AllFalse(tag, hn::Or(hn::Lt(left, hn::LoadU(tag, last)),
                                   hn::Lt(right, hn::LoadU(tag, last + lanes))))) {
        continue;
      }
      filled_count = HWY_MIN(filled_count + panel_width, smallest.size());
      for (size_t offset = column; offset < filled_count; offset += panel_width) {
        left = compare_exchange(left, &smallest[offset]);
        right = compare_exchange(right, &smallest[offset + lanes]);
      }
    }
  }
}

// Calls `step(tag, i)` on full vectors, then on each remaining element.
template <class Step>
HWY_INLINE void for_each_vector(size_t count, const Step& step) {
  size_t i = 0;
  for (; i + hn::Lanes(Tag()) <= count; i += hn::Lanes(Tag())) step(Tag(), i);
  for (; i < count; ++i) step(hn::CappedTag<double, 1>(), i);
}

void accumulate_interval_distances(std::span<const double> coordinates, double low, double high,
                                   double* min_distances, double* max_distances) {
  for_each_vector(coordinates.size(), [=](auto tag, size_t i) HWY_ATTR {
    const auto above = hn::Sub(hn::LoadU(tag, &coordinates[i]), hn::Set(tag, low));
    const auto below = hn::Sub(hn::Set(tag, high), hn::LoadU(tag, &coordinates[i]));
    const auto min_distance = hn::Min(hn::Min(above, below), hn::Zero(tag));
    const auto max_distance = hn::Max(above, below);
    hn::StoreU(hn::Add(hn::LoadU(tag, min_distances + i), hn::Mul(min_distance, min_distance)), tag,
               min_distances + i);
    hn::StoreU(hn::Add(hn::LoadU(tag, max_distances + i), hn::Mul(max_distance, max_distance)), tag,
               max_distances + i);
  });
}

size_t count_lanes(std::span<const double> values, double bound) {
  size_t count = 0;
  for_each_vector(values.size(), [&](auto tag, size_t i) HWY_ATTR {
    count += hn::CountTrue(tag, hn::Le(hn::LoadU(tag, &values[i]), hn::Set(tag, bound)));
  });
  return count;
}

// Without the sign, the bits of doubles are ordered like their magnitudes, and NaN is the largest.
double reduce_magnitudes(std::span<const double> values) {
  const Tag tag;
  const hn::RebindToSigned<Tag> integer_tag;
  const auto load_bits = [&](const double* source) HWY_ATTR {
    return hn::BitCast(integer_tag, hn::Abs(hn::LoadU(tag, source)));
  };
  const size_t lanes = hn::Lanes(tag);
  auto left = hn::Zero(integer_tag), right = left;
  const auto add_block = [&](const double* block) HWY_ATTR {
    left = hn::Max(left, load_bits(block));
    right = hn::Max(right, load_bits(block + lanes));
  };
  size_t i = 0;
  for (; i + 2 * lanes <= values.size(); i += 2 * lanes) add_block(&values[i]);
  double remainder[panel_width] = {};
  for (size_t j = 0; i + j < values.size(); ++j) remainder[j] = values[i + j];
  add_block(remainder);
  return hn::GetLane(hn::BitCast(tag, hn::MaxOfLanes(integer_tag, hn::Max(left, right))));
}

void compare_neighbours(const double* row, const double* previous_row,
                        std::span<std::uint8_t> masks) {
  for_each_vector(masks.size(), [=](auto tag, size_t i) HWY_ATTR {
    const auto centre = hn::LoadU(tag, row + i);
    const auto compare = [&](const double* neighbour, double bit) HWY_ATTR {
      return hn::IfThenElseZero(hn::Le(hn::LoadU(tag, neighbour), centre), hn::Set(tag, bit));
    };
    const auto bits =
        hn::Add(hn::Add(compare(row + i - 1, 1), compare(previous_row + i - 1, 2)),
                hn::Add(compare(previous_row + i, 4), compare(previous_row + i + 1, 8)));
    const hn::Rebind<std::int32_t, decltype(tag)> integer_tag;
    const hn::Rebind<std::uint8_t, decltype(tag)> byte_tag;
    hn::StoreU(hn::DemoteTo(byte_tag, hn::DemoteTo(integer_tag, bits)), byte_tag, &masks[i]);
  });
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(multiply_lower);
HWY_EXPORT(multiply_tiles);
HWY_EXPORT(apply_recurrence_step);
HWY_EXPORT(accumulate_interval_distances);
HWY_EXPORT(count_lanes);
HWY_EXPORT(reduce_magnitudes);
HWY_EXPORT(compare_neighbours);
HWY_EXPORT(insert_distances);

DenseMatrix multiply_commuting(const DenseMatrix& a, const DenseMatrix& b) {
  DenseMatrix product(a.size);
  HWY_DYNAMIC_DISPATCH(multiply_lower)(a, b, product);
  for (size_t row = 0; row < a.size; ++row) {
    for (size_t column = 0; column < row; ++column) product(column, row) = product(row, column);
  }
  return product;
}

void add_product(const Tile& a, const Tile& b, Tile& sum) {
  HWY_DYNAMIC_DISPATCH(multiply_tiles)(a, b, sum);
}

void apply_chebyshev_step(const SparseMatrix& matrix, std::span<const Index> rows, double factor,
                          const PanelRow* current, PanelRow* previous, PanelProducts& products) {
  HWY_DYNAMIC_DISPATCH(apply_recurrence_step)(matrix, rows, factor, current, previous, products);
}

void find_smallest_squared_distances(std::span<const double> queries, const Measure& cloud,
                                     std::span<const Index> candidate_indices,
                                     std::span<double> smallest) {
  for (double& square : smallest) square = infinity;
  HWY_DYNAMIC_DISPATCH(insert_distances)(queries, cloud, candidate_indices, smallest);
}

void add_interval_distances(std::span<const double> coordinates, double low, double high,
                            double* min_distances, double* max_distances) {
  HWY_DYNAMIC_DISPATCH(accumulate_interval_distances)(coordinates, low, high, min_distances,
                                                      max_distances);
}

size_t count_at_most(std::span<const double> values, double bound) {
  return HWY_DYNAMIC_DISPATCH(count_lanes)(values, bound);
}

double compute_max_magnitude(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(reduce_magnitudes)(values);
}

void compare_earlier_neighbours(const double* row, const double* previous_row,
                                std::span<std::uint8_t> masks) {
  HWY_DYNAMIC_DISPATCH(compare_neighbours)(row, previous_row, masks);
}

}  // namespace ballast
#endif
