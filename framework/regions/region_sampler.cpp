#include <ballast/core/threads.hpp>
#include <ballast/measure/covariates.hpp>
#include <ballast/measure/outliers.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/grid_lines.hpp>
#include <ballast/regions/region_sampler.hpp>
#include <ballast/regions/shape_operations.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

namespace ballast {
namespace {

constexpr size_t grid_refinement_factor = 4;
constexpr size_t balls_per_centre = 5;
constexpr double window_probability = 0.7;
// The number of points from which ball radii are estimated.
constexpr size_t radius_sample_size = 500;

// Returns the half-line beyond the gap on each side of `inliers` that has outliers.
std::vector<Interval> find_outlier_intervals(size_t axis, const DoubleVector& sorted_values,
                                             ValueRange inliers) {
  std::vector<Interval> intervals;
  if (const auto first = std::ranges::lower_bound(sorted_values, inliers.low);
      first != sorted_values.begin())
    intervals.push_back({axis, -infinity, std::midpoint(*(first - 1), *first)});
  if (const auto end = std::ranges::upper_bound(sorted_values, inliers.high);
      end != sorted_values.end())
    intervals.push_back({axis, std::midpoint(*(end - 1), *end), infinity});
  return intervals;
}

// Positions 0 and lines.size() + 1 denote -infinity and +infinity.
double get_grid_line(const DoubleVector& lines, size_t position) {
  return position == 0 ? -infinity : position > lines.size() ? infinity : lines[position - 1];
}

size_t find_grid_position(const DoubleVector& lines, double value) {
  return value == infinity ? lines.size() + 1
                           : std::ranges::upper_bound(lines, value) - lines.begin();
}

// Samples an interval that contains `contained_value`. A bounded result is made unbounded at one
// end with probability `unbounded_probability`.
Interval sample_interval(size_t axis, const DoubleVector& lines, double contained_value,
                         double unbounded_probability, Random& random) {
  const size_t cell = find_grid_position(lines, contained_value);
  size_t low = cell == 0 ? 0 : 1 + random.uniform_index(cell);
  size_t high = cell + 1 + random.uniform_index(lines.size() - cell);
  if (low > 0 && high <= lines.size() && random.uniform() < unbounded_probability) {
    if (random.uniform_index(2) == 0) {
      low = 0;
    } else {
      high = lines.size() + 1;
    }
  }
  return {axis, get_grid_line(lines, low), get_grid_line(lines, high)};
}

template <class T>
const T& sample_element(const std::vector<T>& values, Random& random) {
  return values[random.uniform_index(values.size())];
}

// Removes duplicate regions and groups the rest by channel and weighting. The random order within a
// group is preserved: ties are broken by lowest index, which must not favour the most extreme
// region.
void deduplicate_and_group(std::vector<Region>& regions) {
  std::set<std::tuple<size_t, Weighting, size_t, DoubleVector>> seen;
  std::map<std::pair<size_t, Weighting>, std::vector<Region>> groups;
  for (Region& region : regions) {
    if (seen.emplace(region.channel, region.weighting, region.shape.index(), get_parameters(region))
            .second) {
      groups[{region.channel, region.weighting}].push_back(std::move(region));
    }
  }
  regions.clear();
  for (auto& [group_key, group_regions] : groups)
    std::ranges::move(group_regions, std::back_inserter(regions));
}

}  // namespace

std::vector<Box> make_infinite_bar_boxes(DoubleVector births) {
  constexpr size_t half_line_count = 48;
  constexpr size_t interval_end_count = 8;
  std::ranges::sort(births);
  const ValueRange inliers = find_inlier_range(births);
  const Interval infinite_death{1, infinity, infinity};
  std::vector<Box> boxes{Box{{infinite_death}}};
  const auto add_box = [&](double low, double high) {
    boxes.push_back(Box{{Interval{0, low, high}, infinite_death}});
  };
  for (const double line : make_grid_lines(births, inliers, half_line_count)) {
    add_box(-infinity, line);
    add_box(line, infinity);
  }
  const DoubleVector endpoints = make_grid_lines(births, inliers, interval_end_count);
  for (size_t high = 1; high < endpoints.size(); ++high) {
    for (size_t low = 0; low < high; ++low) add_box(endpoints[low], endpoints[high]);
  }
  return boxes;
}

RegionSampler::RegionSampler(const RegionSpace& space, std::span<const Measure> samples,
                             const RegionSamplerOptions& options)
    : space_(space), samples_(samples), options_(options), grids_(samples.size()) {
  for (size_t channel = 0; channel < samples.size(); ++channel) {
    const Measure& sample = samples[channel];
    if (sample.size() == 0 || is_categorical(space.channels[channel])) continue;
    Grid& grid = grids_[channel];
    grid.coarse_lines.resize(sample.dimension);
    grid.fine_lines.resize(sample.dimension);
    // There are far fewer intervals in one dimension than boxes in two, so the grid can be finer.
    const size_t line_count = options.grid_line_count * (sample.dimension == 1 ? 2 : 1);
    grid.outlier_intervals.resize(sample.dimension);
    parallel_for(sample.dimension, [&](size_t axis) {
      const DoubleVector values = extract_column(sample, axis);
      DoubleVector sorted_values;
      for (const Index i : argsort(values)) sorted_values.push_back(values[i]);
      const ValueRange inliers = find_inlier_range(sorted_values);
      grid.outlier_intervals[axis] = find_outlier_intervals(axis, sorted_values, inliers);
      grid.coarse_lines[axis] = make_grid_lines(sorted_values, inliers, line_count);
      grid.fine_lines[axis] =
          make_grid_lines(sorted_values, inliers, grid_refinement_factor * line_count);
    });
    for (size_t axis = 0; axis < sample.dimension; ++axis) {
      const bool is_window =
          std::ranges::contains(options.window_axis_names, space.channels[channel].axes[axis]);
      if (!grid.coarse_lines[axis].empty()) {
        (is_window ? grid.window_axes : grid.free_axes).push_back(axis);
      } else if (is_diagram(space.channels[channel].kind) && sample.get_point(0)[axis] == 0) {
        // An explicit bound birth <= 0, as in H0, lets a box limit the filtration scale that it
        // depends on.
        grid.base_box.intervals.push_back({axis, -infinity, 0});
      }
    }
    if (grid.free_axes.empty()) std::swap(grid.free_axes, grid.window_axes);
  }
}

Box RegionSampler::sample_box(size_t channel, Random& random) const {
  const Grid& grid = grids_[channel];
  const Measure& sample = samples_[channel];
  const size_t free_axis_count = grid.free_axes.size();
  const size_t max_axis_count = std::min(options_.max_bounded_axes, free_axis_count);
  const size_t bounded_axis_count = free_axis_count <= 2 && random.uniform_index(5) > 0
                                        ? max_axis_count
                                        : 1 + random.uniform_index(max_axis_count);
  // With up to two free axes a box may lie anywhere. With more, a random box would usually be
  // empty, so it is anchored at a sample point.
  const bool is_anchored = free_axis_count > 2 || random.uniform_index(2) == 0;
  const auto anchor = sample.get_point(random.uniform_index(sample.size()));
  Box box = grid.base_box;
  const auto bound_axis = [&](size_t axis, bool contains_anchor, double unbounded_probability) {
    const DoubleVector& lines = grid.coarse_lines[axis];
    const double contained_value =
        contains_anchor ? anchor[axis]
                        : get_grid_line(lines, random.uniform_index(lines.size() + 1));
    box.intervals.push_back(
        sample_interval(axis, lines, contained_value, unbounded_probability, random));
  };
  for (const size_t a : random.sample_indices(bounded_axis_count, free_axis_count))
    bound_axis(grid.free_axes[a], is_anchored, free_axis_count > 2 ? 0.7 : 0.4);
  for (const size_t axis : grid.window_axes) {
    if (random.uniform() < window_probability) bound_axis(axis, true, 0.2);
  }
  std::ranges::sort(box.intervals, {}, &Interval::axis);
  return box;
}

// The balls contain between about 1/400 and 1/2 of the points.
std::vector<Ball> RegionSampler::sample_concentric_balls(const DoubleVector& centre, size_t channel,
                                                         Random& random) const {
  const Measure& sample = samples_[channel];
  DoubleVector distances;
  for (const size_t i : random.sample_indices(radius_sample_size, sample.size())) {
    distances.push_back(compute_squared_distance(sample.get_point(i), centre));
  }
  std::vector<Ball> balls;
  auto end = distances.end();
  for (size_t step = 0; step < balls_per_centre; ++step) {
    const double quantile = 0.5 * std::pow(0.35, static_cast<double>(step) + random.uniform());
    const auto boundary = distances.begin() + static_cast<std::ptrdiff_t>(
                                                  quantile * static_cast<double>(distances.size()));
    std::nth_element(distances.begin(), boundary, end);
    end = boundary + 1;
    // Slightly beyond the boundary point, so that its membership does not depend on rounding.
    balls.push_back(
        {centre, space_.transforms[channel].round_up_radius(1.001 * std::sqrt(*boundary))});
  }
  return balls;
}

std::vector<Region> RegionSampler::sample_coarse_regions(Seed seed) const {
  // A channel's fraction of the regions is proportional to its number of axes and axis pairs,
  // counting at most 8 axes.
  const auto compute_channel_weight = [&](size_t channel) {
    const size_t axis_count = std::min<size_t>(grids_[channel].free_axes.size(), 8);
    return axis_count * (axis_count + 1) / 2;
  };
  std::vector<Region> regions;
  size_t total_weight = 0;
  for (size_t channel = 0; channel < grids_.size(); ++channel) {
    if (is_categorical(space_.channels[channel]) || is_covariate(space_.channels[channel]))
      continue;
    for (const Weighting weighting : options_.weightings) {
      if (weighting == Weighting::persistence && !is_diagram(space_.channels[channel].kind))
        continue;
      regions.push_back({channel, Box{}, weighting});  // the total mass
      total_weight += compute_channel_weight(channel);
    }
  }
  std::vector<std::vector<Region>> sampled_regions(regions.size());
  parallel_for(regions.size(), [&](size_t v) {
    const auto& [channel, unbounded_box, weighting] = regions[v];
    if (compute_channel_weight(channel) == 0) return;
    Random random(seed.with(v));
    for (size_t remaining_count =
             ceil_div(options_.box_count * compute_channel_weight(channel), total_weight);
         remaining_count > 0; --remaining_count) {
      sampled_regions[v].push_back({channel, sample_box(channel, random), weighting});
    }
    // Outliers may be signal, and few random boxes would isolate them.
    for (const Interval& interval : grids_[channel].outlier_intervals | std::views::join) {
      if (options_.box_count > 0)
        sampled_regions[v].push_back({channel, Box{{interval}}, weighting});
    }
    for (size_t remaining_count = ceil_div(options_.ball_count * compute_channel_weight(channel),
                                           total_weight * balls_per_centre);
         remaining_count > 0; --remaining_count) {
      const auto centre =
          samples_[channel].get_point(random.uniform_index(samples_[channel].size()));
      for (Ball& ball : sample_concentric_balls({centre.begin(), centre.end()}, channel, random)) {
        sampled_regions[v].push_back({channel, std::move(ball), weighting});
      }
    }
  });
  for (auto& group_regions : sampled_regions)
    std::ranges::move(group_regions, std::back_inserter(regions));
  // A covariate has one point per item, so the half-lines of its grid express every interval.
  for (size_t channel = 0; channel < grids_.size(); ++channel) {
    if (!is_covariate(space_.channels[channel]) || grids_[channel].coarse_lines.empty()) continue;
    for (const double line : grids_[channel].coarse_lines.front())
      regions.push_back({channel, Box{{Interval{0, line, infinity}}}});
    for (const Interval& interval : grids_[channel].outlier_intervals.front())
      regions.push_back({channel, Box{{interval}}});
  }
  deduplicate_and_group(regions);
  return regions;
}

// Perturbs the endpoints of `box`, and may bound one more free axis.
Box RegionSampler::perturb_box(Box box, size_t channel, Random& random) const {
  const Grid& grid = grids_[channel];
  for (Interval& interval : box.intervals) {
    if (grid.fine_lines.empty() || grid.fine_lines[interval.axis].empty() ||
        interval.low == infinity)
      continue;
    const DoubleVector& lines = grid.fine_lines[interval.axis];
    const auto max_position = static_cast<double>(lines.size() + 1);
    const auto perturb_endpoint = [&](double endpoint) {
      if (std::isinf(endpoint) && random.uniform_index(4) > 0) return endpoint;
      const double position = static_cast<double>(find_grid_position(lines, endpoint)) +
                              random.normal() * std::max(1.0, max_position / 20);
      return get_grid_line(
          lines, static_cast<size_t>(std::clamp(std::round(position), 0.0, max_position)));
    };
    const Interval shifted{interval.axis, perturb_endpoint(interval.low),
                           perturb_endpoint(interval.high)};
    if (shifted.low < shifted.high) interval = shifted;
  }
  if (!grid.free_axes.empty() && random.uniform_index(2) == 0) {
    const size_t axis = sample_element(grid.free_axes, random);
    if (!std::ranges::contains(box.intervals, axis, &Interval::axis)) {
      const double contained_value =
          samples_[channel].get_point(random.uniform_index(samples_[channel].size()))[axis];
      box.intervals.push_back(
          sample_interval(axis, grid.coarse_lines[axis], contained_value, 1, random));
      std::ranges::sort(box.intervals, {}, &Interval::axis);
    }
  }
  return box;
}

std::vector<Region> RegionSampler::sample_refined_regions(std::span<const Region> regions,
                                                          std::span<const double> scores,
                                                          size_t count, Seed seed) const {
  DoubleVector cumulative_scores(scores.size());
  std::partial_sum(scores.begin(), scores.end(), cumulative_scores.begin());
  if (cumulative_scores.empty() || cumulative_scores.back() <= 0) return {};
  Random random(seed);
  std::vector<Region> perturbed_regions;
  while (perturbed_regions.size() < count) {
    const size_t region_index =
        std::ranges::upper_bound(cumulative_scores, random.uniform() * cumulative_scores.back()) -
        cumulative_scores.begin();
    Region region = regions[std::min(region_index, regions.size() - 1)];
    if (auto* box = std::get_if<Box>(&region.shape)) {
      *box = perturb_box(*box, region.channel, random);
    } else {
      perturb_region(region, random);
    }
    perturbed_regions.push_back(std::move(region));
  }
  deduplicate_and_group(perturbed_regions);
  return perturbed_regions;
}

}  // namespace ballast
