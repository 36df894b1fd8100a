#include <ballast/core/error.hpp>
#include <ballast/learning/stacking/stacked_model.hpp>
#include <ballast/learning/tree_model.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

DataTree save_member_summaries(std::span<const MemberSummary> summaries) {
  StringVector names;
  DoubleVector coefficients;
  DoubleVector weights;
  for (const MemberSummary& summary : summaries) {
    names.push_back(summary.name);
    coefficients.push_back(summary.coefficient);
    weights.push_back(summary.weight);
  }
  DataTree tree{
      .arrays = {{"name", {names}}, {"coefficient", {coefficients}}, {"weight", {weights}}}};
  // A NaN is omitted, because a tree with one is unequal to its copy.
  for (const MemberSummary& summary : summaries) {
    if (!std::isnan(summary.validation_score))
      tree.attributes[summary.name + "_score"] = summary.validation_score;
    if (!std::isnan(summary.p_value)) tree.attributes[summary.name + "_p_value"] = summary.p_value;
  }
  return tree;
}

std::vector<MemberSummary> load_member_summaries(const DataTree& tree) {
  const StringVector& names = tree.get_strings("name");
  if (names.empty() || names.front() != SparseModel::kind)
    throw InputError("corrupt model: the first member of an ensemble must be 'sparse'");
  const DoubleVector& coefficients = tree.get_doubles("coefficient", names.size());
  const DoubleVector& weights = tree.get_doubles("weight", names.size());
  const auto get_figure = [&](const std::string& name) {
    return tree.attributes.contains(name) ? tree.get_double(name) : not_a_number;
  };
  std::vector<MemberSummary> summaries;
  for (size_t m = 0; m < names.size(); ++m) {
    summaries.push_back({names[m], coefficients[m], weights[m], get_figure(names[m] + "_score"),
                         get_figure(names[m] + "_p_value")});
  }
  return summaries;
}

}  // namespace

StackedModel::StackedModel(std::vector<Region> regions, SparseModel sparse, StackMembers members,
                           std::vector<MemberSummary> summaries, DoubleVector intercepts)
    : sparse_(std::move(sparse)),
      regions_(std::move(regions)),
      mass_evaluator_(sparse_.get_space(), regions_),
      members_(std::move(members)),
      summaries_(std::move(summaries)),
      intercepts_(std::move(intercepts)) {}

StackedModel StackedModel::from_candidates(std::span<const Region> candidates, SparseModel sparse,
                                           StackMembers members,
                                           std::vector<MemberSummary> summaries,
                                           DoubleVector intercepts) {
  for (const MemberSummary& summary : summaries) {
    if (summary.coefficient != 0) continue;
    members.ridges.erase(summary.name);
    members.tree_ensembles.erase(summary.name);
  }
  std::vector<bool> is_used(candidates.size());
  for (const auto& [name, ridge] : members.ridges) {
    for (const size_t column : ridge.list_columns()) is_used[column] = true;
  }
  for (const auto& [name, trees] : members.tree_ensembles) trees.mark_used_features(is_used);

  std::vector<Region> regions;
  std::vector<size_t> kept_columns;
  std::vector<size_t> new_indices(candidates.size());
  for (size_t column = 0; column < candidates.size(); ++column) {
    if (!is_used[column]) continue;
    new_indices[column] = regions.size();
    kept_columns.push_back(column);
    regions.push_back(candidates[column]);
  }
  for (auto& [name, ridge] : members.ridges) ridge.renumber_columns(kept_columns);
  for (auto& [name, trees] : members.tree_ensembles) trees.reindex_features(new_indices);
  return {std::move(regions), std::move(sparse), std::move(members), std::move(summaries),
          std::move(intercepts)};
}

Prediction StackedModel::predict(const Item& item, bool is_staged) const {
  const std::vector<float> masses = mass_evaluator_.evaluate(item);
  const auto compute_member_scores = [&](const std::string& name) {
    if (members_.ridges.contains(name)) return members_.ridges.at(name).compute_raw_scores(masses);
    if (members_.tree_ensembles.contains(name))
      return members_.tree_ensembles.at(name).compute_raw_scores(masses);
    return sparse_.compute_raw_scores(item);
  };
  DoubleVector raw_scores = intercepts_;
  for (const MemberSummary& summary : summaries_) {
    if (summary.coefficient == 0) continue;
    const DoubleVector scores = compute_member_scores(summary.name);
    for (size_t k = 0; k < scores.size(); ++k) raw_scores[k] += summary.coefficient * scores[k];
  }
  const Objective objective(get_class_count());
  const double value = objective.predict_value(raw_scores);
  return {value, objective.compute_probabilities(raw_scores),
          DoubleVector(is_staged ? 1 : 0, value)};
}

DataTree StackedModel::save() const {
  DataTree tree{.attributes = {{"kind", kind}}, .arrays = {{"intercepts", {intercepts_}}}};
  tree.groups["regions"] = to_tree(regions_);
  tree.groups["members"] = save_member_summaries(summaries_);
  tree.groups["sparse"] = sparse_.save();
  for (const auto& [name, ridge] : members_.ridges) tree.groups[name] = ridge.save();
  for (const auto& [name, trees] : members_.tree_ensembles) tree.groups[name] = to_tree(trees);
  return tree;
}

StackedModel StackedModel::load(const DataTree& tree) {
  SparseModel sparse = SparseModel::load(tree.get_group("sparse"));
  const Objective objective(sparse.get_class_count());
  std::vector<Region> regions =
      deserialise_regions(tree.get_group("regions"), sparse.get_channels());
  std::vector<MemberSummary> summaries = load_member_summaries(tree.get_group("members"));
  StackMembers members;
  for (const MemberSummary& summary : std::span(summaries).subspan(1)) {
    if (summary.coefficient == 0) continue;
    const DataTree& member = tree.get_group(summary.name);
    if (summary.name.ends_with("ridge")) {
      members.ridges.emplace(
          summary.name, RidgeFunction::load(member, objective.get_class_count(), regions.size()));
    } else {
      members.tree_ensembles.emplace(summary.name,
                                     deserialise_ensemble(member, objective, regions.size()));
    }
  }
  return {std::move(regions), std::move(sparse), std::move(members), std::move(summaries),
          tree.get_doubles("intercepts", objective.get_output_count())};
}

}  // namespace ballast
