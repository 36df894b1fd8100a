#include <ballast/analysis/held_out_search.hpp>
#include <ballast/analysis/region_test.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/estimators/region_sketch.hpp>
#include <ballast/estimators/rule_rounding.hpp>
#include <ballast/statistics/bands.hpp>
#include <ballast/statistics/residual_tests.hpp>

#include <algorithm>

namespace ballast {
namespace {

// The number of regions that the report prints.
constexpr size_t rounded_region_count = 5;
// The fraction of the significance level for each of the two families of regions.
constexpr double family_weight = 0.5;

// Each rank passes its range of complete columns, and gets the means of all columns.
Matrix compute_mean_masses(const Communicator& communicator, const Matrix& local_columns,
                           const Labels& labels) {
  Matrix means{labels.classes.size(), communicator.all_reduce_sum(local_columns.column_count)};
  for (const auto& class_items : group_by_class(labels.labelled_items, labels.classes.size()))
    means.values.append_range(
        communicator.all_gather(compute_mean_row(local_columns, class_items)));
  return means;
}

// Appends the searched regions, and adjusts all p-values for the two families.
void append_searched_regions(const DistributedItems& items, const Labels& class_labels,
                             const SearchedRegions& searched, size_t held_out_count,
                             CandidateRegions& region_set, RegionTestResult& result) {
  result.p_values.append_range(searched.tests.p_values);
  for (double& p_value : result.p_values) p_value = std::min(1.0, p_value / family_weight);
  if (searched.regions.empty()) return;
  for (const double correlation : searched.tests.statistics)
    result.statistics.push_back(correlation > 0 ? correlation * correlation : 0);
  region_set.regions.append_range(searched.regions);
  result.is_searched.resize(region_set.regions.size(), 1);
  result.tested_item_counts.resize(region_set.regions.size(),
                                   checked_cast<std::int64_t>(held_out_count));
  const Matrix searched_means = compute_mean_masses(
      items.communicator,
      compute_mass_matrix(items, MassEvaluator(region_set.space, searched.regions), {})
          .fetch_local_columns(),
      class_labels);
  Matrix means{searched_means.row_count, region_set.regions.size()};
  for (size_t k = 0; k < means.row_count; ++k) {
    means.values.append_range(result.class_means.get_row(k));
    means.values.append_range(searched_means.get_row(k));
  }
  result.class_means = std::move(means);
}

void round_significant_regions(const DistributedItems& items, const RegionTestResult& result,
                               CandidateRegions& region_set) {
  DoubleVector scores(result.p_values.size());
  for (double score = 0; const size_t r : rank_by_significance(result.p_values, result.statistics))
    scores[r] = --score;
  round_top_regions(items, region_set.space, scores, rounded_region_count, region_set.regions);
}

}  // namespace

RegionTestSettings::RegionTestSettings(const ConfigNode& config, const Dataset& dataset)
    : LabelTestSettings(config, dataset.items),
      sampler_options(parse_region_counts(config)),
      significance_level(config["level"].as_double()),
      max_searched_region_count(config["search"].as_size()) {}

RegionTestOutput run_region_test(const Context& context, const ItemSource& source,
                                 const Pipeline& pipeline, const RegionTestSettings& settings) {
  const ExecutionScope scope = context.make_scope();
  TestItems tested =
      load_test_items(context.make_phase(0, item_loading_fraction), source, pipeline, settings);
  const ProgressCallback on_progress =
      context.make_phase(item_loading_fraction, 1).make_progress_callback();
  const DistributedItems& items = tested.fitted.items;
  // Regions are sampled from the pooled points, so they do not depend on the labelling.
  CandidateRegions region_set = propose_regions(items, settings.sampler_options, settings.seed);
  Matrix masses = compute_mass_matrix(items, MassEvaluator(region_set.space, region_set.regions),
                                      scale_progress(on_progress, 0, 0.2))
                      .fetch_local_columns();

  Labels class_labels =
      settings.is_association()
          ? tested.labels.split_into_terciles(tested.labels.list_labelled_indices())
          : tested.labels;
  RegionTestResult result{
      .classes = class_labels.classes,
      .class_means = compute_mean_masses(context.communicator, masses, class_labels),
      .test_sample = std::move(tested.sample),
      .design = tested.design.description};
  // Whether to search is decided from the label counts alone, before any p-value is known.
  const std::optional<Split> split =
      settings.max_searched_region_count == 0
          ? std::nullopt
          : make_search_split(tested, class_labels, settings,
                              family_weight * settings.significance_level);
  const double search_begin = split ? 0.5 : 1;
  const ProgressCallback on_test_progress = scale_progress(on_progress, 0.2, search_begin);
  ColumnTestResults tests =
      tested.residual_model ? test_residual_columns(context.communicator, *tested.residual_model,
                                                    std::move(masses), on_test_progress)
                            : test_columns(context.communicator, *tested.relabellings,
                                           std::move(masses), on_test_progress);
  result.statistics = std::move(tests.statistics);
  result.p_values = std::move(tests.p_values);
  result.is_searched.resize(region_set.regions.size());
  result.tested_item_counts.resize(region_set.regions.size(), std::ssize(result.test_sample.items));
  if (split) {
    append_searched_regions(
        items, class_labels,
        search_and_test_regions(tested, *split, settings, settings.max_searched_region_count,
                                scale_progress(on_progress, search_begin, 1)),
        split->test.size(), region_set, result);
  }
  for (const double p_value : result.p_values) {
    result.p_value = std::min(result.p_value, p_value);
    result.differing_region_count += p_value <= settings.significance_level ? 1 : 0;
  }
  round_significant_regions(items, result, region_set);
  return {std::move(result), std::move(region_set), std::move(tested.fitted),
          std::move(class_labels)};
}

TopRegions select_top_regions(const RegionTestOutput& output) {
  constexpr size_t max_compared_count = 50;
  const DistributedItems& items = output.fitted.items;
  std::vector<size_t> order =
      rank_by_significance(output.result.p_values, output.result.statistics);
  order.resize(std::min(order.size(), max_compared_count));
  std::vector<Region> candidates;
  candidates.reserve(order.size());
  for (const size_t r : order) candidates.push_back(output.region_set.regions[r]);
  RegionSketcher sketcher(items.channels, candidates, output.result.test_sample.items.size());
  const Range local_range = compute_global_range(items.communicator, items.local_items.size());
  items.communicator.run_and_sync_errors([&] {
    parallel_for(local_range.size(), [&](size_t i) {
      sketcher.add_item(*items.local_items[i], local_range.begin + i);
    });
  });
  const std::vector<RegionSketch> sketches = sketcher.gather_sketches(items.communicator);
  TopRegions top;
  std::vector<size_t> kept_ranks;
  for (size_t rank = 0; rank < order.size() && kept_ranks.size() < rounded_region_count; ++rank) {
    const auto is_duplicate = [&](size_t kept_rank) {
      return estimate_overlap(sketches[kept_rank], sketches[rank]) >= min_duplicate_overlap;
    };
    if (std::ranges::any_of(kept_ranks, is_duplicate)) continue;
    kept_ranks.push_back(rank);
    top.indices.push_back(order[rank]);
    top.regions.push_back(candidates[rank]);
  }
  round_top_regions(items, output.region_set.space, DoubleVector(top.regions.size()),
                    top.regions.size(), top.regions);
  return top;
}

}  // namespace ballast
