#include <ballast/estimators/printed_mass.hpp>
#include <ballast/regions/exact_mass.hpp>
#include <ballast/regions/shape_operations.hpp>

namespace ballast {

PrintedRegionEvaluator::PrintedRegionEvaluator(const RuleFormatter& formatter,
                                               const Region& printed_region)
    : kind_(formatter.channel.kind),
      inner_(to_model_region(printed_region, formatter, -1)),
      outer_(to_model_region(printed_region, formatter, 1)) {}

double PrintedRegionEvaluator::compute_lower_bound(const Measure& measure) const {
  return compute_exact_mass(inner_, kind_, measure);
}

double PrintedRegionEvaluator::compute_upper_bound(const Measure& measure) const {
  return compute_exact_mass(outer_, kind_, measure);
}

}  // namespace ballast
