#pragma once

#include <ballast/learning/memory_estimate.hpp>
#include <ballast/learning/search/box_search.hpp>
#include <ballast/regions/region_sampler.hpp>

namespace ballast {

inline constexpr size_t default_searched_axis_count = 6;
inline constexpr size_t default_search_start_count = 2000;
/// A random box that bounds more axes is almost always useless.
inline constexpr size_t max_random_axis_count = 3;

/// Returns the options of a search that supplies candidates to another learner or to a test.
inline RegionSamplerOptions make_search_options(std::vector<Weighting> weightings) {
  return {.box_count = default_search_start_count,
          .max_bounded_axes = default_searched_axis_count,
          .weightings = std::move(weightings)};
}

/// Estimates the memory of a search with those options for `region_count` regions, which may be 0.
inline MemoryEstimate estimate_search_memory(const DatasetSize& size, size_t class_count,
                                             size_t region_count) {
  if (region_count == 0) return {};
  return {size.compute_total_bytes() / 2 +
              2 * sizeof(float) * default_search_start_count * size.item_count,
          24 * size.item_count * (class_count + 8) * (region_count + 2)};
}

struct ScoredRegion {
  Region region;
  double score = -infinity;  ///< as in ScoredBox
};

/// Returns the features of the regions at `indices` in a list of candidates. Collective.
using FeatureSource = std::function<CandidateColumns(std::span<const size_t> indices)>;

/// Supervised search for regions over all channels and weightings. Copies share its binned points,
/// which do not depend on the labels and so serve all validation folds. Its methods are collective.
class RegionSearch {
 public:
  /// Besides searching for boxes, it scores the random regions of `options`. `items` must outlive
  /// it.
  RegionSearch(const DistributedItems& items, const RegionSamplerOptions& options, Seed seed);
  /// Searches for boxes of up to `max_axis_count` axes in each channel and weighting in which
  /// `regions` has a box; in none if it is 0. It has no candidates until `set_candidates` is
  /// called.
  RegionSearch(const DistributedItems& items, RegionSpace space, std::span<const Region> regions,
               size_t max_axis_count, Seed seed);

  /// Sets the regions that are scored as they are, and from which box searches start, to those at
  /// `indices` in `regions`.
  void set_candidates(std::span<const Region> regions, std::span<const size_t> indices,
                      const FeatureSource& compute_features);

  [[nodiscard]] const RegionSpace& get_space() const { return *space_; }
  [[nodiscard]] const Communicator& get_communicator() const { return items_.communicator; }

  /// Returns the region that would most improve `model`. It reads only the items that
  /// `model` is trained on. `effort` is that of `BoxSearch::find_boxes`. If `defers_refinement`, a
  /// box in a channel of one or two axes is a candidate as it is. The candidates in `excluded`
  /// are skipped.
  [[nodiscard]] Region find_best_region(const Glm& model, double effort, bool defers_refinement,
                                        std::span<const Region> excluded) const;
  /// Returns whether `region` is one of those that are scored as they are.
  [[nodiscard]] bool is_candidate(const Region& region) const;
  /// Returns whether the channel of `region` has at most two axes.
  [[nodiscard]] bool has_low_dimension(const Region& region) const {
    return space_->channels[region.channel].axes.size() <= 2;
  }
  /// Returns whether `refine` can change `region`.
  [[nodiscard]] bool can_refine(const Region& region) const;
  /// Returns `region` with the bounds that would most improve `model`.
  [[nodiscard]] Region refine(const Region& region, const Glm& model) const;
  /// Returns the transformed mass of every item of all ranks in `region`.
  [[nodiscard]] DoubleVector compute_feature(const Region& region) const;

 private:
  // The search space of one channel and weighting.
  struct Domain {
    size_t channel;
    std::shared_ptr<const BinnedPoints> points;
    BinnedPoints::Weights weights;
    // The boxes of `propose_rare_conjunctions`, and their features.
    std::vector<Region> conjunctions;
    CandidateColumns conjunction_features;
  };
  struct CandidateGroup {
    const Domain* domain;  // null for the candidates that belong to none
    std::vector<Region> regions;
    CandidateColumns features;
  };

  void add_domains(std::span<const Region> regions, std::span<const Measure> samples);
  [[nodiscard]] const Domain* find_domain(const Region& region) const;
  [[nodiscard]] std::vector<float> compute_local_features(std::span<const Region> regions) const;
  [[nodiscard]] ScoredRegion find_best_candidate(const CandidateGroup& group,
                                                 const RegionScorer& scorer,
                                                 std::span<const Region> excluded) const;
  [[nodiscard]] ScoredRegion find_best_conjunction(const Domain& domain,
                                                   const RegionScorer& scorer) const;
  [[nodiscard]] BoxSearch make_box_search(const Domain& domain, const RegionScorer& scorer) const;

  const DistributedItems& items_;
  size_t max_axis_count_;
  std::shared_ptr<const RegionSpace> space_;
  std::vector<std::shared_ptr<const Domain>> domains_;
  std::vector<std::shared_ptr<const CandidateGroup>> candidate_groups_;
};

/// Returns the number of finite bounds of a box, and 2 for any other shape.
size_t count_region_sides(const Region& region);

}  // namespace ballast
