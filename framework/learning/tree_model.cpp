#include <ballast/core/error.hpp>
#include <ballast/learning/tree_model.hpp>

#include <algorithm>

namespace ballast {
namespace {

[[noreturn]] void throw_corrupt_trees() {
  throw InputError("corrupt model: invalid tree offsets, child indices or tree count");
}

}  // namespace

Prediction predict_row(const Ensemble& ensemble, const Objective& objective,
                       std::span<const float> row, bool is_staged) {
  Prediction prediction;
  DoubleVector raw_scores = ensemble.base_scores;
  DoubleVector staged_scores(raw_scores.size());
  for (size_t round_index = 0, round_count = ensemble.get_round_count(); round_index < round_count;
       ++round_index) {
    ensemble.add_round_scores(round_index, row, raw_scores);
    if (!is_staged) continue;
    // A staged forest prediction is the mean over the trees so far, so their sum is rescaled.
    const double extrapolation_factor =
        ensemble.is_averaged ? divide_as_double(round_count - round_index - 1, round_index + 1) : 0;
    for (size_t k = 0; k < raw_scores.size(); ++k)
      staged_scores[k] =
          raw_scores[k] + extrapolation_factor * (raw_scores[k] - ensemble.base_scores[k]);
    prediction.staged_values.push_back(objective.predict_value(staged_scores));
  }
  prediction.value = objective.predict_value(raw_scores);
  prediction.scores = objective.compute_probabilities(raw_scores);
  return prediction;
}

DataTree to_tree(const Ensemble& ensemble) {
  Int64Vector offsets{0}, feature_indices, left_children;
  DoubleVector thresholds, values, gains;
  for (const Tree& tree : ensemble.trees) {
    for (const TreeNode& node : tree) {
      feature_indices.push_back(checked_cast<std::int64_t>(node.feature_index));
      left_children.push_back(checked_cast<std::int64_t>(node.left_child));
      thresholds.push_back(node.threshold);
      values.push_back(node.value);
      gains.push_back(node.gain);
    }
    offsets.push_back(std::ssize(left_children));
  }
  DataTree data_tree{.attributes = {{"averaged", std::int64_t{ensemble.is_averaged}}},
                     .arrays = {{"base", {ensemble.base_scores}},
                                {"offsets", {offsets}},
                                {"column", {feature_indices}},
                                {"no", {left_children}},
                                {"threshold", {thresholds}},
                                {"value", {values}},
                                {"gain", {gains}}}};
  if (!ensemble.forest.trees.empty()) data_tree.groups["forest"] = to_tree(ensemble.forest);
  return data_tree;
}

Ensemble deserialise_ensemble(const DataTree& data_tree, const Objective& objective,
                              size_t feature_count) {
  Ensemble ensemble{data_tree.get_doubles("base", objective.get_output_count()),
                    {},
                    data_tree.get_int64("averaged") != 0};
  const DoubleVector& values = data_tree.get_doubles("value");
  const size_t node_count = values.size();
  const auto offsets =
      data_tree.get_indices("offsets", data_tree.get_int64s("offsets").size(), node_count + 1);
  const auto feature_indices =
      data_tree.get_indices("column", node_count, std::max<size_t>(feature_count, 1));
  const auto left_children = data_tree.get_indices("no", node_count, node_count);
  const DoubleVector& thresholds = data_tree.get_doubles("threshold", node_count);
  const DoubleVector& gains = data_tree.get_doubles("gain", node_count);
  for (size_t t = 0; t + 1 < offsets.size(); ++t) {
    if (offsets[t] >= offsets[t + 1]) throw_corrupt_trees();
    Tree& tree = ensemble.trees.emplace_back();
    for (size_t n = offsets[t]; n < offsets[t + 1]; ++n) {
      // Children must come after their parent, so that every traversal terminates.
      if (left_children[n] != 0 &&
          (left_children[n] <= tree.size() || offsets[t] + left_children[n] + 1 >= offsets[t + 1] ||
           feature_count == 0))
        throw_corrupt_trees();
      tree.push_back({feature_indices[n], thresholds[n], left_children[n], values[n], gains[n]});
    }
  }
  if (ensemble.trees.size() % objective.get_output_count() != 0) throw_corrupt_trees();
  if (data_tree.groups.contains("forest")) {
    ensemble.forest = deserialise_forest(data_tree.get_group("forest"),
                                         objective.get_output_count(), feature_count);
  }
  return ensemble;
}

TreeModel::TreeModel(RegionSpace space, std::vector<Region> regions, Ensemble ensemble,
                     Objective objective)
    : RegionPredictor(std::move(space), std::move(regions)),
      ensemble_(std::move(ensemble)),
      objective_(objective) {}

TreeModel TreeModel::from_candidates(RegionSpace space, std::span<const Region> candidates,
                                     Ensemble ensemble, Objective objective) {
  std::vector<Region> used_regions;
  std::vector<size_t> new_indices(candidates.size());
  std::vector<bool> is_used(candidates.size());
  ensemble.mark_used_features(is_used);
  for (size_t c = 0; c < candidates.size(); ++c) {
    if (!is_used[c]) continue;
    // Duplicate candidates are adjacent, and are merged into one region.
    if (used_regions.empty() || used_regions.back() != candidates[c])
      used_regions.push_back(candidates[c]);
    new_indices[c] = used_regions.size() - 1;
  }
  ensemble.reindex_features(new_indices);
  return {std::move(space), std::move(used_regions), std::move(ensemble), objective};
}

Prediction TreeModel::predict(const Item& item, bool is_staged) const {
  return predict_row(ensemble_, objective_, compute_masses(item), is_staged);
}

DataTree TreeModel::save() const {
  DataTree data_tree = save_regions(kind);
  data_tree.attributes["class_count"] = checked_cast<std::int64_t>(objective_.get_class_count());
  data_tree.groups["trees"] = to_tree(ensemble_);
  return data_tree;
}

TreeModel TreeModel::load(const DataTree& data_tree) {
  RegionSpace space = deserialise_region_space(data_tree.get_group("channels"));
  auto regions = deserialise_regions(data_tree.get_group("regions"), space.channels);
  const Objective objective(static_cast<size_t>(data_tree.get_int64("class_count")));
  Ensemble ensemble = deserialise_ensemble(data_tree.get_group("trees"), objective, regions.size());
  return {std::move(space), std::move(regions), std::move(ensemble), objective};
}

std::vector<RegionImportance> TreeModel::compute_importances() const {
  std::vector<RegionImportance> importances(get_regions().size());
  DoubleVector max_gains(get_regions().size());
  ensemble_.visit_splits([&](const SplitSummary& split) {
    RegionImportance& importance = importances[split.feature_index];
    importance.importance += split.gain;
    if (split.gain < max_gains[split.feature_index]) return;
    max_gains[split.feature_index] = split.gain;
    importance.threshold = split.threshold;
    importance.class_index = objective_.get_class_count() == 2 ? 1 : split.output_index;
    importance.increases_score = split.increases_output;
  });
  return importances;
}

Attribution TreeModel::compute_attribution(const Item& item, size_t class_index) const {
  Attribution attribution{objective_.get_score_name(), 0, compute_masses(item),
                          DoubleVector(get_regions().size())};
  attribution.base_value = ensemble_.add_contributions(
      attribution.masses, objective_.get_output_count() > 1 ? class_index : 0,
      attribution.contributions);
  if (objective_.get_class_count() == 2 && class_index == 0) {
    attribution.base_value = -attribution.base_value;
    // Subtracting from 0 avoids negative zeros.
    for (double& contribution : attribution.contributions) contribution = 0 - contribution;
  }
  return attribution;
}

}  // namespace ballast
