#pragma once

#include <ballast/regions/linear_filter.hpp>

namespace ballast {

/// A batch of half-spaces, nested so that consecutive ones share work: an input serves several
/// filters, and a response serves several windows and thresholds. The arithmetic of a mass depends
/// only on its own half-space.
struct FilterBank {
  /// The half-spaces of one filter and window: those with indices in [`begin`, `end`).
  struct ThresholdRun {
    TimeWindow window;
    size_t begin = 0;
    size_t end = 0;
  };

  struct Tap {
    std::ptrdiff_t offset = 0;
    float weight = 0;
  };

  /// The response is `common_weight` times the sum of the input at all taps, plus `residual_taps`.
  struct Response {
    std::shared_ptr<const LinearFilter> filter;
    float common_weight = 0;
    /// All taps, with weight 1; empty if their sum is not needed, or equals the previous one.
    std::vector<Tap> summed_taps;
    std::vector<Tap> residual_taps;
    double constant_gain = 0;
    TimeWindow window_hull;
    std::vector<ThresholdRun> runs;
  };

  /// Responses whose filters have equal axes, coefficients and differencing.
  struct Input {
    size_t max_tap_distance = 0;
    std::vector<Response> responses;
  };

  std::vector<Input> inputs;
  DoubleVector thresholds;
  std::vector<size_t> columns;
  double scale = 1;  ///< a power of two that brings the input into the range of a float
  bool sums_excess = false;
};

FilterBank make_filter_bank(std::span<const ShapeColumn<HalfSpace>> batch, double scale,
                            bool sums_excess);

/// Writes the mass of `points` in each half-space of `bank` to its column of `masses`. The result
/// is bitwise identical for every SIMD width.
void evaluate_filter_bank(const FilterBank& bank, const PackedPoints& points,
                          std::span<float> masses);

}  // namespace ballast
