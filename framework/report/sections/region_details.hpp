#pragma once

#include <ballast/estimators/model_rules.hpp>
#include <ballast/report/case_predictions.hpp>
#include <ballast/report/page.hpp>

namespace ballast {

/// Returns the index of the class that the effect of `rule` names; nullopt in regression.
std::optional<size_t> find_rule_class(const Rule& rule, const StringVector& classes);

/// For each of `rules` that the group `region_sample` of `task` covers, adds the views that are
/// zoomed to its region, and the mass of each item in it. `formatters` has one entry per channel.
/// The `region` of each rule must be its printed region, in model coordinates.
void show_region_details(ReportPage& page, const hdf5::Group& task, const CasePredictions& held_out,
                         const std::vector<RuleFormatter>& formatters,
                         const std::vector<Rule>& rules);

}  // namespace ballast
