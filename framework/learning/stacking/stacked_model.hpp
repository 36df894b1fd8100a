#pragma once

#include <ballast/learning/ensemble.hpp>
#include <ballast/learning/ridge/ridge_function.hpp>
#include <ballast/learning/sparse/sparse_model.hpp>

namespace ballast {

struct MemberSummary {
  std::string name;        ///< such as sparse, kernel_ridge or forest
  double coefficient = 0;  ///< of the member's raw scores; 0 if it takes no part in predictions
  double weight = 0;       ///< its entry of `MemberWeights::influences`
  /// The balanced accuracy or R^2 of the member's out-of-sample predictions for the training items.
  double validation_score = not_a_number;
  double p_value = not_a_number;  ///< of that score against chance
};

/// The fitted members that read the masses in the candidate regions, by their names in
/// MemberSummary.
struct StackMembers {
  std::map<std::string, RidgeFunction> ridges;
  std::map<std::string, Ensemble> tree_ensembles;
};

/// The model `ensemble`: a weighted sum of the raw scores of a sparse model, ridge and trees.
class StackedModel : public Predictor {
 public:
  static constexpr const char* kind = "ensemble";

  /// The first of `summaries` is that of `sparse`. Keeps only the `members` whose coefficient is
  /// not 0, and the `candidates` that they read.
  static StackedModel from_candidates(std::span<const Region> candidates, SparseModel sparse,
                                      StackMembers members, std::vector<MemberSummary> summaries,
                                      DoubleVector intercepts);
  static StackedModel load(const DataTree& tree);

  [[nodiscard]] Prediction predict(const Item& item, bool is_staged) const override;
  [[nodiscard]] size_t get_round_count() const override { return 1; }
  [[nodiscard]] size_t get_class_count() const override { return sparse_.get_class_count(); }
  [[nodiscard]] const Channels& get_channels() const override { return sparse_.get_channels(); }
  [[nodiscard]] bool is_probabilistic() const override { return true; }
  [[nodiscard]] DataTree save() const override;

  /// Returns the member that explanations describe. It is kept even if its weight is 0.
  [[nodiscard]] const SparseModel& get_sparse_member() const { return sparse_; }
  /// The sparse member is the first.
  [[nodiscard]] const std::vector<MemberSummary>& get_members() const { return summaries_; }
  /// Returns the regions of the other members.
  [[nodiscard]] const std::vector<Region>& get_shared_regions() const { return regions_; }

 private:
  StackedModel(std::vector<Region> regions, SparseModel sparse, StackMembers members,
               std::vector<MemberSummary> summaries, DoubleVector intercepts);

  SparseModel sparse_;  // its space is that of all members
  std::vector<Region> regions_;
  MassEvaluator mass_evaluator_;
  StackMembers members_;
  std::vector<MemberSummary> summaries_;
  DoubleVector intercepts_;
};

}  // namespace ballast
