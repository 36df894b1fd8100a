#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/measure.hpp>

namespace ballast {

/// The `unit` of a channel that holds the output of `compute_amplitude_spectrum`.
inline constexpr const char* spectrum_unit = "root amplitude";

inline bool is_amplitude_spectrum(const Channel& channel) {
  return channel.kind == Kind::series && channel.unit.contains(spectrum_unit);
}

/// Returns a series with one step for each positive frequency of `series`, up to the Nyquist
/// frequency. A coordinate is the square root of the amplitude of that axis's unitary Fourier
/// transform. The steps have equal weights, and the total mass of `series`. To bound the cost, the
/// last few steps of `series` are dropped until its length has no prime factor above 32.
Measure compute_amplitude_spectrum(const Measure& series);

}  // namespace ballast
