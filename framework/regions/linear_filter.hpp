#pragma once

#include <ballast/core/data_tree.hpp>
#include <ballast/measure/measure.hpp>
#include <ballast/regions/shapes/half_space.hpp>

#include <cstddef>

namespace ballast {

/// A linear function on the delay embedding of a series. Its input y(t) is the sum of the
/// coordinates `axes` of step t times `coefficients`. Beyond both ends, y is the mean of the
/// series, so every step of a series of any length has a response.
struct LinearFilter {
  std::vector<size_t> axes;
  DoubleVector coefficients;
  bool is_differenced = false;  ///< replaces the input by y(t) - y(t - 1), padded with 0
  DoubleVector taps{1};
  size_t dilation = 1;  ///< the number of steps between consecutive taps

  bool operator==(const LinearFilter&) const = default;

  /// Returns the step that tap `tap_index` reads, relative to the step of the response. The taps
  /// are centred on that step.
  [[nodiscard]] std::ptrdiff_t get_tap_offset(size_t tap_index) const {
    return static_cast<std::ptrdiff_t>(tap_index * dilation) -
           static_cast<std::ptrdiff_t>((taps.size() - 1) * dilation / 2);
  }
  /// Returns the change of the response per unit that is added to every y(t).
  [[nodiscard]] double compute_constant_gain() const;
  /// Whether a response depends only on its own point.
  [[nodiscard]] bool is_pointwise() const { return taps.size() == 1 && !is_differenced; }
  /// Returns the input y for the coordinates `point`.
  [[nodiscard]] double project(std::span<const double> point) const;
  /// Returns the response at the index `step` of `series`, whose mean is `mean_point`.
  [[nodiscard]] double compute_response(const Measure& series, std::span<const double> mean_point,
                                        size_t step) const;
  /// Returns the response at every step of `series`.
  [[nodiscard]] DoubleVector compute_responses(const Measure& series) const;
};

/// Returns the unweighted mean of the steps of `series`.
DoubleVector compute_mean_point(const Measure& series);

/// The half-open range of the step indices in a TimeWindow.
struct StepRange {
  size_t begin = 0;
  size_t end = 0;
};

/// Returns the steps in `window` of a series with `step_count` steps.
inline StepRange find_window_steps(TimeWindow window, size_t step_count) {
  if (step_count == 0) return {};
  // A step whose relative time equals a decimal bound is inside, however that bound was rounded.
  constexpr double tolerance = 1e-6;
  const auto last_step = static_cast<double>(step_count - 1);
  const auto begin = static_cast<std::int64_t>(window.begin * last_step + (1 - tolerance));
  const auto last = static_cast<std::int64_t>(window.end * last_step + tolerance);
  return {static_cast<size_t>(begin), static_cast<size_t>(last + 1)};
}

}  // namespace ballast
