#include <ballast/learning/candidate_regions.hpp>
#include <ballast/learning/mass_features.hpp>
#include <ballast/learning/ridge/ridge.hpp>
#include <ballast/learning/scored_ensemble.hpp>
#include <ballast/learning/search/region_search.hpp>
#include <ballast/learning/sparse/sparse.hpp>
#include <ballast/learning/stacking/member_weights.hpp>
#include <ballast/learning/stacking/stacking.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr double sparse_prior_weight = 0.4;
constexpr double ridge_prior_weight = 2;
constexpr double tree_prior_weight = 1;
constexpr size_t boosting_fold_count = 5;

// Fits the members one after another, and collects their out-of-sample scores.
class StackBuilder {
 public:
  StackBuilder(const TrainingSet& training_set, const StackingOptions& options)
      : training_set_(training_set),
        budget_(options.budget),
        candidates_(propose_regions(training_set, options.candidates)),
        matrix_(make_mass_feature_matrix(training_set.items, options.binning)),
        sparse_candidates_(candidates_.regions) {
    if (options.candidates.box_count == 0 || options.candidates.ball_count == 0) return;
    // A ball's rule lists every axis, so the sparse member gets only the other shapes.
    const auto balls = std::ranges::stable_partition(candidates_.regions, [](const Region& region) {
      return !std::holds_alternative<Ball>(region.shape);
    });
    sparse_candidates_ = sparse_candidates_.first(candidates_.regions.size() - balls.size());
  }

  StackedModel fit() && {
    append_mass_features(matrix_, training_set_.items, candidates_.space, candidates_.regions,
                         begin_phase("masses").on_progress);
    SparseFit sparse = fit_sparse_on_matrix(
        matrix_, candidates_.space, sparse_candidates_, begin_phase(SparseModel::kind),
        {.max_region_count = budget_.max_sparse_region_count,
         .searched_axis_count = budget_.uses_search ? default_searched_axis_count : 0});
    add_scores(SparseModel::kind, {std::move(sparse.held_out_scores), sparse_prior_weight});
    if (budget_.has_two_ridges) {
      add_ridge("linear_ridge", {.kernels = {RidgeKernel::linear}}, ridge_prior_weight / 2);
      add_ridge("kernel_ridge", {.kernels = {RidgeKernel::intersection, RidgeKernel::laplacian}},
                ridge_prior_weight / 2);
    } else {
      add_ridge("ridge", {}, ridge_prior_weight);
    }
    if (budget_.forest_tree_count > 0) add_forest();
    if (budget_.max_boosting_round_count > 0) add_boosting();

    MemberWeights weights = fit_member_weights(training_set_, scores_);
    std::vector<MemberSummary> summaries;
    for (size_t m = 0; m < names_.size(); ++m) {
      summaries.push_back({names_[m], weights.coefficients[m], weights.influences[m],
                           weights.chance_tests[m].score, weights.chance_tests[m].p_value});
    }
    training_set_.on_validation({weights.chance_tests.back(), sparse.validation.fold_regions});
    return StackedModel::from_candidates(candidates_.regions, std::move(sparse.model),
                                         std::move(members_), std::move(summaries),
                                         std::move(weights.intercepts));
  }

 private:
  // Returns the training set with the next range of the progress, and a seed for the phase `name`.
  TrainingSet begin_phase(std::string_view name) {
    const size_t phase_count = (budget_.has_two_ridges ? 4 : 3) +
                               (budget_.forest_tree_count > 0 ? 1 : 0) +
                               (budget_.max_boosting_round_count > 0 ? 1 : 0);
    ++started_phase_count_;
    TrainingSet phase =
        training_set_.make_phase(divide_as_double(started_phase_count_ - 1, phase_count),
                                 divide_as_double(started_phase_count_, phase_count));
    phase.seed = training_set_.seed.with(name);
    return phase;
  }

  void add_scores(const std::string& name, MemberScores scores) {
    names_.push_back(name);
    scores_.push_back(std::move(scores));
  }

  void add_trees(const std::string& name, ScoredEnsemble trees) {
    add_scores(name, {std::move(trees.out_of_sample_scores), tree_prior_weight});
    members_.tree_ensembles.emplace(name, std::move(trees.ensemble));
  }

  void add_ridge(const std::string& name, const RidgeOptions& options, double prior_weight) {
    RidgeFit ridge = fit_ridge_function(
        matrix_, assign_ridge_blocks(candidates_.regions, training_set_.items.channels),
        begin_phase(name), options);
    add_scores(name, {std::move(ridge.held_out_scores), prior_weight});
    members_.ridges.emplace(name, std::move(ridge.function));
  }

  void add_forest() {
    EnsembleOptions options = get_default_forest_options();
    options.subsample = 0.75;  // leaves enough trees for the out-of-bag score of each item
    add_trees("forest",
              fit_forest(matrix_, begin_phase("forest"), options, budget_.forest_tree_count));
  }

  void add_boosting() {
    EnsembleOptions options = get_default_boosting_options();
    // The mean of the folds' models has less variance than one model, so each may be coarser.
    constexpr size_t max_sampled_column_count = 280;
    options.learning_rate = 0.07;
    options.grower.feature_fraction =
        std::min(options.grower.feature_fraction,
                 divide_as_double(max_sampled_column_count, matrix_.get_column_count()));
    add_trees("boosting", fit_boosted_trees(matrix_, begin_phase("boosting"), options,
                                            budget_.max_boosting_round_count, boosting_fold_count));
  }

  const TrainingSet& training_set_;
  StackingBudget budget_;
  CandidateRegions candidates_;
  BinnedFeatureMatrix matrix_;
  std::span<const Region> sparse_candidates_;  // a prefix of the candidates
  size_t started_phase_count_ = 0;
  StringVector names_;
  std::vector<MemberScores> scores_;
  StackMembers members_;
};

}  // namespace

StackedModel fit_stack(const TrainingSet& training_set, const StackingOptions& options) {
  return StackBuilder(training_set, options).fit();
}

}  // namespace ballast
