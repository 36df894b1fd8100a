#include <ballast/core/error.hpp>
#include <ballast/measure/outliers.hpp>
#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

BoundingBox compute_bounding_box(const Measure& measure) {
  BoundingBox bounds{std::vector(measure.dimension, infinity),
                     std::vector(measure.dimension, -infinity)};
  for (size_t i = 0; i < measure.size(); ++i) {
    for (size_t axis = 0; axis < measure.dimension; ++axis) {
      bounds.low[axis] = std::min(bounds.low[axis], measure.get_point(i)[axis]);
      bounds.high[axis] = std::max(bounds.high[axis], measure.get_point(i)[axis]);
    }
  }
  return bounds;
}

std::vector<double> extract_column(const Measure& measure, size_t axis) {
  std::vector<double> values(measure.size());
  for (size_t i = 0; i < measure.size(); ++i) values[i] = measure.get_point(i)[axis];
  return values;
}

void append_points(Measure& measure, const Measure& other) {
  measure.coordinates.append_range(other.coordinates);
  measure.weights.append_range(other.weights);
}

void merge_duplicate_points(Measure& measure) {
  if (measure.dimension == 0) return;
  const std::vector<double> first_coordinates = extract_column(measure, 0);
  std::vector<Index> order = argsort(first_coordinates);
  // The weight breaks ties, so that its sum does not depend on the order of the input.
  const auto is_less = [&](Index a, Index b) {
    const auto [x, y] = std::ranges::mismatch(measure.get_point(a), measure.get_point(b));
    return x != measure.get_point(a).end() ? *x < *y : measure.weights[a] < measure.weights[b];
  };
  for (auto run_begin = order.begin(); run_begin != order.end();) {
    const auto run_end = std::find_if(run_begin, order.end(), [&](Index i) {
      return first_coordinates[i] > first_coordinates[*run_begin];
    });
    if (!std::is_sorted(run_begin, run_end, is_less)) std::sort(run_begin, run_end, is_less);
    run_begin = run_end;
  }

  Measure merged{measure.dimension};
  merged.coordinates.reserve(measure.coordinates.size());
  merged.weights.reserve(measure.size());
  for (size_t i = 0; i < order.size(); ++i) {
    if (i > 0 && std::ranges::equal(measure.get_point(order[i]), measure.get_point(order[i - 1]))) {
      merged.weights.back() += measure.weights[order[i]];
    } else {
      merged.add(measure.get_point(order[i]), measure.weights[order[i]]);
    }
  }
  measure = std::move(merged);
}

void drop_zero_weight_points(Measure& measure) {
  if (!std::ranges::contains(measure.weights, 0.0)) return;
  Measure support{measure.dimension};
  for (size_t i = 0; i < measure.size(); ++i) {
    if (measure.weights[i] != 0) support.add(measure.get_point(i), measure.weights[i]);
  }
  measure = std::move(support);
}

void binarise_weights(Measure& measure) {
  merge_duplicate_points(measure);
  for (double& weight : measure.weights) weight = weight > 0 ? 1 : 0;
}

void append_column(Measure& measure, std::span<const double> values) {
  std::vector<double> extended_coordinates;
  extended_coordinates.reserve(measure.coordinates.size() + values.size());
  for (size_t i = 0; i < measure.size(); ++i) {
    extended_coordinates.append_range(measure.get_point(i));
    extended_coordinates.push_back(values[i]);
  }
  measure.coordinates = std::move(extended_coordinates);
  ++measure.dimension;
}

void subsample(Measure& measure, size_t max_point_count, Random& random) {
  if (measure.size() <= max_point_count) return;
  Measure sample{measure.dimension};
  for (const size_t i : random.sample_indices(max_point_count, measure.size())) {
    sample.add(measure.get_point(i), measure.weights[i]);
  }
  normalise_mass(sample);
  const double mass = measure.compute_mass();
  for (double& weight : sample.weights) weight *= mass;
  measure = std::move(sample);
}

void crop(Measure& measure, size_t max_point_count) {
  if (measure.size() <= max_point_count) return;
  const double mass = measure.compute_mass();
  measure.coordinates.resize(max_point_count * measure.dimension);
  measure.weights.resize(max_point_count);
  normalise_mass(measure);
  for (double& weight : measure.weights) weight *= mass;
}

std::vector<double> compute_means_and_stddevs(const Measure& measure) {
  std::vector<double> moments(measure.dimension, 0);
  moments.resize(2 * measure.dimension, 1);
  for (size_t axis = 0; axis < measure.dimension; ++axis) {
    const std::vector<double> all_values = extract_column(measure, axis);
    const ValueRange range = find_inlier_range(all_values);
    Measure inliers{1};
    for (size_t i = 0; i < all_values.size(); ++i) {
      if (range.contains(all_values[i])) inliers.add({all_values[i]}, measure.weights[i]);
    }
    const double mass = inliers.compute_mass();
    if (mass == 0) continue;
    const std::vector<double>& values = inliers.coordinates;
    // Accumulated relative to the first value, so that a constant axis has variance exactly 0.
    double shift = 0;
    for (size_t i = 0; i < values.size(); ++i)
      shift += inliers.weights[i] * (values[i] - values[0]);
    const double mean = moments[axis] = values[0] + shift / mass;
    double sum_of_squares = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      sum_of_squares += inliers.weights[i] * (values[i] - mean) * (values[i] - mean);
    }
    if (!std::isfinite(sum_of_squares)) {
      throw InputError("column {} has non-finite variance; apply arcsinh or log first", axis + 1);
    }
    if (sum_of_squares > 0) moments[measure.dimension + axis] = std::sqrt(sum_of_squares / mass);
  }
  return moments;
}

void standardise(Measure& measure, std::span<const double> moments) {
  const size_t dimension = measure.dimension;
  if (moments.size() != 2 * dimension) {
    throw InputError(
        "the model has {} standardisation parameters for {} columns, expected 2 per column; "
        "retrain it",
        moments.size(), dimension);
  }
  for (size_t i = 0; i < measure.size(); ++i) {
    const std::span<double> point = measure.get_point(i);
    for (size_t axis = 0; axis < dimension; ++axis) {
      point[axis] = (point[axis] - moments[axis]) / moments[dimension + axis];
    }
  }
}

}  // namespace ballast
