#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

// The costs of optimal matchings between finite diagrams. Each algorithm has its own source file.
namespace ballast::matching {

using Points = std::vector<std::pair<double, double>>;

/// Returns the ratio of a bar's distance from the diagonal to its length, in the norm with exponent
/// `internal_p`.
inline double compute_diagonal_factor(double internal_p) { return std::exp2(1 / internal_p - 1); }

inline double compute_power(double x, double p) {
  return p == 1 ? x : p == 2 ? x * x : std::pow(x, p);
}

// The bottleneck distance.

/// Examines only the bars further from the diagonal than the result, which are usually few. Returns
/// nullopt if that takes more than `max_comparisons` comparisons of two bars.
std::optional<double> try_bottleneck_by_augmentation(const Points& a, const Points& b,
                                                     size_t max_comparisons);
/// GUDHI's algorithm, whose run time depends little on the lengths of the bars.
double compute_bottleneck_by_bisection(const Points& a, const Points& b);

// The Wasserstein distance, for a finite p.

/// Returns nullopt unless all bars have the same birth, as in H0 of a point cloud. `a` and `b` must
/// be sorted by death.
std::optional<double> try_wasserstein_with_equal_births(const Points& a, const Points& b, double p,
                                                        double internal_p);

struct WorkBudget {
  size_t comparison_count = SIZE_MAX;   ///< Comparisons of two bars.
  size_t stored_pair_count = SIZE_MAX;  ///< Pairs of bars in memory at one time.
};

/// Fast in the common case that each bar has few plausible matches. Returns nullopt if `budget` is
/// exceeded.
std::optional<double> try_wasserstein_by_assignment(const Points& a, const Points& b, double p,
                                                    double internal_p,
                                                    const WorkBudget& budget = {});
/// Hera's auction algorithm, the only approximate one here. Throws InputError in a build without
/// Hera.
double compute_wasserstein_by_auction(const Points& a, const Points& b, double p, double internal_p,
                                      double relative_error);

}  // namespace ballast::matching
