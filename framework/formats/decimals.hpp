#pragma once

#include <ballast/core/numeric.hpp>

#include <span>

namespace ballast {

inline constexpr size_t cell_batch_size = 32;

/// Parses up to `cell_batch_size` cells of the form [-]digits[.digits], each followed by
/// `terminator`, and advances `cells` past the terminators. Cell i is stored in `values[i *
/// stride]`, correctly rounded. Returns a bit mask of the unparsed cells, which are not advanced
/// and need the general parser. Reads up to 32 bytes before and after a cell, so it requires the
/// padded lines of a LineReader.
std::uint32_t parse_decimal_batch(std::span<const char*> cells, char terminator, char decimal_mark,
                                  double* values, size_t stride);

}  // namespace ballast
