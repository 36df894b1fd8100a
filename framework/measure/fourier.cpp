#include <ballast/measure/fourier.hpp>

#include <unsupported/Eigen/FFT>

#include <cmath>
#include <complex>
#include <utility>

namespace ballast {
namespace {

// The cost of a transform per step is the sum of the prime factors of its length.
bool has_only_small_factors(size_t length) {
  constexpr size_t max_factor = 32;
  for (size_t factor = 2; factor <= max_factor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

}  // namespace

Measure compute_amplitude_spectrum(const Measure& series) {
  if (series.size() < 2) return {series.dimension};
  size_t length = series.size();
  while (!has_only_small_factors(length)) --length;
  const size_t frequency_count = length / 2;
  Measure spectrum{
      series.dimension, DoubleVector(frequency_count * series.dimension),
      DoubleVector(frequency_count, series.compute_mass() / static_cast<double>(frequency_count))};

  // The transform caches the twiddle factors of every length that it has seen.
  thread_local Eigen::FFT<double> transform;
  thread_local size_t cached_length = 0;
  if (std::exchange(cached_length, length) != length) transform.impl().clear();
  DoubleVector values(length);
  std::vector<std::complex<double>> coefficients(length);
  const double normaliser = 1 / std::sqrt(static_cast<double>(length));
  for (size_t axis = 0; axis < series.dimension; ++axis) {
    // An offset changes only the frequency 0, but its rounding error would reach all.
    for (size_t t = 0; t < length; ++t)
      values[t] = series.get_point(t)[axis] - series.get_point(0)[axis];
    transform.fwd(coefficients.data(), values.data(), checked_cast<Eigen::Index>(length));
    for (size_t k = 0; k < frequency_count; ++k)
      spectrum.get_point(k)[axis] = std::sqrt(normaliser * std::abs(coefficients[k + 1]));
  }
  return spectrum;
}

}  // namespace ballast
