#include <ballast/measure/sorting.hpp>
#include <ballast/measure/transforms.hpp>
#include <ballast/representations/simd.hpp>
#include <ballast/statistics/rademacher.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

// The points of all measures, each with the index of its measure.
struct PooledPoints {
  Measure points;
  std::vector<size_t> measure_indices;
};

void update_max_abs(DoubleVector& maxima, std::span<const double> values) {
  for (size_t i = 0; i < maxima.size(); ++i) maxima[i] = std::max(maxima[i], std::abs(values[i]));
}

// Visits the points in order of distance from `centre`, so each radius costs one addition.
void sweep_radii(const PooledPoints& pooled, std::span<const double> centre, const Matrix& signs,
                 DoubleVector& maxima) {
  DoubleVector squared_distances(pooled.points.size());
  for (size_t i = 0; i < squared_distances.size(); ++i)
    squared_distances[i] = compute_squared_distance(pooled.points.get_point(i), centre);
  DoubleVector sums(signs.column_count);
  double squared_radius = 0;
  constexpr size_t signal_poll_interval = 1024;
  for (size_t step_count = 0; const Index i : argsort(squared_distances)) {
    if (squared_distances[i] == infinity) break;
    if (step_count++ % signal_poll_interval == 0) throw_if_stop_requested();
    // Equidistant points enter the ball together.
    const bool is_new_radius =
        std::exchange(squared_radius, squared_distances[i]) < squared_distances[i];
    simd::update_partial_sums(is_new_radius, pooled.points.weights[i],
                              signs.get_row(pooled.measure_indices[i]).data(), sums.data(),
                              maxima.data(), sums.size());
  }
  update_max_abs(maxima, sums);
}

}  // namespace

Matrix enumerate_signs(size_t item_count) {
  Matrix signs{item_count, size_t{1} << item_count};
  for (size_t item_index = 0; item_index < item_count; ++item_index) {
    for (size_t bits = 0; bits < signs.column_count; ++bits)
      signs.values.push_back((bits >> item_index & 1) == 0 ? 1 : -1);
  }
  return signs;
}

Matrix sample_signs(size_t item_count, size_t draw_count, Seed seed) {
  Matrix signs{item_count, draw_count, DoubleVector(item_count * draw_count)};
  Random random(seed);
  for (double& sign : signs.values) sign = random.uniform_index(2) == 0 ? 1 : -1;
  return signs;
}

Measure sample_perturbed_centres(const Measure& sample, size_t centre_count, Seed seed) {
  Measure centres{sample.dimension};
  if (sample.size() == 0) return centres;
  const BoundingBox bounding_box = compute_bounding_box(sample);
  const double width = std::sqrt(divide_as_double(
      compute_squared_distance(bounding_box.low, bounding_box.high), sample.dimension));
  Random random(seed);
  for (size_t c = 0; c < centre_count; ++c) {
    centres.add(sample.get_point(random.uniform_index(sample.size())));
    const double noise_scale = width * std::exp2(random.uniform(-5, 3));
    for (double& coordinate : centres.get_point(c)) coordinate += noise_scale * random.normal();
  }
  return centres;
}

DoubleVector compute_max_ball_correlations(const Communicator& communicator,
                                           std::span<const Measure> measures,
                                           const Measure& centres, const Matrix& signs,
                                           const ProgressCallback& on_progress) {
  PooledPoints pooled{{centres.dimension}};
  communicator.run_and_sync_errors([&] {
    for (size_t measure_index = 0; measure_index < measures.size(); ++measure_index) {
      throw_if_stop_requested();
      Measure deduplicated = measures[measure_index];
      merge_duplicate_points(deduplicated);
      append_points(pooled.points, deduplicated);
      pooled.measure_indices.resize(pooled.points.size(), measure_index);
    }
  });
  // Centres are assigned round-robin to at most 256 batches, since one row per centre could take
  // more memory than `signs`.
  const size_t batch_count = std::min<size_t>(centres.size(), 256);
  const Matrix maxima_by_batch = compute_replicated_matrix(
      communicator, batch_count,
      [&](size_t batch_index) {
        DoubleVector maxima(signs.column_count);
        for (size_t c = batch_index; c < centres.size(); c += batch_count)
          sweep_radii(pooled, centres.get_point(c), signs, maxima);
        return maxima;
      },
      on_progress);
  DoubleVector correlations(signs.column_count);
  for (size_t batch_index = 0; batch_index < batch_count; ++batch_index)
    update_max_abs(correlations, maxima_by_batch.get_row(batch_index));
  for (double& correlation : correlations)
    correlation = divide_as_double(correlation, measures.size());
  return correlations;
}

}  // namespace ballast
