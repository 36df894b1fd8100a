// Reading a large file is dominated by numbers like -12.345, and a digit-by-digit parser is
// dominated by branch mispredictions at their ends. This parser uses SIMD and does not branch on
// lengths. Each of its three passes has a long latency, so a pass processes all cells before the
// next one starts.

#include <ballast/formats/decimals.hpp>

#ifdef __SSE2__
#include <emmintrin.h>

#include <array>
#include <bit>

// NOLINTBEGIN(portability-simd-intrinsics): every x86-64 has these, so no dispatch is needed
namespace ballast {
namespace {

// The maximum cell lengths in bytes. The significand of a short cell is exact as a double.
constexpr size_t max_short_length = 15;
constexpr size_t max_long_length = 24;

template <class T>
using BatchArray = std::array<T, cell_batch_size>;

struct CellLayouts {
  BatchArray<std::uint8_t> lengths;
  BatchArray<std::uint8_t> mark_positions;  // the cell's length if it has no decimal mark
};

struct Significands {
  BatchArray<std::array<std::uint32_t, 4>> digit_groups;  // 8 digits each, the low 16 digits first
  BatchArray<std::uint8_t> scales;                        // 2 * fraction length, plus 1 if negative
};

__m128i load_16_bytes(const char* text) {
  return _mm_loadu_si128(reinterpret_cast<const __m128i*>(text));
}

// With `max_short_length`, returns false at the first longer cell. With `max_long_length`, a longer
// cell is truncated.
template <size_t MaxLength>
bool find_cell_layouts(std::span<const char*> cells, char terminator, char decimal_mark,
                       CellLayouts& layouts) {
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto find_matches = [text = cells[i]](char character) {
      const auto match_16_bytes = [&](size_t offset) -> std::uint32_t {
        return _mm_movemask_epi8(
            _mm_cmpeq_epi8(load_16_bytes(text + offset), _mm_set1_epi8(character)));
      };
      return MaxLength == max_short_length ? match_16_bytes(0)
                                           : match_16_bytes(0) | match_16_bytes(16) << 16;
    };
    const std::uint32_t terminator_mask =
        find_matches(terminator) | (MaxLength == max_short_length ? 0 : 1U << max_long_length);
    const std::uint32_t mark_mask = find_matches(decimal_mark) | terminator_mask;
    if (terminator_mask == 0) return false;
    layouts.lengths[i] = __builtin_ctz(terminator_mask);
    layouts.mark_positions[i] = __builtin_ctz(mark_mask);
  }
  return true;
}

// For the 16 bytes that start `offset_from_end` bytes before the end of a number, returns a mask of
// those within its last `suffix_length` bytes.
__m128i make_suffix_mask(size_t suffix_length, size_t offset_from_end) {
  static constexpr auto mask_table = [] {
    std::array<char, 64> table{};
    for (size_t i = 32; i < table.size(); ++i) table[i] = -1;
    return table;
  }();
  return load_16_bytes(&mask_table[32 - offset_from_end + suffix_length]);
}

__m128i combine_four_digits(__m128i digits) {
  const __m128i pairs = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(10 << 8 | 1)), 8);
  return _mm_madd_epi16(pairs, _mm_set1_epi32(1 << 16 | 100));
}

// Returns a bit mask of the cells that do not have the form [-]digits[.digits].
template <size_t MaxLength>
std::uint32_t parse_significands(std::span<const char*> cells, char terminator,
                                 const CellLayouts& layouts, Significands& significands) {
  std::uint32_t invalid_mask = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const size_t length = layouts.lengths[i];
    const size_t integer_length = layouts.mark_positions[i];
    const size_t sign_length = *cells[i] == '-' ? 1 : 0;
    const size_t mark_count = integer_length < length ? 1 : 0;
    const size_t fraction_length = length - mark_count - integer_length;
    const char* const end = cells[i] + length;
    // Right-aligns the digits. Those before the decimal mark are loaded from one byte earlier.
    const auto load_digits = [&](size_t offset_from_end) {
      const __m128i fraction_mask = make_suffix_mask(fraction_length, offset_from_end);
      const __m128i bytes = _mm_or_si128(
          _mm_and_si128(fraction_mask, load_16_bytes(end - offset_from_end)),
          _mm_andnot_si128(fraction_mask, load_16_bytes(end - offset_from_end - mark_count)));
      return _mm_and_si128(_mm_xor_si128(bytes, _mm_set1_epi8('0')),
                           make_suffix_mask(length - mark_count - sign_length, offset_from_end));
    };
    const __m128i low = load_digits(16);
    const __m128i high = MaxLength == max_short_length ? low : load_digits(32);
    significands.digit_groups[i] = std::bit_cast<std::array<std::uint32_t, 4>>(
        _mm_madd_epi16(_mm_packs_epi32(combine_four_digits(low), combine_four_digits(high)),
                       _mm_set1_epi32(1 << 16 | 10000)));
    significands.scales[i] = 2 * fraction_length + sign_length;
    // Adding 118 sets the top bit of every byte >= 10.
    const int non_digit_mask =
        _mm_movemask_epi8(_mm_adds_epu8(_mm_max_epu8(low, high), _mm_set1_epi8(118)));
    if (non_digit_mask != 0 || integer_length == sign_length ||
        (MaxLength == max_long_length && *end != terminator)) [[unlikely]]
      invalid_mask |= 1U << i;
  }
  return invalid_mask;
}

// Sets `value` to digits / 10^fraction_length, correctly rounded. Returns false if the quotient is
// too close to the midpoint of two doubles.
bool divide_by_power_of_ten(std::uint64_t digits, size_t fraction_length, bool is_negative,
                            double& value) {
  struct Reciprocal {
    std::uint64_t significand;  // 10^-fraction_length, rounded down to 64 bits
    std::uint64_t exponent;
  };
  static constexpr auto reciprocals = [] {
    std::array<Reciprocal, max_long_length> table{};
    for (std::uint64_t i = 0, power = 1; i < table.size(); ++i, power *= 5) {
      const std::uint64_t bits = std::bit_width(power - 1);
      table[i] = {static_cast<std::uint64_t>((__uint128_t{1} << (63 + bits)) / power),
                  1023 + 2 - bits - i};
    }
    return table;
  }();
  const int leading_zeros = std::countl_zero(digits | 1);
  const auto [significand, exponent] = reciprocals[fraction_length];
  // The product has 62 or 63 bits, and is below the exact value by less than 2.
  const auto product =
      static_cast<std::int64_t>(__uint128_t{digits << leading_zeros} * significand >> 65);
  const std::int64_t half_ulp = 256 << (product >> 62);
  value = static_cast<double>(product) * std::bit_cast<double>((exponent - leading_zeros) << 52 |
                                                               std::uint64_t{is_negative} << 63);
  return ((product + 1 - half_ulp) & (2 * half_ulp - 1)) > 1;
}

template <size_t MaxLength>
bool to_double(const std::array<std::uint32_t, 4>& digit_groups, size_t scale, double& value) {
  const std::int64_t low = digit_groups[0] * std::int64_t{100'000'000} + digit_groups[1];
  if constexpr (MaxLength == max_short_length) {
    static constexpr auto divisors = [] {
      std::array<double, 2 * max_short_length> table{1, -1};
      for (size_t i = 2; i < table.size(); ++i) table[i] = 10 * table[i - 2];
      return table;
    }();
    value = static_cast<double>(low) / divisors[scale];  // both are exact
    return true;
  } else {
    const std::uint64_t high = digit_groups[3];
    return high < 1000 && divide_by_power_of_ten(high * 10'000'000'000'000'000 + low, scale / 2,
                                                 scale % 2 != 0, value);
  }
}

template <size_t MaxLength>
std::uint32_t parse_cells(std::span<const char*> cells, char terminator, const CellLayouts& layouts,
                          double* values, size_t stride) {
  Significands significands;
  std::uint32_t unparsed_mask =
      parse_significands<MaxLength>(cells, terminator, layouts, significands);
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!to_double<MaxLength>(significands.digit_groups[i], significands.scales[i],
                              values[i * stride])) [[unlikely]]
      unparsed_mask |= 1U << i;
    cells[i] += layouts.lengths[i] + 1;
  }
  for (std::uint32_t remaining_mask = unparsed_mask; remaining_mask != 0;
       remaining_mask &= remaining_mask - 1) {
    const size_t i = std::countr_zero(remaining_mask);
    cells[i] -= layouts.lengths[i] + 1;
  }
  return unparsed_mask;
}

}  // namespace

std::uint32_t parse_decimal_batch(std::span<const char*> cells, char terminator, char decimal_mark,
                                  double* values, size_t stride) {
  CellLayouts layouts;
  if (find_cell_layouts<max_short_length>(cells, terminator, decimal_mark, layouts))
    return parse_cells<max_short_length>(cells, terminator, layouts, values, stride);
  find_cell_layouts<max_long_length>(cells, terminator, decimal_mark, layouts);
  return parse_cells<max_long_length>(cells, terminator, layouts, values, stride);
}

}  // namespace ballast
// NOLINTEND(portability-simd-intrinsics)
#else
std::uint32_t ballast::parse_decimal_batch(std::span<const char*> /*cells*/, char /*terminator*/,
                                           char /*mark*/, double* /*values*/, size_t /*stride*/) {
  return UINT32_MAX;
}
#endif
