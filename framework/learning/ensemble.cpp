#include <ballast/learning/ensemble.hpp>

#include <algorithm>
#include <iterator>

namespace ballast {
namespace {

size_t get_child_index(const TreeNode& node, std::span<const float> row) {
  return node.left_child + (row[node.feature_index] > node.threshold ? 1 : 0);
}

void visit_tree_splits(const Ensemble& ensemble, const SplitVisitor& visit) {
  for (size_t t = 0; t < ensemble.trees.size(); ++t) {
    const Tree& tree = ensemble.trees[t];
    for (const TreeNode& node : tree) {
      if (node.is_leaf()) continue;
      visit({node.feature_index, node.threshold, node.gain, t % ensemble.base_scores.size(),
             tree[node.left_child + 1].value > tree[node.left_child].value});
    }
  }
}

// Calls `visit` on the feature index of every split.
template <class EnsembleType, class Visit>
void visit_feature_indices(EnsembleType& ensemble, const Visit& visit) {
  const auto visit_nodes = [&](auto& nodes) {
    for (auto& node : nodes) {
      if (!node.is_leaf()) visit(node.feature_index);
    }
  };
  for (auto& tree : ensemble.trees) visit_nodes(tree);
  for (auto& tree : ensemble.forest.trees) visit_nodes(tree.nodes);
}

}  // namespace

void Ensemble::add_round_scores(size_t round_index, std::span<const float> row,
                                std::span<double> raw_scores) const {
  const size_t first_tree = round_index * raw_scores.size();
  if (first_tree >= trees.size()) {
    const ForestTree& tree = forest.trees[round_index - trees.size() / raw_scores.size()];
    forest.add_leaf_value(tree.get_leaf_entries(tree.find_leaf(row)), raw_scores);
    return;
  }
  for (size_t k = 0; k < raw_scores.size(); ++k) {
    const Tree& tree = trees[first_tree + k];
    size_t node_index = 0;
    while (!tree[node_index].is_leaf()) node_index = get_child_index(tree[node_index], row);
    raw_scores[k] += tree[node_index].value;
  }
}

DoubleVector Ensemble::compute_raw_scores(std::span<const float> row) const {
  DoubleVector raw_scores = base_scores;
  for (size_t i = 0, round_count = get_round_count(); i < round_count; ++i)
    add_round_scores(i, row, raw_scores);
  return raw_scores;
}

double Ensemble::add_contributions(std::span<const float> row, size_t output_index,
                                   std::span<double> contributions) const {
  double base_value = base_scores[output_index];
  for (size_t t = output_index; t < trees.size(); t += base_scores.size()) {
    const Tree& tree = trees[t];
    base_value += tree[0].value;
    for (size_t node_index = 0; !tree[node_index].is_leaf();) {
      const TreeNode& parent = tree[node_index];
      node_index = get_child_index(parent, row);
      contributions[parent.feature_index] += tree[node_index].value - parent.value;
    }
  }
  return base_value + forest.add_contributions(row, output_index, contributions);
}

void Ensemble::scale(double factor) {
  for (double& value : base_scores) value *= factor;
  for (Tree& tree : trees) {
    for (TreeNode& node : tree) node.value *= factor;
  }
  forest.scale *= factor;
}

void Ensemble::add(Ensemble other) {
  if (!other.forest.trees.empty()) {
    if (!forest.trees.empty()) throw std::logic_error("an Ensemble has at most one forest");
    forest = std::move(other.forest);
  }
  for (size_t k = 0; k < base_scores.size(); ++k) base_scores[k] += other.base_scores[k];
  std::ranges::move(other.trees, std::back_inserter(trees));
  is_averaged = false;
}

void Ensemble::visit_splits(const SplitVisitor& visit) const {
  const auto visit_part = [&](const std::function<void(const SplitVisitor&)>& visit_raw_splits) {
    double total_gain = 0;
    if (!trees.empty() && !forest.trees.empty())
      visit_raw_splits([&](const SplitSummary& split) { total_gain += split.gain; });
    visit_raw_splits([&](SplitSummary split) {
      if (total_gain > 0) split.gain /= total_gain;
      visit(split);
    });
  };
  visit_part([&](const SplitVisitor& visitor) { visit_tree_splits(*this, visitor); });
  visit_part([&](const SplitVisitor& visitor) { forest.visit_splits(visitor); });
}

DoubleVector Ensemble::compute_feature_gains(size_t feature_count) const {
  DoubleVector feature_gains(feature_count);
  visit_splits(
      [&](const SplitSummary& split) { feature_gains[split.feature_index] += split.gain; });
  return feature_gains;
}

void Ensemble::mark_used_features(std::vector<bool>& is_used) const {
  visit_feature_indices(*this, [&](size_t index) { is_used[index] = true; });
}

void Ensemble::reindex_features(std::span<const size_t> new_indices) {
  visit_feature_indices(
      *this, [&]<class Index>(Index& index) { index = checked_cast<Index>(new_indices[index]); });
}

}  // namespace ballast
