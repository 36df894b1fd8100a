#include <ballast/core/threads.hpp>
#include <ballast/learning/infinite_bars.hpp>
#include <ballast/learning/search/rare_conjunctions.hpp>
#include <ballast/learning/search/region_search.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

constexpr size_t search_sample_size = 20'000;
// Each step searches the domains whose random regions score highest.
constexpr size_t searched_domain_count = 3;
// The operations that the enumeration of rare conjunctions may take, over all channels.
constexpr double conjunction_budget = 4e8;

}  // namespace

size_t count_region_sides(const Region& region) {
  const auto* box = std::get_if<Box>(&region.shape);
  if (box == nullptr) return 2;
  size_t count = 0;
  for (const Interval& interval : box->intervals)
    count += (std::isfinite(interval.low) ? 1 : 0) + (std::isfinite(interval.high) ? 1 : 0);
  return count;
}

RegionSearch::RegionSearch(const DistributedItems& items, const RegionSamplerOptions& options,
                           Seed seed)
    : items_(items), max_axis_count_(options.max_bounded_axes) {
  const auto samples = sample_channels(items, search_sample_size, seed.with("sample"));
  space_ = std::make_shared<RegionSpace>(RegionSpace::from_samples(items.channels, samples));
  RegionSamplerOptions random_options = options;
  random_options.max_bounded_axes = std::min(max_axis_count_, max_random_axis_count);
  std::vector<Region> regions =
      RegionSampler(*space_, samples, random_options).sample_coarse_regions(seed.with("regions"));
  for (const Region& region : propose_infinite_bar_regions(items)) {
    if (std::ranges::contains(options.weightings, region.weighting)) regions.push_back(region);
  }
  add_domains(regions, samples);
  set_candidates(regions, make_iota(regions.size()), [&](std::span<const size_t> indices) {
    std::vector<Region> group;
    for (const size_t index : indices) group.push_back(regions[index]);
    return CandidateColumns::from_rows(items.communicator, compute_local_features(group),
                                       group.size());
  });
}

RegionSearch::RegionSearch(const DistributedItems& items, RegionSpace space,
                           std::span<const Region> regions, size_t max_axis_count, Seed seed)
    : items_(items),
      max_axis_count_(max_axis_count),
      space_(std::make_shared<RegionSpace>(std::move(space))) {
  if (max_axis_count > 0)
    add_domains(regions, sample_channels(items, search_sample_size, seed.with("sample")));
}

void RegionSearch::add_domains(std::span<const Region> regions, std::span<const Measure> samples) {
  std::vector<std::set<Weighting>> weightings(samples.size());
  for (const Region& region : regions) {
    if (std::holds_alternative<Box>(region.shape))
      weightings[region.channel].insert(region.weighting);
  }
  for (size_t c = 0; c < samples.size(); ++c) {
    if (weightings[c].empty() || samples[c].size() == 0 || is_categorical(items_.channels[c]))
      continue;
    check_stop_request(items_.communicator);
    const auto points = std::make_shared<BinnedPoints>(items_, c, samples[c]);
    std::vector<Box> conjunctions;
    if (items_.channels[c].kind == Kind::cloud && samples[c].dimension > 2) {
      conjunctions =
          propose_rare_conjunctions(items_, c, samples[c], max_axis_count_,
                                    conjunction_budget / static_cast<double>(samples.size()));
    }
    for (const Weighting weighting : weightings[c]) {
      Domain domain{c, points, points->make_weights(weighting)};
      for (const Box& box : conjunctions) domain.conjunctions.push_back({c, box, weighting});
      if (!conjunctions.empty()) {
        domain.conjunction_features = CandidateColumns::from_rows(
            items_.communicator, compute_local_features(domain.conjunctions), conjunctions.size());
      }
      domains_.push_back(std::make_shared<Domain>(std::move(domain)));
    }
  }
}

const RegionSearch::Domain* RegionSearch::find_domain(const Region& region) const {
  if (!std::holds_alternative<Box>(region.shape) && !std::holds_alternative<Ball>(region.shape))
    return nullptr;
  for (const auto& domain : domains_) {
    if (domain->channel == region.channel && domain->weights.weighting == region.weighting)
      return domain.get();
  }
  return nullptr;
}

void RegionSearch::set_candidates(std::span<const Region> regions, std::span<const size_t> indices,
                                  const FeatureSource& compute_features) {
  std::vector<CandidateGroup> groups;
  std::vector<std::vector<size_t>> group_indices;
  for (const size_t index : indices) {
    const Domain* const domain = find_domain(regions[index]);
    const size_t g = std::ranges::find(groups, domain, &CandidateGroup::domain) - groups.begin();
    if (g == groups.size()) {
      groups.push_back({domain});
      group_indices.emplace_back();
    }
    groups[g].regions.push_back(regions[index]);
    group_indices[g].push_back(index);
  }
  candidate_groups_.clear();
  for (size_t g = 0; g < groups.size(); ++g) {
    check_stop_request(items_.communicator);
    groups[g].features = compute_features(group_indices[g]);
    candidate_groups_.push_back(std::make_shared<CandidateGroup>(std::move(groups[g])));
  }
}

std::vector<float> RegionSearch::compute_local_features(std::span<const Region> regions) const {
  const MassEvaluator evaluator(*space_, regions);
  std::vector<float> features(items_.local_items.size() * regions.size());
  parallel_for(items_.local_items.size(), [&](size_t i) {
    const std::span row(&features[i * regions.size()], regions.size());
    evaluator.evaluate(*items_.local_items[i], row);
    for (float& value : row) value = transform_mass(value);
  });
  return features;
}

DoubleVector RegionSearch::compute_feature(const Region& region) const {
  const std::vector<float> features =
      items_.communicator.all_gather(compute_local_features({&region, 1}));
  return {features.begin(), features.end()};
}

BoxSearch RegionSearch::make_box_search(const Domain& domain, const RegionScorer& scorer) const {
  return {*domain.points, domain.weights, scorer, max_axis_count_};
}

ScoredRegion RegionSearch::find_best_candidate(const CandidateGroup& group,
                                               const RegionScorer& scorer,
                                               std::span<const Region> excluded) const {
  DoubleVector scores;
  for (const CandidateScore& score : scorer.score(
           group.features, group.domain ? group.domain->weights.scale : MassScale{0, infinity})) {
    const Region& region = group.regions[scores.size()];
    scores.push_back(score.gain - get_side_penalty(space_->channels[region.channel].axes.size()) *
                                      static_cast<double>(count_region_sides(region)));
  }
  while (true) {
    const size_t best = std::ranges::max_element(scores) - scores.begin();
    if (scores[best] == -infinity || !std::ranges::contains(excluded, group.regions[best]))
      return {group.regions[best], scores[best]};
    scores[best] = -infinity;
  }
}

bool RegionSearch::is_candidate(const Region& region) const {
  return std::ranges::any_of(candidate_groups_, [&](const auto& group) {
    return std::ranges::contains(group->regions, region);
  });
}

ScoredRegion RegionSearch::find_best_conjunction(const Domain& domain,
                                                 const RegionScorer& scorer) const {
  const std::vector<CandidateScore> scores =
      scorer.score(domain.conjunction_features, domain.weights.scale);
  const size_t best = std::ranges::max_element(scores, {}, &CandidateScore::gain) - scores.begin();
  // The best of a few boxes needs less of a penalty than the result of a search.
  return {domain.conjunctions[best],
          scores[best].gain - std::log(static_cast<double>(scores.size()))};
}

Region RegionSearch::find_best_region(const Glm& model, double effort, bool defers_refinement,
                                      std::span<const Region> excluded) const {
  const RegionScorer scorer(items_.communicator, model);
  std::vector<ScoredRegion> candidates;
  for (const auto& group : candidate_groups_)
    candidates.push_back(find_best_candidate(*group, scorer, excluded));
  std::vector<size_t> order = make_iota(candidates.size());
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return candidates[i].score; });
  order.resize(std::min(order.size(), searched_domain_count));

  std::vector<ScoredRegion> regions;
  for (const size_t index : order) {
    const ScoredRegion& candidate = candidates[index];
    const Domain* const domain = find_domain(candidate.region);
    const auto start = domain ? domain->points->snap_to_grid(candidate.region) : std::nullopt;
    const bool is_low_dimensional = has_low_dimension(candidate.region);
    const bool is_deferred = defers_refinement && is_low_dimensional;
    if (!start || is_deferred) regions.push_back(candidate);
    if (domain == nullptr || is_deferred) continue;
    // Random boxes cover a line or a plane densely, so refinement gains only a limited factor.
    if (is_low_dimensional && !regions.empty() &&
        candidate.score < 0.7 * candidates[order.front()].score)
      continue;
    const BoxSearch search = make_box_search(*domain, scorer);
    std::vector<ScoredBox> boxes;
    if (!is_low_dimensional) boxes = search.find_boxes(effort);
    if (start) boxes.push_back(search.refine(*start));
    if (!domain->conjunctions.empty()) {
      regions.push_back(find_best_conjunction(*domain, scorer));
      if (const auto box = domain->points->snap_to_grid(regions.back().region))
        boxes.push_back(search.refine(*box));
    }
    for (const ScoredBox& entry : boxes)
      regions.push_back(
          {domain->points->to_region(entry.box, domain->weights.weighting), entry.score});
  }
  return std::ranges::max_element(regions, {}, &ScoredRegion::score)->region;
}

bool RegionSearch::can_refine(const Region& region) const {
  const Domain* const domain = find_domain(region);
  return domain != nullptr && domain->points->snap_to_grid(region).has_value();
}

Region RegionSearch::refine(const Region& region, const Glm& model) const {
  const Domain* const domain = find_domain(region);
  const auto start = domain ? domain->points->snap_to_grid(region) : std::nullopt;
  if (!start) return region;
  const RegionScorer scorer(items_.communicator, model);
  return domain->points->to_region(make_box_search(*domain, scorer).refine(*start).box,
                                   region.weighting);
}

}  // namespace ballast
