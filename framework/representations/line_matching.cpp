#include <ballast/core/data_tree.hpp>
#include <ballast/representations/matching.hpp>

#include <algorithm>

namespace ballast::matching {

// On a line, an order-preserving matching is optimal. The distance is therefore an edit distance,
// whose operations match a bar to the diagonal or to another bar.
std::optional<double> try_wasserstein_with_equal_births(const Points& a, const Points& b, double p,
                                                        double internal_p) {
  if (a.empty() && b.empty()) return 0;
  const double birth = (a.empty() ? b : a).front().first;
  const auto has_different_birth = [&](const auto& bar) { return bar.first != birth; };
  if (std::ranges::any_of(a, has_different_birth) || std::ranges::any_of(b, has_different_birth))
    return std::nullopt;

  const auto compute_diagonal_cost = [&,
                                      factor = compute_diagonal_factor(internal_p)](double death) {
    return compute_power(factor * (death - birth), p);
  };
  DoubleVector b_diagonal_costs(b.size());
  DoubleVector min_costs(b.size() +
                         1);  // Entry j: the bars of `a` so far against the first j of `b`.
  for (size_t j = 0; j < b.size(); ++j) {
    b_diagonal_costs[j] = compute_diagonal_cost(b[j].second);
    min_costs[j + 1] = min_costs[j] + b_diagonal_costs[j];
  }
  for (const auto& [a_birth, death] : a) {
    const double a_diagonal_cost = compute_diagonal_cost(death);
    double upper_left = min_costs[0];
    double left = min_costs[0] += a_diagonal_cost;
    for (size_t j = 0; j < b.size(); ++j) {
      const double above = min_costs[j + 1];
      const double partial_minimum = std::min(
          upper_left + compute_power(std::abs(death - b[j].second), p), above + a_diagonal_cost);
      min_costs[j + 1] = left = std::min(partial_minimum, left + b_diagonal_costs[j]);
      upper_left = above;
    }
  }
  return std::pow(min_costs.back(), 1 / p);
}

}  // namespace ballast::matching
