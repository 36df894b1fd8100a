#include <ballast/measure/outliers.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/regions/centres.hpp>
#include <ballast/regions/kernels.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr int lloyd_iteration_count = 8;

/// Tracks the nearest centre of each sample point, among the centres added so far.
class ClusterAssignment {
 public:
  ClusterAssignment(const Measure& sample, const CoordinateTransform& transform)
      : transform_(transform) {
    points_.pack(sample, transform);
    nearest_centres_.resize(points_.padded_size);
    reset();
  }

  void reset() {
    squared_distances_.assign(points_.padded_size, std::numeric_limits<float>::max());
  }

  void add_centre(const DoubleVector& centre, size_t centre_index) {
    update_nearest_centres(points_, transform_.apply(centre),
                           checked_cast<std::int32_t>(centre_index), squared_distances_,
                           nearest_centres_);
  }

  [[nodiscard]] size_t get_nearest_centre(size_t point_index) const {
    return nearest_centres_[point_index];
  }

  /// Samples a point index with probability proportional to its squared distance from the nearest
  /// centre. Returns the point count if every point is a centre.
  size_t sample_next_centre(Random& random) const {
    const std::span distances(squared_distances_.data(), points_.size);
    // Summing in blocks avoids one long dependency chain of additions.
    constexpr size_t block_size = 64;
    DoubleVector cumulative_sums(ceil_div(distances.size(), block_size) + 1);
    for (size_t r = 0; r + 1 < cumulative_sums.size(); ++r) {
      const auto block = distances.subspan(r * block_size,
                                           std::min(block_size, distances.size() - r * block_size));
      cumulative_sums[r + 1] =
          cumulative_sums[r] + std::ranges::fold_left(block, 0.0F, std::plus());
    }
    const double target = random.uniform() * cumulative_sums.back();
    const size_t chosen_block =
        std::ranges::upper_bound(cumulative_sums, target) - cumulative_sums.begin() - 1;
    size_t chosen_index = distances.size();
    double sum = cumulative_sums[chosen_block];
    for (size_t i = chosen_block * block_size; i < distances.size() && sum <= target; ++i) {
      if (distances[i] > 0) chosen_index = i;
      sum += distances[i];
    }
    return chosen_index;
  }

 private:
  const CoordinateTransform& transform_;
  PackedPoints points_;
  std::vector<float> squared_distances_;
  std::vector<std::int32_t> nearest_centres_;
};

void update_centres(const Measure& sample, const ClusterAssignment& assignment,
                    std::vector<DoubleVector>& centres) {
  // Accumulates offsets from the old centre, so that the mean of identical points is exact.
  DoubleVector offsets(centres.size() * sample.dimension);
  DoubleVector cluster_sizes(centres.size());
  for (size_t i = 0; i < sample.size(); ++i) {
    const size_t c = assignment.get_nearest_centre(i);
    ++cluster_sizes[c];
    for (size_t a = 0; a < sample.dimension; ++a) {
      offsets[c * sample.dimension + a] += sample.get_point(i)[a] - centres[c][a];
    }
  }
  for (size_t c = 0; c < centres.size(); ++c) {
    for (size_t a = 0; a < sample.dimension && cluster_sizes[c] > 0; ++a) {
      centres[c][a] += offsets[c * sample.dimension + a] / cluster_sizes[c];
    }
  }
}

bool is_within_tuple_limit(size_t level_count, size_t axis_count, size_t max_tuple_count) {
  size_t tuple_count = 1;
  for (size_t a = 0; a < axis_count && tuple_count <= max_tuple_count; ++a)
    tuple_count *= level_count;
  return tuple_count <= max_tuple_count;
}

// Returns whether the squared distances between `points` are finite in single precision.
bool is_representable(const Measure& points, const CoordinateTransform& transform) {
  for (size_t i = 0; i < points.coordinates.size(); ++i) {
    if (std::abs(transform.apply(i % points.dimension, points.coordinates[i])) > 1e15F)
      return false;
  }
  return true;
}

}  // namespace

std::vector<DoubleVector> run_k_means(const Measure& sample, const CoordinateTransform& transform,
                                      size_t centre_count, Seed seed) {
  Random random(seed);
  ClusterAssignment assignment(sample, transform);
  std::vector<DoubleVector> centres;
  for (size_t point_index = random.uniform_index(sample.size());
       point_index < sample.size() && centres.size() < centre_count;
       point_index = assignment.sample_next_centre(random)) {
    centres.emplace_back(sample.get_point(point_index).begin(),
                         sample.get_point(point_index).end());
    assignment.add_centre(centres.back(), centres.size() - 1);
  }
  if (centres.empty()) return centres;
  for (int iteration = 1;; ++iteration) {
    update_centres(sample, assignment, centres);
    if (iteration == lloyd_iteration_count) return centres;
    assignment.reset();
    for (size_t c = 0; c < centres.size(); ++c) assignment.add_centre(centres[c], c);
  }
}

std::vector<std::vector<size_t>> make_level_tuples(size_t level_count, size_t axis_count,
                                                   size_t max_tuple_count, Seed seed) {
  Random random(seed);
  std::vector<std::vector<size_t>> tuples;
  std::vector<size_t> tuple(axis_count);
  if (!is_within_tuple_limit(level_count, axis_count, max_tuple_count)) {
    while (tuples.size() < max_tuple_count) {
      std::ranges::generate(tuple, [&] { return random.uniform_index(level_count); });
      tuples.push_back(tuple);
    }
    return tuples;
  }
  for (;;) {
    tuples.push_back(tuple);
    size_t axis = 0;
    for (; axis < axis_count && ++tuple[axis] == level_count; ++axis) tuple[axis] = 0;
    if (axis == axis_count) return tuples;
  }
}

std::vector<DoubleVector> make_grid_centres(const Measure& sample, size_t centre_count, Seed seed) {
  if (sample.size() == 0) return {};
  const auto [low, high] = compute_bounding_box(sample);
  std::vector<size_t> varying_axes;
  for (size_t a = 0; a < sample.dimension; ++a) {
    if (high[a] > low[a]) varying_axes.push_back(a);
  }
  size_t cells_per_axis = 2;
  while (cells_per_axis < centre_count &&
         is_within_tuple_limit(cells_per_axis + 1, varying_axes.size(), centre_count))
    ++cells_per_axis;
  std::vector<DoubleVector> centres;
  for (const auto& tuple :
       make_level_tuples(cells_per_axis, varying_axes.size(), centre_count, seed)) {
    DoubleVector& centre =
        centres.emplace_back(sample.get_point(0).begin(), sample.get_point(0).end());
    for (size_t s = 0; s < tuple.size(); ++s) {
      const size_t a = varying_axes[s];
      centre[a] =
          std::lerp(low[a], high[a], divide_as_double(2 * tuple[s] + 1, 2 * cells_per_axis));
    }
  }
  return centres;
}

std::vector<ShellCentres> select_centres(const Measure& sample,
                                         const CoordinateTransform& transform, CentreLayout layout,
                                         size_t centre_count, Seed seed) {
  std::vector<Measure> shells = split_into_shells(sample);
  while (shells.size() > 1 && !is_representable(shells.back(), transform)) shells.pop_back();
  std::vector<ShellCentres> shell_centres(shells.size());
  size_t outlier_centre_count = 0;
  for (size_t s = shells.size() - 1; s > 0; --s) {
    const size_t budget = (centre_count / 4 - outlier_centre_count) / s;
    shell_centres[s].centres =
        run_k_means(shells[s], CoordinateTransform::from_sample(shells[s]), budget, seed.with(s));
    outlier_centre_count += shell_centres[s].centres.size();
  }
  shell_centres[0].centres =
      layout == CentreLayout::k_means
          ? run_k_means(shells[0], transform, centre_count - outlier_centre_count, seed)
          : make_grid_centres(shells[0], centre_count - outlier_centre_count, seed);
  for (size_t s = 0; s < shells.size(); ++s) {
    shell_centres[s].enclosed_points = std::move(shells[s]);
    if (s > 0)
      append_points(shell_centres[s].enclosed_points, shell_centres[s - 1].enclosed_points);
  }
  return shell_centres;
}

}  // namespace ballast
