#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/estimators/model_rules.hpp>
#include <ballast/estimators/printed_mass.hpp>
#include <ballast/estimators/rule_rounding.hpp>
#include <ballast/learning/region_predictor.hpp>
#include <ballast/learning/ridge/ridge_model.hpp>
#include <ballast/regions/shape_operations.hpp>

#include <algorithm>
#include <atomic>
#include <cmath>

namespace ballast {
namespace {

using RulePredicate = std::function<bool(const PrintedRule&)>;

// Returns the numbers of `rule`, in groups that are rounded to the same digit count.
NumberGroups list_number_groups(PrintedRule& rule, bool includes_threshold) {
  NumberGroups groups =
      std::visit([](auto& shape) { return shape.list_number_groups(); }, rule.region.shape);
  if (includes_threshold && std::isfinite(rule.threshold)) groups.emplace_back(&rule.threshold, 1);
  return groups;
}

// Finds the minimum digit count that is valid for all numbers, then reduces each group's count
// until none can be reduced. Returns nullopt if no rounding is valid.
std::optional<PrintedRule> minimise_digits(PrintedRule exact, bool includes_threshold,
                                           int min_digits, const RulePredicate& is_valid) {
  std::vector<int> digits(list_number_groups(exact, includes_threshold).size());
  std::optional<PrintedRule> best;
  std::vector<PrintedRule> invalid_rules;
  const auto try_digits = [&](const std::vector<int>& trial_digits) {
    PrintedRule trial = exact;
    for (size_t g = 0; const auto group : list_number_groups(trial, includes_threshold)) {
      for (double& number : group) number = round_to_digits(number, trial_digits[g]);
      ++g;
    }
    // Each check is a pass over the data, and different digits often give the same rule.
    if (std::ranges::contains(invalid_rules, trial)) return false;
    if (trial != best && !is_valid(trial)) {
      invalid_rules.push_back(std::move(trial));
      return false;
    }
    best = std::move(trial);
    digits = trial_digits;
    return true;
  };
  for (int common_digits = min_digits; common_digits <= max_printed_digits && !best;
       ++common_digits)
    try_digits(std::vector<int>(digits.size(), common_digits));
  for (std::vector<int> previous; best && previous != digits;) {
    previous = digits;
    for (size_t g = 0; g < digits.size(); ++g) {
      std::vector<int> trial_digits = digits;
      for (trial_digits[g] = min_digits; trial_digits[g] < digits[g]; ++trial_digits[g]) {
        if (try_digits(trial_digits)) break;
      }
    }
  }
  return best;
}

// Returns whether `check` holds for the `local_indices` of all ranks. A rank stops at its first
// failure. Collective.
bool check_items(const Communicator& communicator, std::span<const size_t> local_indices,
                 const std::function<bool(size_t index)>& check) {
  std::atomic<bool> has_failed = false;
  parallel_for_ranges(local_indices.size(), 32, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end && !has_failed; ++i) {
      if (!check(local_indices[i])) has_failed = true;
    }
  });
  return communicator.all_reduce_sum(has_failed ? 1 : 0) == 0;
}

// `get_excess(i)` is the mass of local item i in the model's exact region, minus the threshold.
std::optional<PrintedRule> round_rule(const RuleFormatter& formatter, PrintedRule exact,
                                      const DistributedItems& items,
                                      const std::function<double(size_t)>& get_excess) {
  const bool is_count = formatter.is_count(exact.region);
  // Most invalid rules fail on an item near the threshold, so all ranks check those items first.
  DoubleVector excesses(items.local_items.size());
  for (size_t i = 0; i < excesses.size(); ++i) excesses[i] = get_excess(i);
  std::vector<size_t> order = make_iota(excesses.size());
  const auto first_distant = order.begin() + std::ssize(order) / 8;
  std::ranges::nth_element(order, first_distant, {},
                           [&](size_t i) { return std::fmin(std::abs(excesses[i]), infinity); });
  std::sort(first_distant, order.end());
  const auto preserves_outcomes = [&](const PrintedRule& rule) {
    const PrintedRegionEvaluator evaluator(formatter, rule.region);
    // The outcome must not depend on the order in which the weights are summed.
    const double margin = is_count ? 0 : 1e-9 * rule.threshold;
    const auto preserves_outcome = [&](size_t i) {
      thread_local Measure buffer;
      const Measure& measure = items.local_items[i]->get(formatter.channel.name, buffer);
      return excesses[i] > 0 ? evaluator.compute_lower_bound(measure) > rule.threshold + margin
                             : evaluator.compute_upper_bound(measure) <= rule.threshold - margin;
    };
    return check_items(items.communicator, {order.begin(), first_distant}, preserves_outcome) &&
           check_items(items.communicator, {first_distant, order.end()}, preserves_outcome);
  };
  auto rounded = minimise_digits(exact, !is_count, 1, preserves_outcomes);
  if (rounded || !widen_if_degenerate(exact.region, formatter.coordinate_transform)) return rounded;
  return minimise_digits(exact, !is_count, 1, preserves_outcomes);
}

// Each rule costs a few passes over the data, so rules beyond `min_rule_count` are limited by a
// budget.
size_t limit_rule_count(const DistributedItems& items, size_t max_rule_count) {
  constexpr size_t min_rule_count = 10;
  constexpr size_t coordinate_budget = 20'000'000;
  size_t coordinate_count = 0;
  for (const Item* item : items.local_items) {
    for (const Channel& channel : items.channels)
      coordinate_count += 1 + item->get_point_count(channel.name) * channel.axes.size();
  }
  return std::min(max_rule_count,
                  std::max(min_rule_count, coordinate_budget / items.communicator.all_reduce_sum(
                                                                   coordinate_count)));
}

}  // namespace

PrintedRule make_exact_rule(const RuleFormatter& formatter, const Region& region,
                            double threshold) {
  // Masses and thresholds are floats, whose shortest decimal is exact.
  return {formatter.to_printed(region),
          formatter.is_count(region)
              ? std::floor(threshold)
              : parse_double(fmt::format("{}", static_cast<float>(threshold))).value_or(threshold)};
}

void round_rules(Model& model, const DistributedItems& training_items, size_t max_rule_count) {
  if (!has_regions(model) || max_rule_count == 0) return;
  const RegionPredictor& predictor = get_region_predictor(model);
  // A ridge model spreads its weight over all regions, and 1000 rules take longer than its fit.
  constexpr size_t max_ridge_rule_count = 10;
  if (dynamic_cast<const RidgeModel*>(&predictor) != nullptr)
    max_rule_count = std::min(max_rule_count, max_ridge_rule_count);
  const std::vector<RuleFormatter> formatters = make_rule_formatters(model);
  const std::vector<RegionImportance> importances = predictor.compute_importances();
  std::vector<size_t> ranked_indices = rank_by_importance(importances);
  ranked_indices.resize(
      std::min(ranked_indices.size(), limit_rule_count(training_items, max_rule_count)));
  std::vector<Region> regions;
  for (const size_t index : ranked_indices) regions.push_back(predictor.get_regions()[index]);
  const MassEvaluator evaluator(predictor.get_space(), regions);
  std::vector<std::vector<float>> masses(training_items.local_items.size());
  parallel_for(masses.size(),
               [&](size_t i) { masses[i] = evaluator.evaluate(*training_items.local_items[i]); });

  std::vector<size_t> indices;
  std::vector<Region> printed_regions;
  DoubleVector thresholds;
  for (size_t r = 0; r < ranked_indices.size(); ++r) {
    const RuleFormatter& formatter = formatters[regions[r].channel];
    const double threshold = importances[ranked_indices[r]].threshold;
    const auto rule =
        round_rule(formatter, make_exact_rule(formatter, regions[r], threshold), training_items,
                   [&](size_t i) { return masses[i][r] - threshold; });
    if (!rule) continue;
    indices.push_back(ranked_indices[r]);
    printed_regions.push_back(rule->region);
    thresholds.push_back(rule->threshold);
  }
  if (indices.empty()) return;
  model.rounded_rules = {
      .arrays = {{"index", make_int64_array(indices)}, {"threshold", {thresholds}}},
      .groups = {{"regions", to_tree(printed_regions)}}};
}

std::vector<PrintedRule> load_printed_rules(const Model& model) {
  const RegionPredictor& predictor = get_region_predictor(model);
  const std::vector<RuleFormatter> formatters = make_rule_formatters(model);
  std::vector<PrintedRule> rules;
  for (const RegionImportance& importance : predictor.compute_importances()) {
    const Region& region = predictor.get_regions()[rules.size()];
    rules.push_back(make_exact_rule(formatters[region.channel], region, importance.threshold));
  }
  const DataTree& stored_rules = model.rounded_rules;
  if (stored_rules.arrays.empty()) return rules;
  const auto regions =
      deserialise_regions(stored_rules.get_group("regions"), predictor.get_channels());
  const DoubleVector& thresholds = stored_rules.get_doubles("threshold", regions.size());
  for (size_t r = 0;
       const size_t index : stored_rules.get_indices("index", regions.size(), rules.size())) {
    rules[index] = {regions[r], thresholds[r]};
    ++r;
  }
  return rules;
}

void round_top_regions(const DistributedItems& items, const RegionSpace& space,
                       std::span<const double> scores, size_t count, std::vector<Region>& regions) {
  std::vector<size_t> ranked_indices = make_iota(regions.size());
  std::ranges::stable_sort(ranked_indices, std::greater(), [&](size_t r) { return scores[r]; });
  ranked_indices.resize(std::min(ranked_indices.size(), count));
  for (const size_t index : ranked_indices) {
    Region& region = regions[index];
    const RuleFormatter formatter = make_identity_formatter(space, region.channel);
    const auto get_measure = [&](size_t i) -> const Measure& {
      return items.local_items[i]->get(formatter.channel.name);
    };
    const Region exact = formatter.to_printed(region);
    const PrintedRegionEvaluator exact_evaluator(formatter, exact);
    DoubleVector masses(items.local_items.size());
    parallel_for(masses.size(), [&](size_t i) {
      masses[i] = exact_evaluator.compute_upper_bound(get_measure(i));
    });
    const std::vector<size_t> indices = make_iota(masses.size());
    const auto rounded = minimise_digits({exact}, false, 1, [&](const PrintedRule& rule) {
      const PrintedRegionEvaluator evaluator(formatter, rule.region);
      return check_items(items.communicator, indices, [&](size_t i) {
        return evaluator.compute_lower_bound(get_measure(i)) == masses[i] &&
               evaluator.compute_upper_bound(get_measure(i)) == masses[i];
      });
    });
    if (rounded) region = rounded->region;
  }
}

Region round_region(const RuleFormatter& formatter, const Region& region, const Measure& measure) {
  const Region exact = formatter.to_printed(region);
  const double exact_mass = PrintedRegionEvaluator(formatter, exact).compute_upper_bound(measure);
  const double mass_tolerance = is_soft(region) ? 1e-4 * exact_mass : 0;
  // One item constrains a region little, so its numbers must also stay near the model's.
  const auto is_near = [&](double a, double b) {
    return a == b || std::abs(a - b) * formatter.coordinate_transform.scale <= 0.002;
  };
  const auto rounded = minimise_digits({exact}, false, 3, [&](const PrintedRule& rule) {
    const PrintedRegionEvaluator evaluator(formatter, rule.region);
    return std::ranges::equal(get_parameters(evaluator.get_region()), get_parameters(region),
                              is_near) &&
           std::abs(evaluator.compute_lower_bound(measure) - exact_mass) <= mass_tolerance &&
           std::abs(evaluator.compute_upper_bound(measure) - exact_mass) <= mass_tolerance;
  });
  return rounded ? rounded->region : exact;
}

}  // namespace ballast
