#include <ballast/learning/search/column_products.hpp>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ballast/learning/search/column_products.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace ballast::HWY_NAMESPACE {

void multiply_tile(std::span<const float> tile, const float* factors, size_t factor_count,
                   double* products) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::CappedTag<float, tile_width> tag;
  const size_t row_count = tile.size() / tile_width;
  HWY_ALIGN float sums[factor_block_size * tile_width];
  for (size_t first = 0; first < factor_count; first += factor_block_size) {
    for (size_t lane = 0; lane < tile_width; lane += hn::Lanes(tag)) {
      auto sum0 = hn::Zero(tag), sum1 = sum0, sum2 = sum0, sum3 = sum0;
      for (size_t i = 0; i < row_count; ++i) {
        const auto values = hn::LoadU(tag, &tile[i * tile_width + lane]);
        const float* const row = factors + i * factor_count + first;
        sum0 = hn::Add(sum0, hn::Mul(values, hn::Set(tag, row[0])));
        sum1 = hn::Add(sum1, hn::Mul(values, hn::Set(tag, row[1])));
        sum2 = hn::Add(sum2, hn::Mul(values, hn::Set(tag, row[2])));
        sum3 = hn::Add(sum3, hn::Mul(values, hn::Set(tag, row[3])));
      }
      hn::StoreU(sum0, tag, sums + lane);
      hn::StoreU(sum1, tag, sums + tile_width + lane);
      hn::StoreU(sum2, tag, sums + 2 * tile_width + lane);
      hn::StoreU(sum3, tag, sums + 3 * tile_width + lane);
    }
    for (size_t j = 0; j < factor_block_size * tile_width; ++j)
      products[first * tile_width + j] += sums[j];
  }
}

double multiply_columns(std::span<const double> a, std::span<const double> b) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr size_t half_stride = 8;
  constexpr size_t stride = 2 * half_stride;
  constexpr hn::CappedTag<double, half_stride> tag;
  const size_t vector_end = a.size() / stride * stride;
  HWY_ALIGN double sums[half_stride];
  for (size_t lane = 0; lane < half_stride; lane += hn::Lanes(tag)) {
    auto sum0 = hn::Zero(tag), sum1 = sum0;
    for (size_t i = lane; i < vector_end; i += stride) {
      sum0 = hn::Add(sum0, hn::Mul(hn::LoadU(tag, &a[i]), hn::LoadU(tag, &b[i])));
      sum1 = hn::Add(
          sum1, hn::Mul(hn::LoadU(tag, &a[i + half_stride]), hn::LoadU(tag, &b[i + half_stride])));
    }
    hn::StoreU(hn::Add(sum0, sum1), tag, sums + lane);
  }
  double total = 0;
  for (const double sum : sums) total += sum;
  for (size_t i = vector_end; i < a.size(); ++i) total += a[i] * b[i];
  return total;
}

void add_scaled_column(std::span<double> sums, double factor, std::span<const double> column) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::ScalableTag<double> tag;
  size_t i = 0;
  for (; i + hn::Lanes(tag) <= sums.size(); i += hn::Lanes(tag)) {
    const auto term = hn::Mul(hn::Set(tag, factor), hn::LoadU(tag, &column[i]));
    hn::StoreU(hn::Add(hn::LoadU(tag, &sums[i]), term), tag, &sums[i]);
  }
  for (; i < sums.size(); ++i) sums[i] += factor * column[i];
}

void mark_bins_in_range(const std::uint8_t* bins, size_t begin, size_t end,
                        std::span<std::uint64_t> words) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr size_t word_width = 64;
  constexpr hn::CappedTag<std::uint8_t, word_width> tag;
  constexpr hn::RebindToSigned<decltype(tag)> signed_tag;
  const auto begin_bins = hn::Set(signed_tag, static_cast<std::int8_t>(begin));
  const auto end_bins = hn::Set(signed_tag, static_cast<std::int8_t>(end));
  for (size_t w = 0; w < words.size(); ++w) {
    std::uint64_t word = 0;
    for (size_t lane = 0; lane < word_width; lane += hn::Lanes(tag)) {
      const auto values = hn::BitCast(signed_tag, hn::LoadU(tag, bins + w * word_width + lane));
      std::uint64_t bits = 0;
      hn::StoreMaskBits(signed_tag,
                        hn::AndNot(hn::Lt(values, begin_bins), hn::Lt(values, end_bins)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      word |= bits << lane;
    }
    words[w] = word;
  }
}

}  // namespace ballast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ballast {

HWY_EXPORT(multiply_tile);
HWY_EXPORT(multiply_columns);
HWY_EXPORT(add_scaled_column);
HWY_EXPORT(mark_bins_in_range);

void mark_bins_in_range(const std::uint8_t* bins, size_t begin, size_t end,
                        std::span<std::uint64_t> words) {
  HWY_DYNAMIC_DISPATCH(mark_bins_in_range)(bins, begin, end, words);
}

double multiply_columns(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(multiply_columns)(a, b);
}

void add_scaled_column(std::span<double> sums, double factor, std::span<const double> column) {
  HWY_DYNAMIC_DISPATCH(add_scaled_column)(sums, factor, column);
}

void multiply_tile(std::span<const float> tile, const float* factors, size_t factor_count,
                   double* products) {
  HWY_DYNAMIC_DISPATCH(multiply_tile)(tile, factors, factor_count, products);
}

}  // namespace ballast
#endif
