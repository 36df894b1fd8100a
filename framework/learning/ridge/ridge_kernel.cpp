#include <ballast/core/error.hpp>
#include <ballast/learning/ridge/ridge_kernel.hpp>

#include <cmath>

namespace ballast {
namespace {

// Returns exp(-x) for x >= 0, to 1e-12. Unlike std::exp, it vectorises, and has the same bits with
// every maths library.
double compute_exponential_decay(double x) {
  const double t = x / 1024;
  double value = 1 / (1 + t * (1 + t * (1.0 / 2 + t * (1.0 / 6 + t * (1.0 / 24)))));
  for (int i = 0; i < 10; ++i) value *= value;
  return value;
}

}  // namespace

RidgeKernel parse_ridge_kernel(std::string_view name) {
  const auto* const found = std::ranges::find(ridge_kernel_names, name);
  if (found == ridge_kernel_names.end()) throw InputError("unknown ridge kernel '{}'", name);
  return static_cast<RidgeKernel>(found - ridge_kernel_names.begin());
}

void KernelFunction::add_values(const double* pair_sums, double total,
                                std::span<const double> other_totals, double* values) const {
  const size_t count = other_totals.size();
  const double factor = weight;
  if (kind == RidgeKernel::linear) {
    for (size_t j = 0; j < count; ++j) values[j] += factor * pair_sums[j];
  } else if (kind == RidgeKernel::intersection) {
    // The offset avoids 0 / 0 for an empty row, and is lost to rounding in any other.
    for (size_t j = 0; j < count; ++j)
      values[j] += factor * pair_sums[j] / std::sqrt(total * other_totals[j] + 1e-30);
  } else {
    // The offset avoids subnormal numbers, which are slow, in the products of a factorisation.
    const double decay_rate = rate;
    for (size_t j = 0; j < count; ++j) {
      const double distance = total + other_totals[j] - 2 * pair_sums[j];
      values[j] += factor * (compute_exponential_decay(decay_rate * distance) + 1e-30);
    }
  }
}

}  // namespace ballast
