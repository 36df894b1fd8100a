#include <ballast/core/summation.hpp>
#include <ballast/learning/boosting_problem.hpp>
#include <ballast/learning/predictor.hpp>
#include <ballast/statistics/splits.hpp>

#include <algorithm>

namespace ballast {

DoubleVector BoostingProblem::compute_mean_targets(std::span<const RowIndex> rows) const {
  DoubleVector means(objective.get_output_count());
  double total_weight = 0;
  for (const RowIndex row : rows) {
    total_weight += weights[row];
    const size_t k = means.size() > 1 ? static_cast<size_t>(targets[row]) : 0;
    means[k] += weights[row] * objective.encode_target(targets[row], k);
  }
  for (double& mean : means) mean /= total_weight;
  return means;
}

void BoostingProblem::append_prediction(size_t row, std::span<const double> raw_scores,
                                        HeldOutPredictions& held_out) const {
  held_out.raw_scores.append_range(raw_scores);
  held_out.targets.push_back(targets[row]);
  held_out.weights.push_back(weights[row]);
}

BoostingProblem make_boosting_problem(const TrainingSet& training_set,
                                      std::span<const double> class_weights) {
  BoostingProblem problem{Objective(training_set.class_count), training_set.targets,
                          DoubleVector(training_set.size(), 1), training_set.groups,
                          training_set.replay_log};
  for (size_t row = 0; row < training_set.size() && !class_weights.empty(); ++row)
    problem.weights[row] = class_weights[training_set.get_class_index(row)];
  for (size_t row = 0; row < training_set.item_weights.size(); ++row)
    problem.weights[row] *= training_set.item_weights[row];
  // Normalise the weights to mean 1, so that the regularisation does not depend on their scale.
  const double mean_weight =
      sum_sequentially(problem.weights) / static_cast<double>(training_set.size());
  for (double& weight : problem.weights) weight /= mean_weight;
  if (problem.groups.empty()) problem.groups = make_iota(training_set.size());
  return problem;
}

std::vector<RowSplit> make_row_folds(const BoostingProblem& problem, size_t fold_count, Seed seed) {
  std::vector<LabelledItem> labelled_items;
  for (size_t row = 0; row < problem.targets.size(); ++row) {
    const auto stratum =
        problem.objective.get_class_count() == 0 ? 0 : static_cast<size_t>(problem.targets[row]);
    labelled_items.push_back({row, stratum, problem.groups[row]});
  }
  std::vector<RowSplit> folds;
  for (const Split& split : make_stratified_folds(labelled_items, fold_count, seed)) {
    if (split.train.empty() || split.test.empty()) continue;
    folds.push_back(
        {{split.train.begin(), split.train.end()}, {split.test.begin(), split.test.end()}});
  }
  return folds;
}

}  // namespace ballast
