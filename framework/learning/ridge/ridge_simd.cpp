#include <ballast/learning/ridge/ridge_simd.hpp>

#include <algorithm>
#include <array>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/learning/ridge/ridge_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Updates four rows and two vectors of a tile.
HWY_INLINE void subtract_register_block(const double* left, const double* right, size_t depth,
                                        double* tile) {
  constexpr hn::CappedTag<double, ridge_panel_width / 2> tag;
  const size_t lanes = hn::Lanes(tag);
  const auto get_address = [&](size_t row, size_t half) {
    return tile + row * ridge_panel_width + half * lanes;
  };
  auto low0 = hn::LoadU(tag, get_address(0, 0)), high0 = hn::LoadU(tag, get_address(0, 1));
  auto low1 = hn::LoadU(tag, get_address(1, 0)), high1 = hn::LoadU(tag, get_address(1, 1));
  auto low2 = hn::LoadU(tag, get_address(2, 0)), high2 = hn::LoadU(tag, get_address(2, 1));
  auto low3 = hn::LoadU(tag, get_address(3, 0)), high3 = hn::LoadU(tag, get_address(3, 1));
  for (size_t k = 0; k < depth; ++k, left += ridge_panel_width, right += ridge_panel_width) {
    const auto low = hn::LoadU(tag, right), high = hn::LoadU(tag, right + lanes);
    low0 = hn::Sub(low0, hn::Mul(low, hn::Set(tag, left[0])));
    high0 = hn::Sub(high0, hn::Mul(high, hn::Set(tag, left[0])));
    low1 = hn::Sub(low1, hn::Mul(low, hn::Set(tag, left[1])));
    high1 = hn::Sub(high1, hn::Mul(high, hn::Set(tag, left[1])));
    low2 = hn::Sub(low2, hn::Mul(low, hn::Set(tag, left[2])));
    high2 = hn::Sub(high2, hn::Mul(high, hn::Set(tag, left[2])));
    low3 = hn::Sub(low3, hn::Mul(low, hn::Set(tag, left[3])));
    high3 = hn::Sub(high3, hn::Mul(high, hn::Set(tag, left[3])));
  }
  hn::StoreU(low0, tag, get_address(0, 0));
  hn::StoreU(high0, tag, get_address(0, 1));
  hn::StoreU(low1, tag, get_address(1, 0));
  hn::StoreU(high1, tag, get_address(1, 1));
  hn::StoreU(low2, tag, get_address(2, 0));
  hn::StoreU(high2, tag, get_address(2, 1));
  hn::StoreU(low3, tag, get_address(3, 0));
  hn::StoreU(high3, tag, get_address(3, 1));
}

void subtract_tile_product(const double* left, const double* right, size_t depth, double* tile,
                           size_t tile_height) {
  constexpr size_t max_depth = 64;  // keeps the operands in the L1 cache
  const size_t block_width = 2 * hn::Lanes(hn::CappedTag<double, ridge_panel_width / 2>());
  for (size_t k = 0; k < depth; k += max_depth) {
    for (size_t j = 0; j < ridge_panel_width; j += block_width) {
      for (size_t i = 0; i < tile_height; i += tile_height_step) {
        subtract_register_block(left + k * ridge_panel_width + i, right + k * ridge_panel_width + j,
                                std::min(max_depth, depth - k), tile + i * ridge_panel_width + j);
      }
    }
  }
}

void solve_tile(const double* upper, double* tile, size_t tile_height) {
  constexpr hn::CappedTag<double, ridge_panel_width> tag;
  for (size_t k = 0; k < tile_height; ++k) {
    const auto reciprocal = hn::Set(tag, 1 / upper[k * ridge_panel_width + k]);
    for (size_t j = 0; j < ridge_panel_width; j += hn::Lanes(tag)) {
      const auto solved = hn::Mul(hn::LoadU(tag, tile + k * ridge_panel_width + j), reciprocal);
      hn::StoreU(solved, tag, tile + k * ridge_panel_width + j);
      for (size_t i = k + 1; i < tile_height; ++i) {
        double* const target = tile + i * ridge_panel_width + j;
        const auto product = hn::Mul(solved, hn::Set(tag, upper[k * ridge_panel_width + i]));
        hn::StoreU(hn::Sub(hn::LoadU(tag, target), product), tag, target);
      }
    }
  }
}

#if HWY_TARGET == HWY_SCALAR
template <PairOperation operation>
struct PairAccumulator {
  static size_t get_step() { return 1; }
  static int load(const std::uint8_t* bytes) { return *bytes; }
  static int make_zero() { return 0; }
  static int add(int sum, int a, int b) {
    return sum + (operation == PairOperation::product ? a * b : std::min(a, b));
  }
  static double reduce(int sum) { return sum; }
};
#else
template <PairOperation operation>
struct PairAccumulator {
  using ByteTag = hn::CappedTag<std::uint8_t, byte_row_alignment>;
  using SumTag = hn::Repartition<std::uint64_t, ByteTag>;
  using Values = hn::Vec<ByteTag>;
  using Sums = hn::Vec<SumTag>;

  static HWY_INLINE size_t get_step() { return hn::Lanes(ByteTag()); }
  static HWY_INLINE Values load(const std::uint8_t* bytes) { return hn::LoadU(ByteTag(), bytes); }
  static HWY_INLINE Sums make_zero() { return hn::Zero(SumTag()); }
  static HWY_INLINE Sums add(Sums sums, Values a, Values b) {
    return hn::Add(sums, hn::SumsOf8(hn::Min(a, b)));
  }
  static HWY_INLINE double reduce(Sums sums) {
    return static_cast<double>(hn::GetLane(hn::SumOfLanes(SumTag(), sums)));
  }
};

template <>
struct PairAccumulator<PairOperation::product> {
  using WordTag = hn::CappedTag<std::int16_t, byte_row_alignment>;
  using SumTag = hn::Repartition<std::int32_t, WordTag>;
  using Values = hn::Vec<WordTag>;
  using Sums = hn::Vec<SumTag>;

  static HWY_INLINE size_t get_step() { return hn::Lanes(WordTag()); }
  static HWY_INLINE Values load(const std::uint8_t* bytes) {
    return hn::PromoteTo(WordTag(), hn::LoadU(hn::Rebind<std::uint8_t, WordTag>(), bytes));
  }
  static HWY_INLINE Sums make_zero() { return hn::Zero(SumTag()); }
  static HWY_INLINE Sums add(Sums sums, Values a, Values b) {
    Sums other_sums = make_zero();  // unused on x86
    sums = hn::ReorderWidenMulAccumulate(SumTag(), a, b, sums, other_sums);
    return hn::Add(sums, other_sums);
  }
  static HWY_INLINE double reduce(Sums sums) { return hn::GetLane(hn::SumOfLanes(SumTag(), sums)); }
};
#endif

// Returns the sums of two rows of `left` with four rows of `right`.
template <class Accumulator>
HWY_INLINE std::array<double, 8> sum_row_pairs(const std::array<const std::uint8_t*, 2>& left,
                                               const std::array<const std::uint8_t*, 4>& right,
                                               size_t begin, size_t end) {
  auto sum0 = Accumulator::make_zero(), sum1 = sum0, sum2 = sum0, sum3 = sum0;
  auto sum4 = sum0, sum5 = sum0, sum6 = sum0, sum7 = sum0;
  for (size_t c = begin; c < end; c += Accumulator::get_step()) {
    const auto first = Accumulator::load(left[0] + c), second = Accumulator::load(left[1] + c);
    auto values = Accumulator::load(right[0] + c);
    sum0 = Accumulator::add(sum0, first, values);
    sum4 = Accumulator::add(sum4, second, values);
    values = Accumulator::load(right[1] + c);
    sum1 = Accumulator::add(sum1, first, values);
    sum5 = Accumulator::add(sum5, second, values);
    values = Accumulator::load(right[2] + c);
    sum2 = Accumulator::add(sum2, first, values);
    sum6 = Accumulator::add(sum6, second, values);
    values = Accumulator::load(right[3] + c);
    sum3 = Accumulator::add(sum3, first, values);
    sum7 = Accumulator::add(sum7, second, values);
  }
  return {Accumulator::reduce(sum0), Accumulator::reduce(sum1), Accumulator::reduce(sum2),
          Accumulator::reduce(sum3), Accumulator::reduce(sum4), Accumulator::reduce(sum5),
          Accumulator::reduce(sum6), Accumulator::reduce(sum7)};
}

template <PairOperation operation>
void add_operation_sums(ByteRows left, ByteRows right, size_t width, double* sums) {
  constexpr size_t chunk_width = 4096;  // fits the L1 cache, and cannot overflow 32 bits
  const auto get_row = [width](ByteRows rows, size_t row) {
    return rows.data + std::min(row, rows.row_count - 1) * width;
  };
  for (size_t begin = 0; begin < width; begin += chunk_width) {
    for (size_t j = 0; j < right.row_count; j += 4) {
      const std::array right_rows{get_row(right, j), get_row(right, j + 1), get_row(right, j + 2),
                                  get_row(right, j + 3)};
      for (size_t i = 0; i < left.row_count; i += 2) {
        const auto block = sum_row_pairs<PairAccumulator<operation>>(
            {get_row(left, i), get_row(left, i + 1)}, right_rows, begin,
            std::min(width, begin + chunk_width));
        for (size_t a = 0; a < 2 && i + a < left.row_count; ++a) {
          for (size_t b = 0; b < 4 && j + b < right.row_count; ++b)
            sums[(i + a) * right.row_count + j + b] += block[4 * a + b];
        }
      }
    }
  }
}

void add_byte_pair_sums(PairOperation operation, ByteRows left, ByteRows right, size_t width,
                        double* sums) {
  if (operation == PairOperation::product) {
    add_operation_sums<PairOperation::product>(left, right, width, sums);
  } else {
    add_operation_sums<PairOperation::minimum>(left, right, width, sums);
  }
}

void find_column_bins(std::span<const float> thresholds, const size_t* offsets, const float* masses,
                      std::span<const size_t> columns, std::uint8_t* bins) {
  constexpr hn::ScalableTag<float> tag;
  const size_t lanes = hn::Lanes(tag);
  for (size_t j = 0; j < columns.size(); ++j) {
    const float mass = masses[columns[j]];
    const size_t end = offsets[j + 1];
    size_t count = 0;
    size_t i = offsets[j];
    for (; i < end && i + lanes <= thresholds.size(); i += lanes) {
      const auto is_below = hn::Lt(hn::LoadU(tag, &thresholds[i]), hn::Set(tag, mass));
      count += hn::CountTrue(tag, hn::And(is_below, hn::FirstN(tag, std::min(end - i, lanes))));
    }
    for (; i < end; ++i) count += thresholds[i] < mass ? 1 : 0;
    bins[j] = static_cast<std::uint8_t>(count);
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(subtract_tile_product);
HWY_EXPORT(solve_tile);
HWY_EXPORT(add_byte_pair_sums);
HWY_EXPORT(find_column_bins);

void subtract_tile_product(const double* left, const double* right, size_t depth, double* tile,
                           size_t tile_height) {
  HWY_DYNAMIC_DISPATCH(subtract_tile_product)(left, right, depth, tile, tile_height);
}

void solve_tile(const double* upper, double* tile, size_t tile_height) {
  HWY_DYNAMIC_DISPATCH(solve_tile)(upper, tile, tile_height);
}

void add_byte_pair_sums(PairOperation operation, ByteRows left, ByteRows right, size_t width,
                        double* sums) {
  HWY_DYNAMIC_DISPATCH(add_byte_pair_sums)(operation, left, right, width, sums);
}

void find_column_bins(std::span<const float> thresholds, const size_t* offsets, const float* masses,
                      std::span<const size_t> columns, std::uint8_t* bins) {
  HWY_DYNAMIC_DISPATCH(find_column_bins)(thresholds, offsets, masses, columns, bins);
}

}  // namespace ballast
#endif
