#include <ballast/core/error.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/representations/barcode.hpp>
#include <ballast/representations/matching.hpp>
#include <ballast/representations/norm.hpp>

namespace ballast {
namespace {

constexpr double max_bar_count = 1 << 24;

double compute_weighted_sum(std::span<const Bar> bars, const WeightFunction& weight_function) {
  double total = 0;
  for (const Bar& bar : bars) total += bar.weight * weight_function(bar);
  return total;
}

matching::Points to_points(std::span<const Bar> bars) {
  matching::Points points;
  for (const Bar& bar : expand_multiplicities(bars)) points.emplace_back(bar.birth, bar.death);
  return points;
}

// Subtracts from each of `bars` the weight of the equal bar in `others`.
std::vector<Bar> remove_common_bars(std::vector<Bar> bars, const std::vector<Bar>& others) {
  for (Bar& bar : bars) {
    const auto [first, last] =
        std::equal_range(others.begin(), others.end(), bar, is_ordered_before);
    if (first != last) bar.weight -= std::min(bar.weight, first->weight);
  }
  return bars;
}

double compute_finite_bottleneck(const matching::Points& a, const matching::Points& b) {
  // The limit corresponds to about a third of the run time of the bisection.
  const size_t max_comparisons = 5000 * (a.size() + b.size());
  const auto cost = matching::try_bottleneck_by_augmentation(a, b, max_comparisons);
  return cost ? *cost : matching::compute_bottleneck_by_bisection(a, b);
}

// Exact matching is cubic in the worst case, so large diagrams are limited to about half the run
// time of an auction.
matching::WorkBudget compute_exact_budget(const matching::Points& a, const matching::Points& b) {
  constexpr size_t max_small_pair_count = size_t{1} << 22;
  const size_t pair_count = a.size() * b.size();
  if (pair_count <= max_small_pair_count) return {};
  return {.comparison_count = 16 * pair_count,
          .stored_pair_count = max_small_pair_count + 256 * (a.size() + b.size())};
}

double compute_finite_distance(const std::vector<Bar>& a, const std::vector<Bar>& b,
                               const WassersteinOptions& options) {
  const auto& [p, internal_p, relative_error] = options;
  if (p == infinity) return compute_finite_bottleneck(to_points(a), to_points(b));
  const WeightFunction length_power = make_length_weight(p);
  if (!std::isnormal(compute_weighted_sum(a, length_power) + compute_weighted_sum(b, length_power)))
    throw InputError(
        "bar lengths to the power p = {} overflow or underflow; lower p, or rescale the diagrams",
        p);
  // For p = 1, by the triangle inequality, a bar common to both diagrams is optimally matched to
  // itself.
  const matching::Points first = to_points(p == 1 ? remove_common_bars(a, b) : a);
  const matching::Points second = to_points(p == 1 ? remove_common_bars(b, a) : b);
  if (const auto cost = matching::try_wasserstein_with_equal_births(first, second, p, internal_p))
    return *cost;
  const auto cost = matching::try_wasserstein_by_assignment(first, second, p, internal_p,
                                                            compute_exact_budget(first, second));
  return cost ? *cost
              : matching::compute_wasserstein_by_auction(first, second, p, internal_p,
                                                         relative_error);
}

}  // namespace

WeightFunction make_length_weight(double power, double unit) {
  return [=](const Bar& bar) {
    const double length = bar.get_length() / unit;
    return power == 0 ? 1 : power == 1 ? length : std::pow(length, power);
  };
}

Barcode::Barcode(const Measure& diagram, Ordinate ordinate) {
  if (diagram.size() > 0 && diagram.dimension != 2)
    throw InputError("expected 2 coordinates for each diagram point, got {}", diagram.dimension);
  std::vector<Bar> all_bars;
  DoubleVector births;
  all_bars.reserve(diagram.size());
  births.reserve(diagram.size());
  for (size_t i = 0; i < diagram.size(); ++i) {
    double birth = diagram.coordinates[2 * i];
    double death = diagram.coordinates[2 * i + 1] + (ordinate == Ordinate::death ? 0 : birth);
    if (death < birth) std::swap(birth, death);
    if (death == birth || diagram.weights[i] == 0) continue;
    if (!std::isfinite(birth) || std::isnan(death))
      throw InputError(
          "invalid bar ({}, {}): the birth must be finite and the death must not be NaN", birth,
          death);
    all_bars.push_back({birth, death, diagram.weights[i]});
    births.push_back(birth);
  }
  if (!std::ranges::is_sorted(births)) all_bars = apply_permutation(all_bars, argsort(births));
  for (auto run_begin = all_bars.begin(); run_begin != all_bars.end();) {
    const auto run_end = std::find_if(
        run_begin, all_bars.end(), [&](const Bar& bar) { return bar.birth != run_begin->birth; });
    if (std::is_sorted(run_begin, run_end)) {  // Stored diagrams have this order.
      std::reverse(run_begin, run_end);
    } else {
      std::sort(run_begin, run_end, std::greater());
    }
    run_begin = run_end;
  }
  finite_bars_.reserve(all_bars.size());
  for (const Bar& bar : all_bars) {
    auto& destination = bar.death == infinity ? infinite_bars_ : finite_bars_;
    if (destination.empty() || is_ordered_before(destination.back(), bar)) {
      destination.push_back(bar);
    } else {
      destination.back().weight += bar.weight;
    }
  }
}

double Barcode::distance(const Barcode& other, double p) const {
  return compute_wasserstein_distance(*this, other, {.p = p});
}

DoubleVector Barcode::to_vector() const {
  return compute_top_lengths(expand_multiplicities(finite_bars_).size());
}

DoubleVector Barcode::compute_top_lengths(size_t count) const {
  DoubleVector lengths;
  for (const Bar& bar : expand_multiplicities(finite_bars_, static_cast<double>(count)))
    lengths.push_back(bar.get_length());
  DoubleVector top_lengths(count);
  std::ranges::partial_sort_copy(lengths, top_lengths, std::greater());
  return top_lengths;
}

double Barcode::compute_entropy() const {
  const double total = compute_weighted_sum(finite_bars_, &Bar::get_length);
  return compute_weighted_sum(finite_bars_, [&](const Bar& bar) {
    return bar.get_length() / total * std::log(total / bar.get_length());
  });
}

Summaries Barcode::summaries() const {
  return {{"bars", compute_weighted_sum(finite_bars_, make_length_weight(0))},
          {"infinite_bars", compute_weighted_sum(infinite_bars_, make_length_weight(0))},
          {"total_length", compute_weighted_sum(finite_bars_, &Bar::get_length)},
          {"longest", finite_bars_.empty()
                          ? 0
                          : std::ranges::max(finite_bars_, {}, &Bar::get_length).get_length()},
          {"entropy", compute_entropy()}};
}

std::vector<Bar> expand_multiplicities(std::span<const Bar> bars, double max_copies) {
  double total = 0;
  for (const Bar& bar : bars) {
    total += std::min(bar.weight, max_copies);
    if (bar.weight == 1 || bar.weight == std::floor(bar.weight)) continue;
    throw InputError(
        "this representation requires integer multiplicities, but the bar ({}, {}) has weight {}; "
        "remove the stage that reweights the diagram",
        bar.birth, bar.death, bar.weight);
  }
  if (total > max_bar_count) {
    throw InputError("a diagram has {} bars, but the maximum is {}; keep only its longest bars",
                     total, max_bar_count);
  }
  std::vector<Bar> copies;
  copies.reserve(static_cast<size_t>(total));
  for (const Bar& bar : bars) {
    for (auto remaining = static_cast<size_t>(std::min(bar.weight, max_copies)); remaining > 0;
         --remaining)
      copies.push_back({bar.birth, bar.death});
  }
  return copies;
}

double compute_bottleneck_distance(const Barcode& a, const Barcode& b) {
  return compute_wasserstein_distance(a, b, {.p = infinity});
}

double compute_wasserstein_distance(const Barcode& a, const Barcode& b,
                                    const WassersteinOptions& options) {
  // Infinite bars differ only in birth, so matching them in sorted order is optimal.
  const auto first = expand_multiplicities(a.get_infinite_bars());
  const auto second = expand_multiplicities(b.get_infinite_bars());
  if (first.size() != second.size()) return infinity;
  NormAccumulator norm(options.p);
  for (size_t i = 0; i < first.size(); ++i) norm.add(first[i].birth - second[i].birth);
  // A canonical argument order makes the approximate distance symmetric.
  const auto [smaller, larger] = std::minmax(a, b);
  if (a.get_finite_bars() != b.get_finite_bars())
    norm.add(compute_finite_distance(smaller.get_finite_bars(), larger.get_finite_bars(), options));
  return norm.get_value();
}

}  // namespace ballast
