#pragma once

#include <ballast/core/numeric.hpp>

#include <bit>
#include <cmath>

namespace ballast {

/// Decodes an unsigned integer from `byte_count` bytes, at most 8.
inline std::uint64_t decode_unsigned(const char* bytes, size_t byte_count, std::endian byte_order) {
  std::uint64_t bits = 0;
  for (size_t i = 0; i < byte_count; ++i) {
    bits = bits << 8 | static_cast<unsigned char>(
                           bytes[byte_order == std::endian::big ? i : byte_count - 1 - i]);
  }
  return bits;
}

/// Interprets `bits` as an IEEE 754 number of `byte_count` bytes: 2, 4 or 8.
inline double decode_float(std::uint64_t bits, size_t byte_count) {
  if (byte_count == 8) return std::bit_cast<double>(bits);
  if (byte_count == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto mantissa = static_cast<double>(bits & 1023);
  const double non_finite_value = mantissa == 0 ? infinity : not_a_number;
  const double magnitude = exponent == 0    ? std::ldexp(mantissa, -24)
                           : exponent == 31 ? non_finite_value
                                            : std::ldexp(1024 + mantissa, exponent - 25);
  return bits >> 15 == 0 ? magnitude : -magnitude;
}

}  // namespace ballast
