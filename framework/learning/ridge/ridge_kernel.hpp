#pragma once

#include <ballast/core/data_tree.hpp>

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>

namespace ballast {

enum class RidgeKernel : std::uint8_t { linear, intersection, laplacian };

inline constexpr std::array<std::string_view, 3> ridge_kernel_names{"linear", "intersection",
                                                                    "laplacian"};

constexpr std::string_view get_kernel_name(RidgeKernel kind) {
  return ridge_kernel_names[std::to_underlying(kind)];
}

/// Throws an InputError unless `name` is in `ridge_kernel_names`.
RidgeKernel parse_ridge_kernel(std::string_view name);

/// A weighted kernel on rows of codes. The linear kernel is their dot product. The others follow
/// from the sum m of the elementwise minima and the row totals a and b: the intersection kernel is
/// m / sqrt(a b), and the Laplacian kernel is exp(-`rate` (a + b - 2 m)), of the L1 distance.
struct KernelFunction {
  RidgeKernel kind = RidgeKernel::linear;
  double rate = 0;
  double weight = 1;

  /// Adds to `values` the kernel of one row with the rows of `other_totals`. `pair_sums` are the
  /// dot products or the sums of minima.
  void add_values(const double* pair_sums, double total, std::span<const double> other_totals,
                  double* values) const;
};

/// The affine map from a mass to the code of the linear kernel. All columns have the same standard
/// deviation in codes.
struct LinearCoding {
  static constexpr float codes_per_deviation = 24;
  static constexpr float max_code = 255;

  float origin = 0;
  float scale = 0;
  float mean_code = 0;

  /// Returns the unrounded code. It is negative only below the training masses, and clipping limits
  /// the influence of an outlier.
  [[nodiscard]] float encode(float mass) const {
    return std::max(-2 * codes_per_deviation, std::min(max_code, (mass - origin) * scale));
  }
};

}  // namespace ballast
