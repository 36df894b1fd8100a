#pragma once

#include <ballast/learning/replay_log.hpp>
#include <ballast/learning/search/region_search.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

struct SelectionPathOptions {
  /// Whether only `refine_all` optimises the boxes of channels with one or two axes. The candidates
  /// then take the place of a search, and each step tries several if the best one fails.
  bool defers_refinement = false;
  /// Whether the path only estimates a held-out score, and so may skip steps that cost much.
  bool is_validation = false;
};

/// Stepwise selection of regions for one GlmProblem. Its methods are collective.
class SelectionPath {
 public:
  /// Starts without regions.
  SelectionPath(RegionSearch search, GlmProblem problem, ReplayLog replay_log,
                SelectionPathOptions options = {});

  /// Adds a region, re-optimises an earlier one, and replaces one that has become redundant.
  /// Changes nothing if no region lowers the loss.
  void advance();
  /// Re-optimises the bounds of the regions against the residuals of the others.
  void refine_all();

  [[nodiscard]] const std::vector<Region>& get_regions() const { return state_.regions; }
  [[nodiscard]] const RegionSpace& get_space() const { return search_.get_space(); }
  /// Feature j of the model is that of region j.
  [[nodiscard]] const Glm& get_model() const { return state_.model; }

 private:
  struct State {
    Glm model;
    std::vector<Region> regions;  // in the order of their last optimisation

    void remove(size_t index);
    [[nodiscard]] double compute_penalised_loss() const;
  };

  [[nodiscard]] State add_region(State state, Region region) const;
  [[nodiscard]] Region replay_search(const std::function<Region()>& search) const;
  bool add_best_region();
  void refine_oldest_region();

  RegionSearch search_;
  std::unique_ptr<const GlmProblem> problem_;
  ReplayLog replay_log_;
  SelectionPathOptions options_;
  State state_;
  std::vector<Region> rejected_candidates_;
  bool is_exhausted_ = false;
};

/// Returns up to `count` regions that together predict the targets of `problem`, as candidates for
/// other learners and for tests. Items of weight 0 take no part. Collective.
std::vector<Region> search_regions(const RegionSearch& search, GlmProblem problem, size_t count,
                                   const ReplayLog& replay_log = {},
                                   const ProgressCallback& on_progress = {});

}  // namespace ballast
