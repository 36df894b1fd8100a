#include <ballast/estimators/ensemble_members.hpp>
#include <ballast/estimators/model_explainer.hpp>
#include <ballast/regions/shape_operations.hpp>

#include <algorithm>

namespace ballast {
namespace {

std::string name_explained_score(const Model& model, const std::string& score_name) {
  return find_stacked_model(model) == nullptr ? score_name : "sparse member's " + score_name;
}

}  // namespace

ModelExplainer::ModelExplainer(const Model& model)
    : model_(model),
      predictor_(get_region_predictor(model)),
      formatters_(make_rule_formatters(model)),
      ranked_indices_(rank_all_regions(predictor_)) {}

std::vector<ExplainedRegion> ModelExplainer::list_regions() const {
  std::vector<ExplainedRegion> regions;
  for (const Rule& rule : list_rules(model_)) {
    const auto& [printed_region, threshold] = rule.printed;
    const RuleFormatter& formatter = formatters_[printed_region.channel];
    const size_t rank = regions.size();
    regions.push_back({formatter.describe_region(printed_region), threshold,
                       rule.importance_fraction, rule.effect, rule.description,
                       formatter.describe_region(rule.exact.region), rule.exact.threshold});
    if (rank < model_.evidence.regions.size())
      regions.back().evidence = model_.evidence.regions[rank];
  }
  return regions;
}

std::vector<MaxFiltrationScale> ModelExplainer::compute_max_scales() const {
  std::map<size_t, double> scales_by_channel;
  std::vector<Region> regions;
  if (const StackedModel* stack = find_stacked_model(model_)) regions = stack->get_shared_regions();
  for (const size_t index : rank_by_importance(predictor_.compute_importances()))
    regions.push_back(predictor_.get_regions()[index]);
  for (const Region& region : regions) {
    const Kind kind = formatters_[region.channel].channel.kind;
    if (!is_diagram(kind)) continue;
    double& scale = scales_by_channel.try_emplace(region.channel, -infinity).first->second;
    scale = std::max(scale, compute_max_death(region, kind));
  }
  std::vector<MaxFiltrationScale> scales;
  for (const auto& [channel_index, scale] : scales_by_channel)
    scales.push_back({formatters_[channel_index].channel, scale});
  return scales;
}

ItemAttribution ModelExplainer::compute_attribution(Item& item, const std::string& id,
                                                    std::optional<size_t> class_index) const {
  model_.pipeline->run_all(item, id, model_.pipeline_state);
  if (!class_index)
    class_index = get_class_index(model_.predictor->predict(item, /*is_staged=*/false));
  const Attribution attribution = predictor_.compute_attribution(item, *class_index);
  ItemAttribution result{*class_index, name_explained_score(model_, attribution.score_name),
                         attribution.base_value};
  for (const size_t index : ranked_indices_) {
    result.masses.push_back(attribution.masses[index]);
    result.contributions.push_back(attribution.contributions[index]);
  }
  return result;
}

ItemExplanation ModelExplainer::explain_item(Item& item, const std::string& id,
                                             size_t max_finding_count) const {
  const Provenance provenance(*model_.pipeline, item, id, model_.pipeline_state);
  const Prediction prediction = model_.predictor->predict(item, /*is_staged=*/false);
  const size_t class_index = get_class_index(prediction);
  const auto [score_name, base_value, masses, contributions] =
      predictor_.compute_attribution(item, class_index);
  ItemExplanation explanation{
      .prediction = prediction,
      .score_name = name_explained_score(model_, score_name),
      .score = std::ranges::fold_left(contributions, base_value, std::plus()),
      .base_value = base_value};
  if (predictor_.is_probabilistic() && !model_.classes.empty())
    explanation.probability = prediction.scores[class_index];
  for (const size_t index : argsort_by_magnitude(contributions)) {
    if (explanation.findings.size() == max_finding_count) {
      ++explanation.other_region_count;
      explanation.other_contribution += contributions[index];
      continue;
    }
    const Region& region = predictor_.get_regions()[index];
    const RuleFormatter& formatter = formatters_[region.channel];
    const Region rounded_region = round_region(formatter, region, item.get(formatter.channel.name));
    explanation.findings.push_back(
        {contributions[index], formatter.format_finding(rounded_region, masses[index]),
         provenance.find_bars_in_region(predictor_.get_space(), region)});
  }
  return explanation;
}

}  // namespace ballast
