#include <ballast/core/error.hpp>
#include <ballast/learning/forest.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

double compute_node_value(const Forest& forest, std::span<const LeafEntry> entries,
                          size_t output_index) {
  double weight = forest.prior_weight;
  double sum = weight * forest.prior[output_index];
  for (const LeafEntry& entry : entries) {
    weight += entry.weight;
    sum += entry.output_index == output_index ? entry.weight * entry.value : 0;
  }
  return forest.scale * sum / weight;
}

// `left` and `right` hold the weighted sum of each output, followed by the weight.
SplitSummary summarise_split(const ForestNode& node, std::span<const double> left,
                             std::span<const double> right) {
  SplitSummary summary{node.feature_index, node.threshold};
  const double left_factor = 1 / left.back();
  const double right_factor = 1 / right.back();
  double max_square = -1;
  for (size_t k = 0; k + 1 < left.size(); ++k) {
    const double difference = right[k] * right_factor - left[k] * left_factor;
    summary.gain += difference * difference;
    if (difference * difference <= max_square) continue;
    max_square = difference * difference;
    summary.output_index = k;
    summary.increases_output = difference > 0;
  }
  summary.gain /= 2 * (left_factor + right_factor);
  return summary;
}

[[noreturn]] void throw_corrupt_forest() {
  throw InputError("corrupt model: the forest's nodes, thresholds and leaf entries do not match");
}

/// Reads trees from the flat arrays of `to_tree`, in order.
class ForestReader {
 public:
  ForestReader(const DataTree& data_tree, size_t output_count, size_t feature_count)
      : codes_(data_tree.get_int64s("nodes")),
        thresholds_(data_tree.get_doubles("threshold")),
        weights_(data_tree.get_doubles("weight")),
        values_(data_tree.get_doubles("value", weights_.size())),
        outputs_(data_tree.get_indices("output", weights_.size(), output_count)),
        feature_count_(feature_count) {}

  [[nodiscard]] bool has_tree() const { return code_index_ < codes_.size(); }

  ForestTree read_tree() {
    ForestTree tree;
    std::vector<size_t> open_splits;  // The splits whose right child is yet to be read.
    while (true) {
      if (!has_tree()) throw_corrupt_forest();
      const std::int64_t code = codes_[code_index_++];
      ForestNode& node = tree.nodes.emplace_back();
      node.first_entry = checked_cast<std::uint32_t>(tree.entries.size());
      if (code >= 0) {
        if (std::cmp_greater_equal(code, feature_count_) || split_index_ == thresholds_.size())
          throw_corrupt_forest();
        node.feature_index = checked_cast<std::uint32_t>(code);
        node.threshold = static_cast<float>(thresholds_[split_index_++]);
        open_splits.push_back(tree.nodes.size() - 1);
        continue;
      }
      for (std::int64_t i = code; i < 0; ++i) tree.entries.push_back(read_entry());
      if (open_splits.empty()) return tree;
      tree.nodes[open_splits.back()].right_child = checked_cast<std::uint32_t>(tree.nodes.size());
      open_splits.pop_back();
    }
  }

 private:
  LeafEntry read_entry() {
    const size_t i = entry_index_++;
    if (i == weights_.size() || !(static_cast<float>(weights_[i]) > 0)) throw_corrupt_forest();
    return {static_cast<std::uint32_t>(outputs_[i]), static_cast<float>(weights_[i]), values_[i]};
  }

  const Int64Vector& codes_;
  const DoubleVector& thresholds_;
  const DoubleVector& weights_;
  const DoubleVector& values_;
  std::vector<size_t> outputs_;
  size_t feature_count_;
  size_t code_index_ = 0;
  size_t split_index_ = 0;
  size_t entry_index_ = 0;
};

}  // namespace

size_t ForestTree::find_leaf(std::span<const float> row) const {
  size_t index = 0;
  while (!nodes[index].is_leaf()) {
    const ForestNode& node = nodes[index];
    index = row[node.feature_index] > node.threshold ? node.right_child : index + 1;
  }
  return index;
}

std::span<const LeafEntry> ForestTree::get_leaf_entries(size_t leaf_index) const {
  const size_t end =
      leaf_index + 1 < nodes.size() ? nodes[leaf_index + 1].first_entry : entries.size();
  return std::span(entries).first(end).subspan(nodes[leaf_index].first_entry);
}

void Forest::add_leaf_value(std::span<const LeafEntry> entries,
                            std::span<double> raw_scores) const {
  double weight = prior_weight;
  for (const LeafEntry& entry : entries) weight += entry.weight;
  for (const LeafEntry& entry : entries)
    raw_scores[entry.output_index] += scale * (entry.weight / weight) * entry.value;
  for (size_t k = 0; prior_weight > 0 && k < prior.size(); ++k)
    raw_scores[k] += scale * (prior_weight / weight) * prior[k];
}

double Forest::add_contributions(std::span<const float> row, size_t output_index,
                                 std::span<double> contributions) const {
  double base_value = 0;
  for (const ForestTree& tree : trees) {
    std::span<const LeafEntry> entries = tree.entries;
    double value = compute_node_value(*this, entries, output_index);
    base_value += value;
    for (size_t index = 0; !tree.nodes[index].is_leaf();) {
      const ForestNode& node = tree.nodes[index];
      const size_t left_count = tree.nodes[node.right_child].first_entry - node.first_entry;
      const bool is_above = row[node.feature_index] > node.threshold;
      entries = is_above ? entries.subspan(left_count) : entries.first(left_count);
      index = is_above ? node.right_child : index + 1;
      const double child_value = compute_node_value(*this, entries, output_index);
      contributions[node.feature_index] += child_value - value;
      value = child_value;
    }
  }
  return base_value;
}

// In reverse preorder, the two top elements of the stack are the sums of a split's children.
void Forest::visit_splits(const SplitVisitor& visit) const {
  const size_t width = prior.size() + 1;
  DoubleVector stack;
  for (const ForestTree& tree : trees) {
    stack.clear();
    for (size_t index = tree.nodes.size(); index-- > 0;) {
      if (tree.nodes[index].is_leaf()) {
        stack.resize(stack.size() + width);
        const std::span sums = std::span(stack).last(width);
        for (const LeafEntry& entry : tree.get_leaf_entries(index)) {
          sums[entry.output_index] += entry.weight * entry.value;
          sums.back() += entry.weight;
        }
        continue;
      }
      const std::span left = std::span(stack).last(width);
      const std::span right = std::span(stack).last(2 * width).first(width);
      visit(summarise_split(tree.nodes[index], left, right));
      for (size_t k = 0; k < width; ++k) right[k] += left[k];
      stack.resize(stack.size() - width);
    }
  }
}

// The code of a split is its feature index, and that of a leaf is minus its entry count.
DataTree to_tree(const Forest& forest) {
  Int64Vector codes, outputs;
  DoubleVector thresholds, weights, values;
  for (const ForestTree& tree : forest.trees) {
    for (size_t index = 0; index < tree.nodes.size(); ++index) {
      const ForestNode& node = tree.nodes[index];
      codes.push_back(node.is_leaf() ? -std::ssize(tree.get_leaf_entries(index))
                                     : std::int64_t{node.feature_index});
      if (!node.is_leaf()) thresholds.push_back(node.threshold);
    }
    for (const LeafEntry& entry : tree.entries) {
      outputs.push_back(entry.output_index);
      weights.push_back(entry.weight);
      values.push_back(entry.value);
    }
  }
  DataTree data_tree{
      .attributes = {{"scale", forest.scale}, {"prior_weight", forest.prior_weight}}};
  data_tree.arrays["prior"] = {forest.prior};
  data_tree.arrays["nodes"] = {std::move(codes)};
  data_tree.arrays["threshold"] = {std::move(thresholds)};
  data_tree.arrays["output"] = {std::move(outputs)};
  data_tree.arrays["weight"] = {std::move(weights)};
  data_tree.arrays["value"] = {std::move(values)};
  return data_tree;
}

Forest deserialise_forest(const DataTree& data_tree, size_t output_count, size_t feature_count) {
  Forest forest{.prior = data_tree.get_doubles("prior", output_count),
                .prior_weight = data_tree.get_double("prior_weight"),
                .scale = data_tree.get_double("scale")};
  for (ForestReader reader(data_tree, output_count, feature_count); reader.has_tree();)
    forest.trees.push_back(reader.read_tree());
  return forest;
}

}  // namespace ballast
