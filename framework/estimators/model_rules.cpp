#include <ballast/core/error.hpp>
#include <ballast/core/summation.hpp>
#include <ballast/estimators/ensemble_members.hpp>
#include <ballast/estimators/model_rules.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

std::string describe_effect(const RegionImportance& importance, const StringVector& classes) {
  if (classes.empty()) return importance.increases_score ? "raises" : "lowers";
  if (classes.size() == 2 && !importance.increases_score)
    return "for " + classes[1 - importance.class_index];
  return (importance.increases_score ? "for " : "against ") + classes[importance.class_index];
}

DoubleVector extract_importance_values(std::span<const RegionImportance> importances) {
  DoubleVector values(importances.size());
  std::ranges::transform(importances, values.begin(), &RegionImportance::importance);
  return values;
}

std::vector<Rule> make_rules(const Model& model, std::span<const size_t> region_indices) {
  const RegionPredictor& predictor = get_region_predictor(model);
  const std::vector<RuleFormatter> formatters = make_rule_formatters(model);
  const std::vector<RegionImportance> importances = predictor.compute_importances();
  const DoubleVector weights = extract_importance_values(importances);
  const double total_weight = sum_sequentially(weights);
  const std::vector<PrintedRule> printed_rules = load_printed_rules(model);
  std::vector<Rule> rules;
  for (const size_t r : region_indices) {
    const auto& [printed_region, threshold] = printed_rules[r];
    rules.push_back({predictor.get_regions()[r], weights[r] == 0 ? 0 : weights[r] / total_weight,
                     describe_effect(importances[r], model.classes),
                     formatters[printed_region.channel].format_rule(printed_region, threshold),
                     printed_rules[r],
                     make_exact_rule(formatters[printed_region.channel], predictor.get_regions()[r],
                                     importances[r].threshold)});
  }
  return rules;
}

}  // namespace

bool has_regions(const Model& model) {
  return dynamic_cast<const RegionPredictor*>(model.predictor.get()) != nullptr ||
         find_stacked_model(model) != nullptr;
}

const RegionPredictor& get_region_predictor(const Model& model) {
  if (const StackedModel* stack = find_stacked_model(model)) return stack->get_sparse_member();
  if (has_regions(model)) return dynamic_cast<const RegionPredictor&>(*model.predictor);
  throw InputError(
      "this model uses a representation instead of regions, so it has no rules to print; "
      "'explain' requires ensemble, sparse, ridge, bba, smooth, or trees without a representation "
      "('predict' "
      "supports all "
      "models)");
}

std::vector<size_t> argsort_by_magnitude(const DoubleVector& values) {
  std::vector<size_t> order = make_iota(values.size());
  std::erase_if(order, [&](size_t i) { return values[i] == 0; });
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return std::abs(values[i]); });
  return order;
}

std::vector<RuleFormatter> make_rule_formatters(const Pipeline& pipeline,
                                                const DataTree& pipeline_state,
                                                const RegionSpace& space) {
  std::vector<RuleFormatter> formatters;
  for (size_t c = 0; c < space.channels.size(); ++c) {
    RuleFormatter& formatter = formatters.emplace_back(space.channels[c], space.transforms[c]);
    for (size_t axis = 0; axis < formatter.channel.axes.size(); ++axis) {
      auto [to_data_units, unit] =
          pipeline.make_unscaled_axis(formatter.channel, axis, pipeline_state);
      formatter.axes.push_back({std::move(to_data_units), std::move(unit)});
    }
  }
  return formatters;
}

std::vector<RuleFormatter> make_rule_formatters(const Model& model) {
  std::vector<RuleFormatter> formatters = make_rule_formatters(
      *model.pipeline, model.pipeline_state, get_region_predictor(model).get_space());
  for (size_t c = 0; c < formatters.size(); ++c) formatters[c].mass_kind = model.mass_kinds[c];
  return formatters;
}

std::vector<size_t> rank_by_importance(std::span<const RegionImportance> importances) {
  return argsort_by_magnitude(extract_importance_values(importances));
}

std::vector<size_t> rank_all_regions(const RegionPredictor& predictor) {
  const std::vector<RegionImportance> importances = predictor.compute_importances();
  std::vector<size_t> indices = rank_by_importance(importances);
  for (size_t r = 0; r < importances.size(); ++r) {
    if (importances[r].importance == 0) indices.push_back(r);
  }
  return indices;
}

std::vector<Rule> list_rules(const Model& model) {
  return make_rules(model, rank_all_regions(get_region_predictor(model)));
}

std::vector<Rule> list_top_rules(const Model& model, size_t max_count) {
  const std::vector<size_t> indices =
      rank_by_importance(get_region_predictor(model).compute_importances());
  return make_rules(model, std::span(indices).first(std::min(max_count, indices.size())));
}

}  // namespace ballast
