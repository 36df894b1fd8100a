#include <ballast/core/threads.hpp>
#include <ballast/statistics/outlier_factor.hpp>

#include <algorithm>

namespace ballast {
namespace {

// Pairs of a distance and an index, in increasing order.
using NeighbourList = std::vector<std::pair<double, size_t>>;

NeighbourList list_nearest_objects(std::span<const double> distances, size_t self_index,
                                   size_t count) {
  NeighbourList neighbours;
  neighbours.reserve(distances.size());
  for (size_t i = 0; i < distances.size(); ++i) {
    if (i != self_index) neighbours.emplace_back(distances[i], i);
  }
  const auto end = neighbours.begin() + checked_cast<std::ptrdiff_t>(count);
  std::partial_sort(neighbours.begin(), end, neighbours.end());
  return {neighbours.begin(), end};
}

double compute_mean_reach(const NeighbourList& neighbours, const DoubleVector& radii) {
  double sum = 0;
  for (const auto& [distance, index] : neighbours) sum += std::max(distance, radii[index]);
  return divide_as_double(sum, neighbours.size());
}

}  // namespace

LocalOutlierFactor LocalOutlierFactor::fit(const Matrix& distances, size_t neighbour_count) {
  const size_t size = distances.row_count;
  LocalOutlierFactor factor{neighbour_count, DoubleVector(size), DoubleVector(size)};
  if (neighbour_count == 0) return factor;
  std::vector<NeighbourList> neighbours(size);
  parallel_for(size, [&](size_t i) {
    throw_if_stop_requested();
    const std::span<const double> row = distances.get_row(i);
    neighbours[i] = list_nearest_objects(row, i, neighbour_count);
    factor.radii[i] = neighbours[i].back().first;
    if (factor.radii[i] > 0) return;
    double gap = infinity;
    for (const double distance : row) gap = distance > 0 ? std::min(gap, distance) : gap;
    if (gap < infinity)
      factor.radii[i] = gap * divide_as_double(neighbour_count, std::ranges::count(row, 0.0));
  });
  for (size_t i = 0; i < size; ++i)
    factor.mean_reaches[i] = compute_mean_reach(neighbours[i], factor.radii);
  return factor;
}

double LocalOutlierFactor::compute_score(std::span<const double> distances,
                                         size_t self_index) const {
  const NeighbourList neighbours = list_nearest_objects(distances, self_index, neighbour_count);
  const double reach = compute_mean_reach(neighbours, radii);
  if (neighbours.empty() || reach == 0) return 1;
  double sum = 0;
  for (const auto& [distance, index] : neighbours) sum += reach / mean_reaches[index];
  return divide_as_double(sum, neighbours.size());
}

}  // namespace ballast
