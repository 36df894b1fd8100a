#pragma once

#include <ballast/estimators/model.hpp>
#include <ballast/estimators/rule_rounding.hpp>
#include <ballast/learning/region_predictor.hpp>
#include <ballast/regions/rule_formatter.hpp>

namespace ballast {

/// A region of a model, with its importance and its effect on the prediction.
struct Rule {
  Region region;                   ///< in model coordinates
  double importance_fraction = 0;  ///< of the total importance of all regions
  std::string effect;              ///< such as "for aml" or "raises"
  std::string description;
  PrintedRule printed;  ///< the numbers in `description`
  PrintedRule exact;    ///< without rounding
};

/// Returns one formatter per channel of `space`, an output of `pipeline`, with the default mass
/// kind. They hold references to `pipeline` and `pipeline_state`.
std::vector<RuleFormatter> make_rule_formatters(const Pipeline& pipeline,
                                                const DataTree& pipeline_state,
                                                const RegionSpace& space);

bool has_regions(const Model& model);
/// Throws an InputError unless `has_regions(model)`, as do the next three functions.
const RegionPredictor& get_region_predictor(const Model& model);

/// Returns one formatter per input channel of the predictor. They hold references to `model`.
std::vector<RuleFormatter> make_rule_formatters(const Model& model);
/// Returns the rules of all regions, in decreasing importance.
std::vector<Rule> list_rules(const Model& model);
/// Returns up to `max_count` rules with non-zero importance, in decreasing importance.
std::vector<Rule> list_top_rules(const Model& model, size_t max_count);

/// Returns the indices of the non-zero `values`, in decreasing absolute value.
std::vector<size_t> argsort_by_magnitude(const DoubleVector& values);
/// Returns the indices of the regions with non-zero importance, in decreasing importance.
std::vector<size_t> rank_by_importance(std::span<const RegionImportance> importances);
/// Returns the indices of all regions of `predictor`, in decreasing importance.
std::vector<size_t> rank_all_regions(const RegionPredictor& predictor);

}  // namespace ballast
