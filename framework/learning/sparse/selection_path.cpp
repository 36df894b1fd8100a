#include <ballast/learning/sparse/selection_path.hpp>

#include <algorithm>

namespace ballast {
namespace {

// The effort of the searches after the first, whose residuals have less structure.
constexpr double later_search_effort = 0.25;
constexpr double loss_per_side = 0.5;
// The score test overrates a candidate that fits a few outliers, so the refit may reject it.
constexpr size_t max_addition_attempt_count = 8;
// Optimising the bounds of more regions than this fits only noise.
constexpr size_t max_final_refinement_count = 10;

std::unique_ptr<const GlmProblem> distribute_problem(GlmProblem problem,
                                                     const Communicator& communicator) {
  problem.distribute_rows(communicator);
  return std::make_unique<GlmProblem>(std::move(problem));
}

}  // namespace

void SelectionPath::State::remove(size_t index) {
  model.remove_feature(index);
  regions.erase(regions.begin() + checked_cast<std::ptrdiff_t>(index));
}

double SelectionPath::State::compute_penalised_loss() const {
  double loss = model.get_loss();
  for (const Region& region : regions)
    loss += loss_per_side * static_cast<double>(count_region_sides(region));
  return loss;
}

SelectionPath::SelectionPath(RegionSearch search, GlmProblem problem, ReplayLog replay_log,
                             SelectionPathOptions options)
    : search_(std::move(search)),
      problem_(distribute_problem(std::move(problem), search_.get_communicator())),
      replay_log_(std::move(replay_log)),
      options_(options),
      state_{Glm(*problem_)} {}

SelectionPath::State SelectionPath::add_region(State state, Region region) const {
  state.model.add_feature(std::make_shared<GlmFeature>(search_.compute_feature(region), *problem_));
  state.regions.push_back(std::move(region));
  return state;
}

Region SelectionPath::replay_search(const std::function<Region()>& search) const {
  return unpack_region(replay_log_.get_or_compute([&] { return pack_region(search()); }),
                       search_.get_space().channels);
}

bool SelectionPath::add_best_region() {
  const double effort = state_.regions.empty() ? 1 : later_search_effort;
  for (size_t attempt = 0; attempt < max_addition_attempt_count; ++attempt) {
    // A candidate is scored on binned masses, so one that the model has would seem to differ.
    std::vector<Region> excluded = rejected_candidates_;
    if (options_.defers_refinement) excluded.append_range(state_.regions);
    const Region region = replay_search([&] {
      return search_.find_best_region(state_.model, effort, options_.defers_refinement, excluded);
    });
    State next = add_region(state_, region);
    if (next.compute_penalised_loss() < state_.compute_penalised_loss() - 1e-3) {
      state_ = std::move(next);
      return true;
    }
    if (!options_.defers_refinement || !search_.is_candidate(region)) break;
    rejected_candidates_.push_back(region);
  }
  return false;
}

void SelectionPath::refine_oldest_region() {
  const Region region = state_.regions.front();
  if (search_.can_refine(region)) {
    State reduced = state_;
    reduced.remove(0);
    const Region refined = replay_search([&] { return search_.refine(region, reduced.model); });
    if (refined != region) {
      State next = add_region(std::move(reduced), refined);
      if (next.compute_penalised_loss() < state_.compute_penalised_loss()) {
        state_ = std::move(next);
        return;
      }
    }
  }
  state_.model.rotate_features();
  state_.regions.erase(state_.regions.begin());
  state_.regions.push_back(region);
}

void SelectionPath::advance() {
  // Classes that are already separated leave no loss that could pay for another region.
  constexpr double separated_loss = 3;
  const bool is_separated = problem_->objective.get_class_count() > 0 && !state_.regions.empty() &&
                            state_.model.get_loss() < separated_loss;
  if (is_exhausted_ || is_separated) return;
  const double previous_loss = state_.compute_penalised_loss();
  is_exhausted_ = !add_best_region();
  if (is_exhausted_ || state_.regions.size() < 2) return;
  // With many classes, the refits of the elimination dominate the cost.
  constexpr size_t max_eliminated_class_count = 8;
  if (problem_->objective.get_class_count() > max_eliminated_class_count &&
      options_.is_validation && std::ranges::none_of(state_.regions, [&](const Region& region) {
        return search_.can_refine(region);
      }))
    return;
  // Backward elimination: a smaller model that beats the previous one of its size replaces it.
  const DoubleVector removal_losses = state_.model.estimate_removal_losses();
  const size_t weakest = std::ranges::min_element(removal_losses) - removal_losses.begin();
  if (weakest + 1 < removal_losses.size()) {
    State reduced = state_;
    reduced.remove(weakest);
    if (reduced.compute_penalised_loss() < previous_loss) {
      State full = std::exchange(state_, std::move(reduced));
      if (!add_best_region() || full.compute_penalised_loss() < state_.compute_penalised_loss())
        state_ = std::move(full);
    }
  }
  if (std::ranges::any_of(state_.regions, [&](const Region& region) {
        return search_.can_refine(region) &&
               !(options_.defers_refinement && search_.has_low_dimension(region));
      }))
    refine_oldest_region();
}

void SelectionPath::refine_all() {
  // A single region that was refined when it was added is already optimal.
  if (state_.regions.size() == 1 && !options_.defers_refinement) return;
  for (size_t i = 0; i < std::min(state_.regions.size(), max_final_refinement_count); ++i)
    refine_oldest_region();
}

std::vector<Region> search_regions(const RegionSearch& search, GlmProblem problem, size_t count,
                                   const ReplayLog& replay_log,
                                   const ProgressCallback& on_progress) {
  SelectionPath path(search, std::move(problem), replay_log);
  for (size_t i = 0; i < count; ++i) {
    check_stop_request(search.get_communicator());
    if (on_progress) on_progress(divide_as_double(i, count));
    path.advance();
  }
  return path.get_regions();
}

}  // namespace ballast
