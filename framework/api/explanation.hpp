#pragma once

#include <ballast/api/fitted_model.hpp>
#include <ballast/api/gating_ml.hpp>
#include <ballast/estimators/model_explanation.hpp>
#include <ballast/estimators/region_points.hpp>
#include <ballast/statistics/matrix.hpp>

namespace ballast {

/// Whether the features of `model` are region masses. If not, the functions below throw InputError.
bool has_regions(const FittedModel& model);

/// Returns all regions of `model` in decreasing importance, with the numbers that `ballast explain`
/// prints.
std::vector<ExplainedRegion> list_regions(const FittedModel& model);

/// Returns the regions of `list_regions` as gates for `format_gating_ml`, with their exact bounds.
std::vector<Gate> list_gates(const FittedModel& model);

/// Returns the items x regions table: a row for each of this rank's entries of `sample`, with its
/// mass in each region of `list_regions`. Collective.
Matrix compute_region_table(const Context& context, const FittedModel& model, const Sample& sample);

/// Returns, for each of this rank's entries of `sample`, its points in the region at `region_index`
/// of `list_regions`. Collective.
std::vector<RegionPoints> find_region_points(const Context& context, const FittedModel& model,
                                             const Sample& sample, size_t region_index);

/// Returns the attribution of each of this rank's entries of `sample`, with the regions in the
/// order of `list_regions`. Explains the score of `class_index`, or by default that of each entry's
/// predicted class. Collective.
std::vector<ItemAttribution> compute_attributions(const Context& context, const FittedModel& model,
                                                  const Sample& sample,
                                                  std::optional<size_t> class_index = {});

}  // namespace ballast
