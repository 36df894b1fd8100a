#include <ballast/measure/sorting.hpp>
#include <ballast/topology/diagram.hpp>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ballast {
namespace {

void sort_by(double FiltrationBar::* field, std::span<FiltrationBar> bars) {
  if (std::ranges::is_sorted(bars, {}, field)) return;
  if (bars.size() == 2) return std::swap(bars[0], bars[1]);
  std::vector<double> keys(bars.size());
  std::ranges::transform(bars, keys.begin(), field);
  const Bars unsorted(bars.begin(), bars.end());
  std::ranges::transform(argsort(keys), bars.begin(), [&](Index i) { return unsorted[i]; });
}

// Sorts `bars` by `field`, and calls `visit` on each run whose consecutive values differ by at most
// `tolerance`.
template <class Visitor>
void for_each_run(double FiltrationBar::* field, std::span<FiltrationBar> bars, double tolerance,
                  const Visitor& visit) {
  if (bars.size() > 1) sort_by(field, bars);
  for (size_t begin = 0, end = 1; begin < bars.size(); begin = end++) {
    while (end < bars.size() && bars[end].*field <= bars[end - 1].*field + tolerance) ++end;
    visit(bars.subspan(begin, end - begin));
  }
}

double compute_max_finite_magnitude(std::span<const double> values) {
  double magnitude = 0;
  for (const double value : values) {
    if (std::abs(value) > magnitude && std::isfinite(value)) magnitude = std::abs(value);
  }
  return magnitude;
}

}  // namespace

Measure make_diagram(Bars bars, double tolerance, ZeroLengthBars zero_length_bars) {
  if (zero_length_bars == ZeroLengthBars::drop) {
    std::erase_if(bars, [&](const FiltrationBar& bar) { return bar.has_zero_length(tolerance); });
  }
  Measure diagram{2};
  diagram.coordinates.resize(2 * bars.size());
  diagram.weights.resize(bars.size());
  size_t point_count = 0;
  const auto add_point = [&](double birth, std::span<const FiltrationBar> equal_bars) {
    diagram.coordinates[2 * point_count] = birth;
    diagram.coordinates[2 * point_count + 1] = equal_bars.front().death;
    double multiplicity = 0;
    for (const FiltrationBar& bar : equal_bars) multiplicity += bar.multiplicity;
    diagram.weights[point_count++] = multiplicity;
  };
  for_each_run(&FiltrationBar::birth, bars, tolerance, [&](std::span<FiltrationBar> run) {
    const double birth = run.front().birth;
    if (run.size() == 1) return add_point(birth, run);
    for_each_run(&FiltrationBar::death, run, tolerance,
                 [&](std::span<FiltrationBar> equal_bars) { add_point(birth, equal_bars); });
  });
  diagram.coordinates.resize(2 * point_count);
  diagram.weights.resize(point_count);
  diagram.coordinates.shrink_to_fit();
  diagram.weights.shrink_to_fit();
  return diagram;
}

Diagrams make_diagrams(std::vector<Bars> bars, double tolerance) {
  Diagrams diagrams;
  for (Bars& dimension_bars : bars)
    diagrams.push_back(make_diagram(std::move(dimension_bars), tolerance));
  return diagrams;
}

size_t find_diagram_point(const FiltrationBar& bar, const Measure& diagram) {
  // `make_diagram` replaced each value by the minimum of its run, so search by birth first, then by
  // death.
  const auto find_last_at_most = [&](double birth, double death) {
    const auto is_at_most = [&](size_t i) {
      return std::pair(diagram.get_point(i)[0], diagram.get_point(i)[1]) <= std::pair(birth, death);
    };
    const auto point_indices = std::views::iota(size_t{0}, diagram.size());
    const auto end = std::ranges::partition_point(point_indices, is_at_most);
    if (end == point_indices.begin())
      throw std::logic_error("the diagram has no point for the given bar");
    return *(end - 1);
  };
  return find_last_at_most(diagram.get_point(find_last_at_most(bar.birth, infinity))[0], bar.death);
}

double compute_rounding_tolerance(std::span<const double> values) {
  return 16 * std::numeric_limits<double>::epsilon() * compute_max_finite_magnitude(values);
}

double normalise_scale(Measure& cloud) {
  const double magnitude = compute_max_finite_magnitude(cloud.coordinates);
  const double scale = std::isnormal(magnitude) ? std::ldexp(1.0, std::ilogb(magnitude)) : 1;
  for (double& coordinate : cloud.coordinates) coordinate /= scale;
  return scale;
}

void snap_values(std::span<double> values, double tolerance) {
  double previous = -infinity;
  double cluster_minimum = -infinity;
  for (const Index i : argsort(values)) {
    if (values[i] > previous + tolerance) cluster_minimum = values[i];
    previous = std::exchange(values[i], cluster_minimum);
  }
}

}  // namespace ballast
