#include <ballast/estimators/candidate_estimators.hpp>
#include <ballast/runner/fit_estimate.hpp>
#include <ballast/runner/memory.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {

double estimate_fit_cost(const SweepPoint& sweep_point, const Labels& labels) {
  // Binning and scanning a cell takes as long as evaluating a region on this many points.
  constexpr double cost_per_cell = 500;
  double cost_per_column = 0;
  for (const ItemMetadata& item : sweep_point.dataset->data.items)
    cost_per_column += item.cost + cost_per_cell;
  const CandidateEstimators grid(sweep_point.candidates, labels.classes);
  return cost_per_column *
         static_cast<double>(grid.fit_count * grid.estimators.front().max_feature_count);
}

Experiment::MemoryRequirement estimate_fit_memory(const SweepPoint& sweep_point,
                                                  const Labels& labels, double training_fraction) {
  const auto scale_count = [&](size_t count) {
    return static_cast<size_t>(std::ceil(training_fraction * static_cast<double>(count)));
  };
  const CandidateEstimators grid(sweep_point.candidates, labels.classes);
  MemoryEstimate max_estimate;
  size_t max_column_count = 0;
  for (size_t i = 0; i < grid.estimators.size(); ++i) {
    const Estimator& estimator = grid.estimators[i];
    max_column_count = std::max(max_column_count, estimator.max_feature_count);
    if (!estimator.estimate_memory) continue;
    DatasetSize size = estimate_dataset_size(sweep_point, sweep_point.candidates[i]);
    size.item_count = scale_count(labels.labelled_items.size());
    if (!labels.classes.empty())
      size.class_sizes = labels.count_by_class(labels.list_labelled_indices());
    std::ranges::transform(size.class_sizes, size.class_sizes.begin(), scale_count);
    const MemoryEstimate estimate = estimator.estimate_memory(size);
    max_estimate = {std::max(max_estimate.distributed_bytes, estimate.distributed_bytes),
                    std::max(max_estimate.replicated_bytes, estimate.replicated_bytes)};
  }
  // A byte per cell and half as much again while the matrix is filled, plus the thresholds.
  const size_t matrix_bytes = max_column_count * (labels.labelled_items.size() * 3 / 2 + 1024);
  // Per item: a weight or gradient and a score for each class, and one prediction per candidate.
  const size_t bytes_per_item = item_state_bytes + 32 * labels.classes.size() +
                                sizeof(double) * sweep_point.candidates.size();
  return {max_estimate + MemoryEstimate{matrix_bytes, labels.targets.size() * bytes_per_item}};
}

}  // namespace ballast
