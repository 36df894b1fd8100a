#pragma once

#include <ballast/estimators/model.hpp>
#include <ballast/regions/rule_formatter.hpp>

// Finds the fewest significant digits with which a printed rule or region gives the same result on
// the data.
namespace ballast {

inline constexpr size_t max_rounded_rules = 1000;

/// The rule "the mass in `region` is above `threshold`", with `region` in printed coordinates (see
/// RuleFormatter).
struct PrintedRule {
  Region region;
  double threshold = 0;

  bool operator==(const PrintedRule&) const = default;
};

/// Converts a rule in model coordinates to printed coordinates, without rounding.
PrintedRule make_exact_rule(const RuleFormatter& formatter, const Region& region, double threshold);

/// Stores the most important rules in `model.rounded_rules`, each with the fewest digits that
/// preserve its outcome on all `training_items`. Rounds up to `max_rule_count` rules, and fewer on
/// large data. Does nothing for a model without regions. Collective.
void round_rules(Model& model, const DistributedItems& training_items, size_t max_rule_count);

/// Returns the rule of each region of a RegionPredictor: rounded if `round_rules` stored it, else
/// exact.
std::vector<PrintedRule> load_printed_rules(const Model& model);

/// Rounds the `count` regions with the highest `scores` to the fewest digits that preserve every
/// item's mass. Collective.
void round_top_regions(const DistributedItems& items, const RegionSpace& space,
                       std::span<const double> scores, size_t count, std::vector<Region>& regions);

/// Returns a printed region near `region`, with few digits, in which `measure` has the same mass.
Region round_region(const RuleFormatter& formatter, const Region& region, const Measure& measure);

}  // namespace ballast
