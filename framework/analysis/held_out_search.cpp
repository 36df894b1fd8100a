#include <ballast/analysis/held_out_search.hpp>
#include <ballast/core/error.hpp>
#include <ballast/learning/sparse/selection_path.hpp>
#include <ballast/statistics/residual_tests.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

constexpr size_t min_searched_group_count = 6;

// The ordinal scale permits strata without an item, and does not affect the permutations.
Relabellings make_held_out_relabellings(std::span<const LabelledItem> items,
                                        const LabelTestSettings& settings) {
  return {items, settings.permutation_count, settings.seed.with("held-out permutations"),
          LabelScale::ordinal};
}

ResidualModel make_held_out_model(const TestItems& tested, const Split& split,
                                  const LabelTestSettings& settings) {
  return {tested.design.select_rows(split.test), settings.permutation_count,
          settings.seed.with("held-out permutations")};
}

// Returns the minimum p-value of a test on `split.test`.
double compute_min_p_value(const TestItems& tested, const Split& split,
                           const LabelTestSettings& settings) {
  const std::vector<LabelledItem> items = tested.labels.filter_labelled_items(split.test);
  if (std::ranges::all_of(
          items, [&](const LabelledItem& item) { return item.stratum == items[0].stratum; }))
    return 1;
  if (!tested.residual_model)
    return divide_as_double(1, make_held_out_relabellings(items, settings).size());
  try {
    // The test is two-sided, so the reversed labelling may tie with the observed one.
    return divide_as_double(2,
                            make_held_out_model(tested, split, settings).get_permutations().size());
  } catch (const InputError&) {
    return 1;  // the held-out items are too few for the design
  }
}

// Returns the class index of each item or, for a numeric label, its rank.
DoubleVector get_search_targets(const TestItems& tested) {
  const Relabellings& relabellings = *tested.relabellings;
  return relabellings.is_ordinal() ? relabellings.get_label_ranks(relabellings.get_observed())
                                   : tested.labels.targets;
}

// Returns, for each stratum, the expected `feature` up to an increasing affine map, as estimated on
// the `searched_indices`: the class mean or, for a numeric label, the rank times the slope's sign.
DoubleVector estimate_contrast(const TestItems& tested, std::span<const size_t> searched_indices,
                               const DoubleVector& targets, const DoubleVector& feature) {
  const Labelling strata = tested.relabellings->get_observed();
  DoubleVector contrast(tested.relabellings->get_class_count());
  if (!tested.relabellings->is_ordinal()) {
    const std::vector<size_t> class_sizes = tested.labels.count_by_class(searched_indices);
    for (const size_t i : searched_indices)
      contrast[strata[i]] += divide_as_double(feature[i], class_sizes[strata[i]]);
    return contrast;
  }
  double mean_target = 0;
  for (const size_t i : searched_indices)
    mean_target += divide_as_double(targets[i], searched_indices.size());
  double covariance = 0;
  for (const size_t i : searched_indices) covariance += (targets[i] - mean_target) * feature[i];
  for (size_t i = 0; i < strata.size(); ++i)
    contrast[strata[i]] = covariance < 0 ? -targets[i] : targets[i];
  return contrast;
}

}  // namespace

std::optional<Split> make_search_split(const TestItems& tested, const Labels& class_labels,
                                       const LabelTestSettings& settings, double level) {
  // One item represents each group, so that a group's size does not affect its assignment.
  const std::vector<LabelledItem>& items = tested.labels.labelled_items;
  std::vector<LabelledItem> representatives;
  std::set<size_t> seen_groups;
  for (const LabelledItem& item : items) {
    if (!seen_groups.insert(item.group).second) continue;
    representatives.push_back(
        {item.item_index, class_labels.get_class_index(item.item_index), item.group});
  }
  for (const double fraction : {1.0 / 3, 0.4, 0.45, 0.5}) {
    const Split group_split =
        make_stratified_holdout(representatives, fraction, settings.seed.with("search split"));
    if (group_split.train.size() < min_searched_group_count) break;
    std::set<size_t> held_out_groups;
    for (const LabelledItem& item : tested.labels.filter_labelled_items(group_split.test))
      held_out_groups.insert(item.group);
    Split split;
    for (const LabelledItem& item : items)
      (held_out_groups.contains(item.group) ? split.test : split.train).push_back(item.item_index);
    if (const double p_value = compute_min_p_value(tested, split, settings);
        p_value < 1 && p_value <= level)
      return split;
  }
  return std::nullopt;
}

SearchedRegions search_and_test_regions(const TestItems& tested, const Split& split,
                                        const LabelTestSettings& settings, size_t max_region_count,
                                        const ProgressCallback& on_progress) {
  constexpr double search_time_fraction = 0.9;
  const Communicator& communicator = tested.fitted.items.communicator;
  const RegionSearch search(tested.fitted.items, make_search_options({Weighting::mass}),
                            settings.seed);
  const DoubleVector targets = get_search_targets(tested);
  DoubleVector weights(targets.size());
  for (const size_t i : split.train) weights[i] = 1;
  SearchedRegions searched{
      search_regions(search, {tested.labels.classes.size(), targets, std::move(weights)},
                     max_region_count, {}, scale_progress(on_progress, 0, search_time_fraction))};
  if (searched.regions.empty()) return searched;

  // The root holds all of the few columns.
  const size_t column_count = communicator.is_root() ? searched.regions.size() : 0;
  Matrix columns{split.test.size(), column_count, DoubleVector(split.test.size() * column_count)};
  std::vector<DoubleVector> contrasts;
  for (size_t r = 0; r < searched.regions.size(); ++r) {
    const DoubleVector feature = search.compute_feature(searched.regions[r]);
    if (!communicator.is_root()) continue;
    contrasts.push_back(estimate_contrast(tested, split.train, targets, feature));
    for (size_t i = 0; i < split.test.size(); ++i)
      columns.values[i * column_count + r] = feature[split.test[i]];
  }
  const ProgressCallback on_test_progress = scale_progress(on_progress, search_time_fraction, 1);
  if (tested.residual_model) {
    searched.tests =
        test_residual_columns(communicator, make_held_out_model(tested, split, settings),
                              std::move(columns), on_test_progress);
    for (double& statistic : searched.tests.statistics) statistic = std::sqrt(statistic);
    return searched;
  }
  searched.tests = test_column_contrasts(
      communicator,
      make_held_out_relabellings(tested.labels.filter_labelled_items(split.test), settings),
      std::move(columns), contrasts, on_test_progress);
  return searched;
}

}  // namespace ballast
