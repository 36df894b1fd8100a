#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

// The classification of a pixel by its lower neighbours.

namespace ballast {

/// Directions run clockwise around a pixel from its left: even ones cross an edge, odd ones a
/// vertex.
using PixelDirection = std::uint8_t;
inline constexpr PixelDirection no_direction = 8;

/// The part of a pixel's boundary that precedes it in the filtration: `arc_count` arcs, separated
/// by gaps.
struct LowerLink {
  std::uint8_t arc_count = 0;
  std::array<PixelDirection, 4> lower_directions{no_direction};  // A lower neighbour on each arc.
  std::array<PixelDirection, 4> upper_directions{no_direction};  // A higher neighbour in each gap.
};

/// Bit d of `lower_mask` is set if the neighbour in direction d is lower.
constexpr LowerLink compute_lower_link(unsigned lower_mask) {
  const auto is_lower = [&](unsigned d) { return (lower_mask >> (d % 8) & 1) != 0; };
  const auto is_in_lower_link = [&](unsigned d) {
    return is_lower(d) || (d % 2 == 1 && (is_lower(d + 7) || is_lower(d + 1)));
  };
  LowerLink link;
  // A minimum has no arc and a maximum has no gap; their single gap or arc may start in any
  // direction.
  (is_in_lower_link(0) ? link.lower_directions : link.upper_directions)[0] = 0;
  for (PixelDirection d = 0; d < 8; ++d) {
    if (is_in_lower_link(d) || !is_in_lower_link(d + 1)) continue;
    // The middle of an arc or a gap approximates the gradient, which keeps paths short.
    unsigned gap_length = 1;
    while (!is_in_lower_link(d + 8 - gap_length)) ++gap_length;
    unsigned arc_length = 1;
    while (is_in_lower_link(d + 1 + arc_length)) ++arc_length;
    unsigned middle = d + 1 + arc_length / 2;
    if (!is_lower(middle)) middle += is_lower(middle + 1) ? 1 : 7;
    link.upper_directions[link.arc_count] = (d + 8 - gap_length / 2) % 8;
    link.lower_directions[link.arc_count++] = middle % 8;
  }
  return link;
}

inline constexpr auto lower_link_table = [] {
  std::array<LowerLink, 256> table;
  for (unsigned lower_mask = 0; lower_mask < table.size(); ++lower_mask)
    table[lower_mask] = compute_lower_link(lower_mask);
  return table;
}();

inline constexpr std::uint8_t maximum_mask = 255;
/// Superlevel sets are connected only across edges, so a maximum may have higher corner neighbours.
inline constexpr std::uint8_t corner_bits = 0xaa;

/// The lower masks of eight pixels.
using MaskOctet = std::uint64_t;

constexpr MaskOctet repeat_byte(std::uint8_t byte) { return byte * MaskOctet{0x0101010101010101}; }

/// Returns 0x80 in each non-zero byte, and 0 in the others.
constexpr MaskOctet flag_nonzero_bytes(MaskOctet bytes) {
  return (((bytes & repeat_byte(0x7f)) + repeat_byte(0x7f)) | bytes) & repeat_byte(0x80);
}

/// Flags the masks whose `arc_count` exceeds 1.
constexpr MaskOctet flag_saddles(MaskOctet masks) {
  // An arc starts at a corner if the previous edge is higher, and the corner or next edge is lower.
  const MaskOctet next_bits = (masks & repeat_byte(0x54)) >> 1 | (masks & repeat_byte(1)) << 7;
  const MaskOctet arc_starts = (masks | next_bits) & ~(masks << 1) & repeat_byte(corner_bits);
  return flag_nonzero_bytes(arc_starts & ((arc_starts | repeat_byte(0x80)) - repeat_byte(1)));
}

template <bool IsMaximum>
constexpr MaskOctet flag_extrema(MaskOctet masks) {
  return flag_nonzero_bytes(IsMaximum ? ~(masks | repeat_byte(corner_bits)) : masks) ^
         repeat_byte(0x80);
}

/// Returns the lower mask of each pixel of the image, padded with a border of maxima and to a
/// multiple of 64 pixels. Of two equal pixels, the first in row-major order is lower.
std::vector<std::uint8_t> compute_lower_masks(std::span<const double> values, size_t width);

}  // namespace ballast
