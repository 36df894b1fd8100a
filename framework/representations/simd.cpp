#include <ballast/representations/simd.hpp>

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/representations/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ballast::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, lane_count>;
using Vector = hn::Vec<Tag>;

// Returns exp(x) for `x` in [-700, 0], as 2^n exp(r) with a Taylor polynomial. Highway's Exp uses
// fused multiply-add on some targets only, so it is not reproducible.
HWY_INLINE Vector compute_exp(Vector x) {
  const Tag tag;
  // Adding `shift` rounds to an integer n, and leaves the exponent field of 2^n in the low bits.
  const auto shift = hn::Set(tag, 0x1.8p52 + 1023);
  const auto shifted = hn::Add(hn::Mul(x, hn::Set(tag, 1.4426950408889634)), shift);
  const auto r = hn::Sub(x, hn::Mul(hn::Sub(shifted, shift), hn::Set(tag, 0.6931471805599453)));
  // Estrin's scheme, which has a shorter dependency chain than Horner's.
  const auto evaluate_linear = [](Vector constant, Vector slope, Vector argument)
                                   HWY_ATTR { return hn::Add(constant, hn::Mul(slope, argument)); };
  const auto evaluate_term_pair = [&](double factorial, double next_factorial) HWY_ATTR {
    return evaluate_linear(hn::Set(tag, 1 / factorial), hn::Set(tag, 1 / next_factorial), r);
  };
  const auto r2 = hn::Mul(r, r);
  const auto r4 = hn::Mul(r2, r2);
  const auto first = evaluate_linear(evaluate_term_pair(1, 1), evaluate_term_pair(2, 6), r2);
  const auto middle =
      evaluate_linear(evaluate_term_pair(24, 120), evaluate_term_pair(720, 5040), r2);
  const auto last =
      evaluate_linear(evaluate_term_pair(40320, 362880), evaluate_term_pair(3628800, 39916800), r2);
  const auto sum = evaluate_linear(first, evaluate_linear(middle, last, r4), r4);
  const auto bits = hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<Tag>(), shifted));
  return hn::Mul(sum, hn::BitCast(tag, bits));
}

void fill_gaussian(double start, double step, double amplitude, double* values, size_t count) {
  const Tag tag;
  const auto min_exponent = hn::Set(tag, -200);
  auto index = hn::Iota(tag, 0);
  for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto x = hn::Add(hn::Set(tag, start), hn::Mul(index, hn::Set(tag, step)));
    const auto exponent = hn::Max(min_exponent, hn::Mul(hn::Mul(x, x), hn::Set(tag, -0.5)));
    const auto value = hn::Mul(hn::Set(tag, amplitude), compute_exp(exponent));
    hn::StoreU(hn::IfThenElseZero(hn::Gt(exponent, min_exponent), value), tag, values + i);
    index = hn::Add(index, hn::Set(tag, static_cast<double>(hn::Lanes(tag))));
  }
}

void add_products(const double* left, const double* right, size_t term_count, size_t row_count,
                  size_t column_count, double* matrix) {
  const Tag tag;
  for (size_t row = 0; row < row_count; row += 4) {
    for (size_t column = 0; column < column_count; column += hn::Lanes(tag)) {
      double* const out = matrix + row * column_count + column;
      // Separate variables, since scalable vectors cannot be array elements.
      auto s0 = hn::LoadU(tag, out), s1 = hn::LoadU(tag, out + column_count),
           s2 = hn::LoadU(tag, out + 2 * column_count), s3 = hn::LoadU(tag, out + 3 * column_count);
      for (size_t term = 0; term < term_count; ++term) {
        const double* factors = left + term * row_count + row;
        const auto values = hn::LoadU(tag, right + term * column_count + column);
        s0 = hn::Add(s0, hn::Mul(hn::Set(tag, factors[0]), values));
        s1 = hn::Add(s1, hn::Mul(hn::Set(tag, factors[1]), values));
        s2 = hn::Add(s2, hn::Mul(hn::Set(tag, factors[2]), values));
        s3 = hn::Add(s3, hn::Mul(hn::Set(tag, factors[3]), values));
      }
      hn::StoreU(s0, tag, out);
      hn::StoreU(s1, tag, out + column_count);
      hn::StoreU(s2, tag, out + 2 * column_count);
      hn::StoreU(s3, tag, out + 3 * column_count);
    }
  }
}

// Sums `term(tag, i)` in the same order on every target: `lane_count` interleaved partial sums,
// then the remainder.
template <class Term>
HWY_INLINE double sum_interleaved(size_t count, const Term& term) {
  const Tag tag;
  const size_t vectorised_count = count / lane_count * lane_count;
  std::array<double, lane_count> partial_sums{};
  for (size_t lane = 0; lane < lane_count; lane += hn::Lanes(tag)) {
    auto sum = hn::Zero(tag);
    for (size_t i = lane; i < vectorised_count; i += lane_count) sum = hn::Add(sum, term(tag, i));
    hn::StoreU(sum, tag, &partial_sums[lane]);
  }
  double total = ((partial_sums[0] + partial_sums[1]) + (partial_sums[2] + partial_sums[3])) +
                 ((partial_sums[4] + partial_sums[5]) + (partial_sums[6] + partial_sums[7]));
  for (size_t i = vectorised_count; i < count; ++i)
    total += hn::GetLane(term(hn::CappedTag<double, 1>(), i));
  return total;
}

void sum_rows(const double* table, size_t first_row, std::span<const std::uint32_t> rows,
              double* sums) {
  const Tag tag;
  const size_t step = hn::Lanes(tag);
  for (size_t column = 0; column < tile_width; column += 4 * step) {
    double* const out = sums + column;
    auto s0 = hn::LoadU(tag, out), s1 = hn::LoadU(tag, out + step),
         s2 = hn::LoadU(tag, out + 2 * step), s3 = hn::LoadU(tag, out + 3 * step);
    for (const std::uint32_t row : rows) {
      const double* const in = table + (row - first_row) * tile_width + column;
      s0 = hn::Add(s0, hn::LoadU(tag, in));
      s1 = hn::Add(s1, hn::LoadU(tag, in + step));
      s2 = hn::Add(s2, hn::LoadU(tag, in + 2 * step));
      s3 = hn::Add(s3, hn::LoadU(tag, in + 3 * step));
    }
    hn::StoreU(s0, tag, out);
    hn::StoreU(s1, tag, out + step);
    hn::StoreU(s2, tag, out + 2 * step);
    hn::StoreU(s3, tag, out + 3 * step);
  }
}

void accumulate_partial_sums(bool should_update_maxima, double weight, const double* increments,
                             double* sums, double* maxima, size_t count) {
  const auto update_lanes = [=](auto tag, size_t i) HWY_ATTR {
    const auto sum = hn::LoadU(tag, sums + i);
    if (should_update_maxima)
      hn::StoreU(hn::Max(hn::LoadU(tag, maxima + i), hn::Abs(sum)), tag, maxima + i);
    hn::StoreU(hn::Add(sum, hn::Mul(hn::Set(tag, weight), hn::LoadU(tag, increments + i))), tag,
               sums + i);
  };
  size_t i = 0;
  for (; i + hn::Lanes(Tag()) <= count; i += hn::Lanes(Tag())) update_lanes(Tag(), i);
  for (; i < count; ++i) update_lanes(hn::CappedTag<double, 1>(), i);
}

double sum_products(const double* a, const double* b, size_t count) {
  return sum_interleaved(count, [=](auto tag, size_t i) HWY_ATTR {
    return hn::Mul(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
  });
}

double sum_squared_differences(const double* a, const double* b, size_t count) {
  return sum_interleaved(count, [=](auto tag, size_t i) HWY_ATTR {
    const auto difference = hn::Sub(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
    return hn::Mul(difference, difference);
  });
}

double sum_squared_root_differences(const double* a, const double* b, const double* c,
                                    const double* d, size_t count) {
  return sum_interleaved(count, [=](auto tag, size_t i) HWY_ATTR {
    const auto first = hn::Add(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i));
    const auto second = hn::Add(hn::LoadU(tag, c + i), hn::LoadU(tag, d + i));
    const auto difference = hn::Sub(hn::Sqrt(first), hn::Sqrt(second));
    return hn::Mul(difference, difference);
  });
}

}  // namespace ballast::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast::simd {

HWY_EXPORT(fill_gaussian);
HWY_EXPORT(add_products);
HWY_EXPORT(sum_rows);
HWY_EXPORT(accumulate_partial_sums);
HWY_EXPORT(sum_products);
HWY_EXPORT(sum_squared_differences);
HWY_EXPORT(sum_squared_root_differences);

void evaluate_gaussian(double start, double step, double amplitude, double* values, size_t count) {
  HWY_DYNAMIC_DISPATCH(fill_gaussian)(start, step, amplitude, values, count);
}

void add_outer_products(const double* left, const double* right, size_t term_count,
                        size_t row_count, size_t column_count, double* matrix) {
  HWY_DYNAMIC_DISPATCH(add_products)(left, right, term_count, row_count, column_count, matrix);
}

void add_rows(const double* table, size_t first_row, std::span<const std::uint32_t> rows,
              double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_rows)(table, first_row, rows, sums);
}

void update_partial_sums(bool should_update_maxima, double weight, const double* increments,
                         double* sums, double* maxima, size_t count) {
  HWY_DYNAMIC_DISPATCH(accumulate_partial_sums)(should_update_maxima, weight, increments, sums,
                                                maxima, count);
}

double dot(const double* a, const double* b, size_t count) {
  return HWY_DYNAMIC_DISPATCH(sum_products)(a, b, count);
}

double compute_squared_distance(const double* a, const double* b, size_t count) {
  return HWY_DYNAMIC_DISPATCH(sum_squared_differences)(a, b, count);
}

double compute_squared_root_distance(const double* a, const double* b, const double* c,
                                     const double* d, size_t count) {
  return HWY_DYNAMIC_DISPATCH(sum_squared_root_differences)(a, b, c, d, count);
}

}  // namespace ballast::simd
#endif
