#include <ballast/report/score_intervals.hpp>
#include <ballast/statistics/comparison.hpp>

#include <algorithm>
#include <cmath>
#include <set>

namespace ballast {
namespace {

constexpr double normal_quantile = 1.959963984540054;  // of 0.975

// Returns the sum over the repeats of each metric, without the items that are in `deleted_block`.
MetricValues sum_metrics_without_block(const CasePredictions& held_out,
                                       const std::vector<size_t>& item_blocks,
                                       size_t deleted_block) {
  const size_t class_count = held_out.classes.size();
  MetricValues sums;
  for (const auto& [items, predictions] : held_out.repeats) {
    FoldPredictions kept;
    for (size_t i = 0; i < items.size(); ++i) {
      if (item_blocks[items[i]] == deleted_block) continue;
      kept.y_true.push_back(predictions.y_true[i]);
      kept.y_pred.push_back(predictions.y_pred[i]);
      kept.scores.append_range(std::span(predictions.scores).subspan(i * class_count, class_count));
    }
    if (kept.y_true.empty()) return {};
    kept.y_baseline.resize(kept.y_true.size());
    for (const auto& [name, value] : compute_metrics(kept, {class_count, held_out.positive_class}))
      sums[name] += value;
  }
  return sums;
}

// Returns the half-width of the jackknife t interval of each metric that is defined in every
// replicate. Groups are assigned to blocks in turn, which bounds the time on large data.
MetricValues compute_jackknife_half_widths(const CasePredictions& held_out) {
  size_t value_count = 1;
  for (const RepeatPredictions& repeat : held_out.repeats)
    value_count += repeat.items.size() + repeat.predictions.scores.size();
  const size_t max_block_count = std::clamp<size_t>(500'000 / value_count, 10, 200);
  std::map<size_t, size_t> group_blocks;
  std::vector<size_t> item_blocks(held_out.groups.size());
  for (const RepeatPredictions& repeat : held_out.repeats) {
    for (const size_t item : repeat.items) {
      item_blocks[item] =
          group_blocks.try_emplace(held_out.groups[item], group_blocks.size() % max_block_count)
              .first->second;
    }
  }
  const size_t block_count = std::min(group_blocks.size(), max_block_count);
  if (block_count < 2) return {};
  std::map<std::string, DoubleVector> replicates;
  for (size_t block = 0; block < block_count; ++block) {
    for (const auto& [name, sum] : sum_metrics_without_block(held_out, item_blocks, block))
      replicates[name].push_back(divide_as_double(sum, held_out.repeats.size()));
  }
  const double factor = normal_quantile * compute_t_inflation(block_count - 1, 0.95) *
                        static_cast<double>(block_count - 1) /
                        std::sqrt(static_cast<double>(block_count));
  MetricValues half_widths;
  for (const auto& [name, values] : replicates) {
    const MeanAndStddev summary = compute_mean_and_stddev(values);
    if (summary.count == block_count) half_widths[name] = factor * summary.stddev;
  }
  return half_widths;
}

// Returns the sample size behind `metric` if the distinct `unit_ids` of the test items are
// independent. A metric that weights the classes equally is limited by the smallest ones.
double compute_sample_size(const CasePredictions& held_out, const std::string& metric,
                           const std::vector<size_t>& unit_ids) {
  const bool is_balanced = metric == "balanced_accuracy" || metric == "roc_auc";
  std::map<size_t, std::set<size_t>> strata;
  std::set<size_t> units;
  for (const RepeatPredictions& repeat : held_out.repeats) {
    for (const size_t item : repeat.items) {
      const auto k = static_cast<size_t>(held_out.targets[item]);
      if (depends_on_positive_class(metric) &&
          (held_out.positive_class == k) == (metric == "specificity"))
        continue;
      units.insert(unit_ids[item]);
      if (is_balanced) strata[k].insert(unit_ids[item]);
    }
  }
  double inverse_sum = 0;
  for (const auto& [k, members] : strata) inverse_sum += divide_as_double(1, members.size());
  const auto unit_count = static_cast<double>(units.size());
  return is_balanced ? std::min(unit_count, std::pow(strata.size(), 2) / inverse_sum) : unit_count;
}

// Returns Wilson's interval at the effective sample size that `half_width` implies, but at most
// that of independent test items. Without variation, each group counts once.
ScoreInterval compute_wilson_interval(const CasePredictions& held_out, const std::string& metric,
                                      double value, double half_width) {
  const double variance = std::max(value * (1 - value), 0.0);
  constexpr double z_squared = normal_quantile * normal_quantile;
  const double size =
      half_width > 1e-9 && variance > 0
          ? std::min(variance * z_squared / (half_width * half_width),
                     compute_sample_size(held_out, metric, make_iota(held_out.groups.size())))
          : compute_sample_size(held_out, metric, held_out.groups);
  const double centre = (size * value + z_squared / 2) / (size + z_squared);
  const double radius =
      normal_quantile * std::sqrt(size * variance + z_squared / 4) / (size + z_squared);
  return {std::max(centre - radius, 0.0), std::min(centre + radius, 1.0)};
}

}  // namespace

ScoreIntervals compute_score_intervals(const CaseResults& results,
                                       const CasePredictions& held_out) {
  const std::vector<size_t>& first_items = held_out.repeats.front().items;
  const bool has_several_splits =
      held_out.fold_count > 1 || held_out.repeats.back().items != first_items;
  const double test_size = divide_as_double(first_items.size(), held_out.fold_count);
  const auto labelled_count = static_cast<double>(
      std::ranges::count_if(held_out.targets, [](double target) { return !std::isnan(target); }));
  const auto& split_scores = results.pseudovalues.empty() ? results.scores : results.pseudovalues;
  ScoreIntervals intervals;
  for (auto [metric, half_width] : compute_jackknife_half_widths(held_out)) {
    const double value = results.get_metric(metric).mean;
    if (std::isnan(value) || metric == get_baseline_metric("accuracy") ||
        metric == get_baseline_metric("rmse"))
      continue;
    if (has_several_splits && split_scores.contains(metric)) {
      half_width = std::fmax(
          half_width, run_corrected_resampled_t_test(split_scores.at(metric),
                                                     test_size / (labelled_count - test_size))
                          .half_width);
    }
    intervals.by_metric[metric] =
        !held_out.classes.empty() ? compute_wilson_interval(held_out, metric, value, half_width)
        : metric == "r2" ? ScoreInterval{value - half_width, std::min(value + half_width, 1.0)}
                         : ScoreInterval{std::max(value - half_width, 0.0), value + half_width};
  }
  intervals.method_description = fmt::format(
      "The intervals come from a jackknife over the test items, with each group as one unit{}.{}",
      has_several_splits
          ? ", or from Nadeau and Bengio's corrected resampled t over the splits if that is wider"
          : "; they are conditional on this training set",
      held_out.classes.empty()
          ? ""
          : " They are Wilson intervals at the resulting effective sample size.");
  return intervals;
}

}  // namespace ballast
