#include <ballast/regions/shape_operations.hpp>
#include <ballast/report/point_sample.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

// Priority sampling (Duffield, Lund and Thorup): keeps the points with the largest importance / u,
// where u is uniform in (0, 1].
void add_sample(Measure& sample, const Measure& measure, Kind kind, size_t max_point_count,
                Seed seed) {
  struct Candidate {
    double priority;
    double importance;
    size_t index;
  };
  Random random(seed);
  std::vector<Candidate> candidates;
  for (size_t i = 0; i < measure.size(); ++i) {
    const auto point = measure.get_point(i);
    const bool is_finite = std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
    if (!is_finite || measure.weights[i] <= 0) continue;
    const double length = !is_diagram(kind) ? 1 : point[1] - (kind == Kind::diagram ? point[0] : 0);
    const double importance = std::max(measure.weights[i] * std::abs(length), 1e-100);
    candidates.push_back({importance / (1 - random.uniform()), importance, i});
  }
  double threshold = 0;
  if (candidates.size() > max_point_count) {
    const auto first_excluded = candidates.begin() + checked_cast<std::ptrdiff_t>(max_point_count);
    std::ranges::nth_element(candidates, first_excluded, std::greater(), &Candidate::priority);
    threshold = first_excluded->priority;
    candidates.resize(max_point_count);
    std::ranges::sort(candidates, {}, &Candidate::index);
  }
  for (const auto& [priority, importance, i] : candidates)
    sample.add(measure.get_point(i), measure.weights[i] * std::max(1.0, threshold / importance));
}

Measure sample_near_region(const Measure& measure, Kind kind, const Region& region,
                           std::span<const size_t> axes, size_t max_point_count, Seed seed) {
  std::vector<Interval> other_sides;
  for (size_t axis = 0; axis < measure.dimension; ++axis) {
    const Interval side = project_region(region, axis);
    if (side.is_bounded() && !std::ranges::contains(axes, axis))
      other_sides.push_back({axis, side.low, side.high});
  }
  std::vector<Interval> sides;
  for (const size_t axis : axes) sides.push_back(project_region(region, axis));
  const DoubleVector weights = apply_weighting(measure, kind, region.weighting);
  std::vector strata(3, Measure{axes.size()});
  for (size_t i = 0; i < measure.size(); ++i) {
    const auto point = measure.get_point(i);
    if (std::ranges::any_of(other_sides, [&](const Interval& side) {
          return point[side.axis] < side.low || point[side.axis] > side.high;
        }))
      continue;
    size_t stratum = 0;
    for (size_t a = 0; a < axes.size(); ++a) {
      const double distance =
          std::max(sides[a].low - point[axes[a]], point[axes[a]] - sides[a].high);
      if (distance > 0)
        stratum =
            std::max<size_t>(stratum, distance > 1.5 * (sides[a].high - sides[a].low) ? 2 : 1);
    }
    for (const size_t axis : axes) strata[stratum].coordinates.push_back(point[axis]);
    strata[stratum].weights.push_back(weights[i]);
  }
  Measure sample{axes.size()};
  for (size_t s = 0; s < strata.size(); ++s)
    add_sample(sample, strata[s], Kind::cloud, max_point_count, seed.with(s));
  return sample;
}

}  // namespace ballast
