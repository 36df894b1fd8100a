#include <ballast/analysis/region_features.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/estimators/models/region_options.hpp>

namespace ballast {

RegionSamplerOptions parse_region_counts(const ConfigNode& config) {
  return parse_half_space_options(config, {.box_count = config["boxes"].as_size(),
                                           .ball_count = config["balls"].as_size(),
                                           .weightings = {Weighting::mass}});
}

DistributedMatrix compute_mass_matrix(const DistributedItems& items, const MassEvaluator& evaluator,
                                      const ProgressCallback& on_progress) {
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  const auto compute_row = [&](size_t i) {
    const auto row = evaluator.evaluate(*items.local_items[i - local_range.begin]);
    return DoubleVector(row.begin(), row.end());
  };
  return DistributedMatrix::from_rows(items.communicator, local_range, compute_row, on_progress);
}

std::vector<RegionDescription> describe_regions(const CandidateRegions& region_set,
                                                const Pipeline& pipeline,
                                                const DataTree& pipeline_state) {
  const auto formatters = make_rule_formatters(pipeline, pipeline_state, region_set.space);
  std::vector<RegionDescription> descriptions;
  for (const Region& region : region_set.regions) {
    const RuleFormatter& formatter = formatters[region.channel];
    descriptions.push_back(formatter.describe_region(formatter.to_printed(region)));
  }
  return descriptions;
}

}  // namespace ballast
