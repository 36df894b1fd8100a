#pragma once

#include <ballast/measure/measure.hpp>

#include <string>

namespace ballast {

/// The option `infinite_death`: which values other than `inf` mean an infinite death in an imported
/// diagram.
struct InfiniteDeath {
  enum class Mode {
    automatic,  ///< the known sentinels; an ambiguous value is an error
    literal,    ///< no value is a sentinel
    sentinel,   ///< `sentinel`, and the limits of numeric types
  };

  Mode mode = Mode::automatic;
  double sentinel = 0;

  static InfiniteDeath make_literal() { return {Mode::literal}; }
  /// Parses `text`, which is `auto`, `none` or a number.
  static InfiniteDeath parse(const std::string& text);
};

/// Replaces sentinels by infinities in `bars`, whose last two coordinates are birth and death.
void replace_sentinels(Measure& bars, const InfiniteDeath& rule);

}  // namespace ballast
