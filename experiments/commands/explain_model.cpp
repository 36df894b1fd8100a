#include <ballast/estimators/ensemble_members.hpp>
#include <ballast/estimators/evidence.hpp>
#include <ballast/estimators/model_explainer.hpp>
#include <ballast/report/text_table.hpp>

#include "commands/explain_regions.hpp"

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

struct MergedRegion : ExplainedRegion {
  size_t original_index = 0;
  size_t duplicate_count = 0;
};

// Adds the importance of each near-duplicate to the region that it duplicates, and drops it.
std::vector<MergedRegion> merge_duplicate_regions(const std::vector<ExplainedRegion>& regions) {
  std::vector<MergedRegion> merged;
  for (const ExplainedRegion& region : regions) {
    merged.push_back({region, merged.size()});
    if (!region.evidence.duplicate_of) continue;
    MergedRegion& representative = merged[*region.evidence.duplicate_of];
    representative.importance += std::exchange(merged.back().importance, 0);
    ++representative.duplicate_count;
  }
  std::erase_if(merged, [](const MergedRegion& region) { return region.importance == 0; });
  std::ranges::stable_sort(merged, std::greater(), &MergedRegion::importance);
  return merged;
}

std::string format_max_scales(std::span<const MaxFiltrationScale> max_scales) {
  std::string text =
      max_scales.empty() ? "" : "\nlargest filtration scale that the model looks at\n";
  for (const auto& [channel, scale] : max_scales) {
    // Rounded up, so that the printed value is a safe filtration threshold.
    const double rounded_scale = round_to_digits(scale, 6);
    const double upper_bound =
        rounded_scale >= scale ? rounded_scale : scale + 5e-6 * std::abs(scale);
    text += fmt::format(
        "  {}: {}\n", channel.name,
        scale == infinity ? "unbounded" : fmt::format("{:.6g} {}", upper_bound, channel.unit));
  }
  return text;
}

std::string format_rule_table(std::span<const MergedRegion> regions) {
  std::vector<StringVector> rows{{"rank", "weight", "effect", "rule"}};
  for (const MergedRegion& region : regions) {
    rows.push_back({std::to_string(rows.size()), fmt::format("{:.1f}%", 100 * region.importance),
                    region.effect, region.description});
    if (region.duplicate_count > 0)
      rows.back().push_back(fmt::format("(+{} similar)", region.duplicate_count));
  }
  return format_table(rows);
}

std::string format_evidence_legend(const Model& model) {
  const ModelEvidence& evidence = model.evidence;
  const bool is_from_run = evidence.test_item_count > 0;
  constexpr const char* hint = "not available; `ballast run` the config and explain its results";
  std::string stability = is_from_run ? "not available; the run has only one split" : hint;
  if (evidence.compared_fold_count > 0) {
    stability = fmt::format("the {} that selected an overlapping region",
                            is_from_run ? "other folds" : "validation folds");
  }
  return format_table(
      {{"held-out:", is_from_run ? fmt::format("the {} of the rule alone, on {} test items",
                                               model.classes.empty() ? "R^2" : "balanced accuracy",
                                               evidence.test_item_count)
                                 : hint},
       {"stability:", stability},
       {"delta, mean:", "Cliff's delta and the mean of the mass, on the training items"}});
}

std::string format_evidence_table(const Model& model, std::span<const MergedRegion> regions) {
  const ModelEvidence& evidence = model.evidence;
  if (evidence.classes.empty()) return "This file has no evidence for its rules; fit it again.\n";
  const auto fold_count = static_cast<double>(evidence.compared_fold_count);
  std::vector<StringVector> rows{{"rank", "held-out", "stability", "delta"}};
  rows[0].append_range(format_class_mean_headings(evidence.classes));
  for (size_t r = 0; r < regions.size(); ++r) {
    const RegionEvidence& figures = regions[r].evidence;
    if (figures.class_means.empty()) continue;
    rows.push_back(
        {std::to_string(r + 1),
         std::isnan(figures.held_out_score) ? "-" : fmt::format("{:.3f}", figures.held_out_score),
         std::isnan(figures.stability)
             ? "-"
             : fmt::format("{:.0f} of {}", figures.stability * fold_count, fold_count),
         std::isnan(figures.effect_size) ? "-" : fmt::format("{:+.2f}", figures.effect_size)});
    rows.back().append_range(format_class_means(evidence.classes, figures.class_means));
  }
  return format_table(rows) + '\n' + format_evidence_legend(model);
}

}  // namespace

std::vector<size_t> list_distinct_region_ranks(const Model& model) {
  std::vector<size_t> ranks;
  for (const MergedRegion& region : merge_duplicate_regions(ModelExplainer(model).list_regions()))
    ranks.push_back(region.original_index);
  return ranks;
}

RegionListing list_model_regions(const Model& model, size_t max_count) {
  const ModelExplainer explainer(model);
  const std::vector<ExplainedRegion> all_regions = explainer.list_regions();
  const auto region_count = std::ranges::count_if(
      all_regions, [](const ExplainedRegion& region) { return region.importance != 0; });
  std::vector<MergedRegion> regions = merge_duplicate_regions(all_regions);
  regions.resize(std::min(max_count, regions.size()));
  const ModelEvidence& evidence = model.evidence;
  const std::string type = model.config["model"]["type"].as_string();
  RegionListing listing{
      .verdict = describe_chance_test(model),
      .summary = {{"model", type},
                  {"metric", model.classes.empty() ? "r_squared" : "balanced_accuracy"},
                  {"evaluation", evidence.test_item_count > 0          ? "test_folds"
                                 : evidence.chance_test.item_count > 0 ? "validation_folds"
                                                                       : "none"},
                  {"score", evidence.chance_test.score},
                  {"chance_score", evidence.chance_test.chance_score},
                  {"p_value", evidence.chance_test.p_value},
                  {"test_item_count", static_cast<double>(evidence.test_item_count)},
                  {"compared_fold_count", static_cast<double>(evidence.compared_fold_count)}},
      .classes = evidence.classes,
      .column_names = {"rank", "importance", "effect", "description", "threshold", "effect_size",
                       "held_out_score", "stability", "duplicate_count"}};
  for (const MergedRegion& region : regions) {
    const RegionEvidence& figures = region.evidence;
    listing.rows.push_back(
        {region.exact_region,
         {static_cast<double>(listing.rows.size() + 1), region.importance, region.effect,
          region.description, region.exact_threshold, figures.effect_size, figures.held_out_score,
          figures.stability, static_cast<double>(region.duplicate_count)},
         figures.class_means,
         figures.class_quartiles});
  }
  if (const StackedModel* stack = find_stacked_model(model)) {
    listing.summary.emplace_back("sparse_member_score", evidence.sparse_member_test.score);
    listing.summary.emplace_back("sparse_member_p_value", evidence.sparse_member_test.p_value);
    for (const MemberSummary& member : stack->get_members())
      listing.summary.emplace_back(member.name + "_weight", member.weight);
    listing.text =
        fmt::format("{}: {} regions in its sparse member, and {} in the others\n{}\n", type,
                    region_count, stack->get_shared_regions().size(), listing.verdict);
  } else if (type == "ridge") {
    listing.text = fmt::format(
        "ridge: {} regions. It has no thresholds: a rule shows a region and its typical "
        "mass.\n{}\n",
        region_count, listing.verdict);
  } else {
    listing.text = fmt::format("{}: {} regions, in {} rounds\n{}\n", type, region_count,
                               model.predictor->get_round_count(), listing.verdict);
  }
  if (regions.empty()) return listing;
  listing.text +=
      fmt::format("\n{}\n{}{}", format_rule_table(regions), format_evidence_table(model, regions),
                  format_max_scales(explainer.compute_max_scales()));
  return listing;
}

}  // namespace ballast
