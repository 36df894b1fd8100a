#pragma once

#include <ballast/regions/rule_formatter.hpp>

namespace ballast {

/// Evaluates the mass of a printed region in double precision, as a user would on the data in its
/// original units. A point within rounding error of the boundary may or may not be counted, which
/// gives two bounds.
class PrintedRegionEvaluator {
 public:
  PrintedRegionEvaluator(const RuleFormatter& formatter, const Region& printed_region);

  // `measure` is in the model's coordinates.
  [[nodiscard]] double compute_lower_bound(const Measure& measure) const;
  [[nodiscard]] double compute_upper_bound(const Measure& measure) const;

  /// Returns the printed region in the model's coordinates.
  [[nodiscard]] const Region& get_region() const { return outer_; }

 private:
  Kind kind_;
  Region inner_;
  Region outer_;
};

}  // namespace ballast
