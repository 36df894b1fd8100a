#pragma once

#include <ballast/learning/adaboost.hpp>
#include <ballast/learning/region_predictor.hpp>
#include <ballast/learning/split_search.hpp>

namespace ballast {

enum class MulticlassStrategy { one_versus_one, one_versus_all };

/// One binary subproblem of a multiclass problem, and the stumps that AdaBoost fitted to it.
struct BinaryProblem {
  size_t positive_class = 0;
  size_t negative_class = 0;  ///< Equal to the class count in a one-versus-all problem.
  std::vector<WeightedStump> stumps;
};

/// The training rows of a binary problem.
struct BinaryProblemRows {
  std::vector<RowIndex> rows;
  std::vector<int> labels;  ///< +1 or -1
  Seed seed;
  ReplayLog replay_log;
};

/// A weak learner that takes the rows of the binary problem as an argument.
using BinaryProblemLearner = std::function<std::optional<WeakClassifier>(
    const BinaryProblemRows&, std::span<const double> weights, size_t round_index)>;

/// Runs Algorithm 1 over `columns`, on the entries of `problem_rows` at `subsample_indices`.
/// `regions` has the region of each column of `matrix`. The result's `is_above` covers all of
/// `problem_rows`.
std::optional<WeakClassifier> fit_weak_classifier(const BinnedFeatureMatrix& matrix,
                                                  std::span<const Region> regions,
                                                  std::span<const size_t> columns,
                                                  const BinaryProblemRows& problem_rows,
                                                  std::span<const size_t> subsample_indices,
                                                  std::span<const double> weights);

/// An AdaBoost classifier over decision stumps. The margin of a binary problem is the weighted sum
/// of its stumps' predictions divided by the sum of their alphas, in [-1, 1]. In one-versus-all and
/// binary classification, a class's score is its margin. In one-versus-one, it is the class's vote
/// count, and the margins break ties.
class AdaBoostModel : public RegionPredictor {
 public:
  static constexpr const char* kind = "votes";

  /// Exact ties go to the class with the larger entry in `class_sizes`.
  AdaBoostModel(RegionSpace space, std::vector<BinaryProblem> problems, DoubleVector class_sizes,
                size_t round_count);
  static AdaBoostModel load(const DataTree& tree);

  /// Runs AdaBoost on each binary problem.
  static AdaBoostModel fit(const TrainingSet& training_set, RegionSpace space,
                           MulticlassStrategy multiclass, size_t round_count,
                           const BinaryProblemLearner& weak_learner);

  [[nodiscard]] Prediction predict(const Item& item, bool is_staged) const override;
  [[nodiscard]] size_t get_round_count() const override { return round_count_; }
  [[nodiscard]] size_t get_class_count() const override { return class_sizes_.size(); }

  [[nodiscard]] bool is_probabilistic() const override { return false; }
  [[nodiscard]] DataTree save() const override;

  /// There is one region per stump, ordered by binary problem.
  [[nodiscard]] std::vector<RegionImportance> compute_importances() const override;
  [[nodiscard]] Attribution compute_attribution(const Item& item,
                                                size_t class_index) const override;

  [[nodiscard]] const std::vector<BinaryProblem>& get_problems() const { return problems_; }

 private:
  [[nodiscard]] bool is_one_versus_one(const BinaryProblem& problem) const {
    return get_class_count() > 2 && problem.negative_class < get_class_count();
  }
  /// Returns the score contribution of a margin of 1. In one-versus-one, a class's weighted margins
  /// sum to less than half a vote.
  [[nodiscard]] double get_margin_weight(const BinaryProblem& problem) const {
    return is_one_versus_one(problem) ? divide_as_double(1, 2 * get_class_count()) : 1;
  }
  [[nodiscard]] Prediction aggregate_margins(std::span<const double> margins) const;

  std::vector<BinaryProblem> problems_;
  DoubleVector class_sizes_;
  size_t round_count_;
};

}  // namespace ballast
