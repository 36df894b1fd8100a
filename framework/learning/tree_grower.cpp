#include <ballast/learning/tree_grower.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

// The bound on the sum of quantised gradients or Hessians over all rows. It leaves headroom for
// rounding in 32 bits.
constexpr double max_quantised_sum = 1 << 30;
// Scores are single precision, so a smaller relative gain is rounding error.
constexpr double min_relative_gain = 1e-5;
constexpr size_t bits_per_word = 64;

size_t get_first_level_node(const GrowingTree& tree) {
  return tree.tree.size() - tree.level.size();
}

// Calls `visit(level_index, split)` for the nodes of the current level that are not leaves.
template <class Visit>
void visit_level_splits(const GrowingTree& tree, const Visit& visit) {
  for (size_t i = 0, first = get_first_level_node(tree); i < tree.level.size(); ++i) {
    if (!tree.tree[first + i].is_leaf()) visit(i, tree.splits[first + i]);
  }
}

// Appends a bit for each of `rows`, which is set if its bin exceeds `split_bin`, and pads the last
// word.
void append_split_bits(const std::uint8_t* bins, std::uint32_t split_bin,
                       std::span<const RowIndex> rows, std::vector<std::uint64_t>& words) {
  for (size_t first = 0; first < rows.size(); first += bits_per_word) {
    std::uint64_t word = 0;
#pragma GCC unroll 8
    for (size_t i = std::min(first + bits_per_word, rows.size()); i-- > first;)
      word = 2 * word + (bins[rows[i]] > split_bin ? 1 : 0);
    words.push_back(word);
  }
}

// Sets the scales of `tree`, and writes the packed, quantised `gradients` to `output`.
void quantise_gradients(std::span<const GradientPair> gradients, GradientPair magnitude,
                        const TreeGrowerOptions& options, GrowingTree& tree, std::int64_t* output) {
  const double gradient_scale =
      magnitude.gradient > 1e-100 ? max_quantised_sum / magnitude.gradient : 1;
  // Including l2 in the sum keeps the scaled l2 within single precision if the Hessians are tiny.
  const double hessian_scale = max_quantised_sum / std::max(magnitude.hessian + options.l2, 1e-100);
  tree.gradient_scale = gradient_scale;
  tree.hessian_scale = hessian_scale;
  tree.regularisation = {
      static_cast<float>(options.l2 * hessian_scale),
      static_cast<std::int32_t>(
          std::clamp(options.min_child_weight * hessian_scale, 1.0, 1.5 * max_quantised_sum))};
  std::ranges::transform(gradients, output, [=](GradientPair pair) {
    // Every quantised Hessian is at least 1, so equal cumulative Hessians imply equal row sets.
    return QuantisedGradientPair{static_cast<std::int32_t>(pair.gradient * gradient_scale),
                                 1 + static_cast<std::int32_t>(pair.hessian * hessian_scale)}
        .pack();
  });
}

}  // namespace

size_t choose_row_block_count(size_t rank_count, size_t row_count, size_t column_count,
                              const TreeGrowerOptions& options) {
  // Nanoseconds per tree: for a row, for exchanging one histogram, and for the extra collectives.
  constexpr double row_cost = 12;
  constexpr double histogram_cost = 250;
  constexpr double latency_cost = 20'000;
  const double histogram_count = options.feature_fraction * static_cast<double>(column_count) *
                                 std::exp2(static_cast<double>(options.max_depth) - 1);
  size_t best_count = 1;
  double min_cost = row_cost * static_cast<double>(row_count);
  for (size_t count = 2; count <= std::min(rank_count, GridMatrix::chunk_count); ++count) {
    const double cost = row_cost * divide_as_double(row_count, count) + latency_cost +
                        histogram_cost * histogram_count * divide_as_double(count, rank_count);
    if (rank_count % count != 0 || cost >= min_cost) continue;
    min_cost = cost;
    best_count = count;
  }
  return best_count;
}

std::span<const RowIndex> TreeGrower::select_slice_rows(std::span<const RowIndex> in_bag_rows,
                                                        size_t row_peer) const {
  const Range rows = grid_.get_chunk_rows(grid_.get_slice_chunks(row_peer));
  const size_t first_row = grid_.get_local_rows().begin;
  return {std::ranges::lower_bound(in_bag_rows, rows.begin - first_row),
          std::ranges::lower_bound(in_bag_rows, rows.end - first_row)};
}

// Returns the sum of the absolute gradients and of the Hessians of each task, over all ranks.
std::vector<GradientPair> TreeGrower::sum_magnitudes(std::span<const RowIndex> slice_rows,
                                                     std::span<const TreeTask> tasks) const {
  const Range chunks = grid_.get_slice_chunks(grid_.get_row_peers().rank());
  const size_t first_chunk = grid_.get_local_chunks().begin;
  std::vector<GradientPair> chunk_sums;
  chunk_sums.reserve(chunks.size() * tasks.size());
  for (size_t chunk = chunks.begin, begin = 0; chunk < chunks.end; ++chunk) {
    const size_t end_row = grid_.get_chunk_rows({first_chunk, chunk + 1}).size();
    size_t end = begin;
    while (end < slice_rows.size() && slice_rows[end] < end_row) ++end;
    for (size_t t = 0; t < tasks.size() && begin < end; ++t) {
      GradientPair sum;
      for (const auto [gradient, hessian] : tasks[t].gradients.subspan(begin, end - begin))
        sum = {sum.gradient + std::abs(gradient), sum.hessian + hessian};
      chunk_sums.push_back(sum);
    }
    begin = end;
  }
  chunk_sums = grid_.get_matrix().get_communicator().all_gather(chunk_sums);
  std::vector<GradientPair> sums(tasks.size());
  for (size_t first = 0; first < chunk_sums.size(); first += sums.size()) {
    for (size_t t = 0; t < sums.size(); ++t) {
      sums[t].gradient += chunk_sums[first + t].gradient;
      sums[t].hessian += chunk_sums[first + t].hessian;
    }
  }
  return sums;
}

// Each rank quantises the gradients of its slice, and its row peers receive them.
void TreeGrower::gather_gradients(std::span<const RowIndex> in_bag_rows,
                                  std::span<const TreeTask> tasks) {
  const Communicator& peers = grid_.get_row_peers();
  const std::span<const RowIndex> slice_rows = select_slice_rows(in_bag_rows, peers.rank());
  const std::vector<GradientPair> magnitudes = sum_magnitudes(slice_rows, tasks);
  trees_.resize(tasks.size());
  std::vector<std::int64_t> values(tasks.size() * slice_rows.size());
  for (size_t t = 0; t < tasks.size(); ++t) {
    quantise_gradients(tasks[t].gradients, magnitudes[t], options_, trees_[t],
                       values.data() + t * slice_rows.size());
    trees_[t].gradients.clear();
  }
  if (peers.size() > 1) values = peers.all_gather(values);
  const std::int64_t* next_value = values.data();
  for (size_t peer = 0; peer < peers.size(); ++peer) {
    const size_t count = select_slice_rows(in_bag_rows, peer).size();
    for (GrowingTree& tree : trees_) {
      tree.gradients.append_range(std::span(next_value, count));
      next_value += count;
    }
  }
}

void TreeGrower::initialise_roots(std::span<const RowIndex> rows, size_t in_bag_count) {
  std::vector<std::int64_t> totals;
  for (GrowingTree& tree : trees_) {
    totals.push_back(std::reduce(tree.gradients.begin(), tree.gradients.end()));
    tree.gradients.resize(rows.size());
  }
  totals = grid_.get_column_peers().all_gather(totals);
  for (size_t i = trees_.size(); i < totals.size(); ++i) totals[i % trees_.size()] += totals[i];
  for (size_t t = 0; t < trees_.size(); ++t) {
    GrowingTree& tree = trees_[t];
    tree.rows.assign(rows.begin(), rows.end());
    tree.tree.assign(1, {});
    tree.level.assign(1, {0, in_bag_count, rows.size(), QuantisedGradientPair::unpack(totals[t])});
    tree.cached_node_count = 0;
  }
  right_rows_.resize(rows.size());
  right_gradients_.resize(rows.size());
}

void TreeGrower::sample_columns(GrowingTree& tree, Seed seed) const {
  const size_t column_count = grid_.get_matrix().get_column_count();
  const auto sample_size =
      static_cast<size_t>(std::ceil(options_.feature_fraction * static_cast<double>(column_count)));
  tree.feature_indices = Random(seed).sample_indices(sample_size, column_count);
  std::erase_if(tree.feature_indices, [&](size_t c) {
    return !grid_.is_local_column(c) || grid_.get_column(c).thresholds.empty();
  });
  tree.columns.clear();
  size_t max_split_count = 1;
  for (const size_t c : tree.feature_indices) {
    tree.columns.push_back(&grid_.get_column(c));
    max_split_count = std::max(max_split_count, tree.columns.back()->thresholds.size());
  }
  tree.stride = CumulativeHistogram{.split_count = max_split_count}.get_padded_split_count();
}

// Fills in the nodes of the current level, and adds the values of its leaves to `scores`.
void TreeGrower::set_level_nodes(GrowingTree& tree, std::span<double> scores) const {
  size_t next_child = tree.tree.size();
  for (size_t index = get_first_level_node(tree); const LevelNode& level_node : tree.level) {
    const NodeSplit split = index < tree.splits.size() ? tree.splits[index] : NodeSplit{};
    TreeNode& node = tree.tree[index++];
    const double gradient = level_node.total.gradient;
    const double hessian = level_node.total.hessian + static_cast<double>(tree.regularisation.l2);
    const double value =
        (0 - gradient) / tree.gradient_scale * tree.hessian_scale / hessian * learning_rate_;
    node.value = value;
    const double parent_score = gradient * gradient / hessian;
    if (split.score <= parent_score * (1 + min_relative_gain)) {
      for (size_t i = level_node.begin; i < level_node.end; ++i) scores[tree.rows[i]] += value;
      continue;
    }
    node.feature_index = split.feature_index;
    node.threshold = split.threshold;
    node.gain = (split.score - parent_score) * tree.hessian_scale /
                (2 * tree.gradient_scale * tree.gradient_scale);
    node.left_child = std::exchange(next_child, next_child + 2);
  }
}

// The row peer with a split's column evaluates it, as one bit per row. Returns the bits of all
// splits, and sets `offsets` to the first word of each peer.
std::vector<std::uint64_t> TreeGrower::gather_split_bits(std::vector<size_t>& offsets) const {
  std::vector<size_t> word_counts(grid_.get_row_peers().size());
  std::vector<std::uint64_t> words;
  for (const GrowingTree& tree : trees_) {
    visit_level_splits(tree, [&](size_t level_index, const NodeSplit& split) {
      const LevelNode& node = tree.level[level_index];
      word_counts[grid_.get_column_block(split.feature_index)] +=
          ceil_div(node.end - node.begin, bits_per_word);
      if (!grid_.is_local_column(split.feature_index)) return;
      append_split_bits(grid_.get_column(split.feature_index).bins.data(), split.bin,
                        std::span(tree.rows).subspan(node.begin, node.end - node.begin), words);
    });
  }
  offsets.resize(word_counts.size());
  std::exclusive_scan(word_counts.begin(), word_counts.end(), offsets.begin(), size_t{0});
  if (word_counts.size() > 1 && std::ranges::max(word_counts) > 0)
    words = grid_.get_row_peers().all_gather(words);
  return words;
}

// The partition is stable, so in-bag rows stay first and in matrix order.
std::array<LevelNode, 2> TreeGrower::partition_rows(GrowingTree& tree, const LevelNode& node,
                                                    const std::uint64_t* split_bits) {
  const std::span rows(tree.rows.data() + node.begin, node.end - node.begin);
  const std::span gradients(tree.gradients.data() + node.begin, node.in_bag_end - node.begin);
  const size_t right_count = partition_by_bits(rows, split_bits, right_rows_.data());
  const size_t right_in_bag_count =
      partition_by_bits(gradients, split_bits, right_gradients_.data());
  const size_t middle = node.end - right_count;
  std::copy_n(right_rows_.data(), right_count, tree.rows.data() + middle);
  std::copy_n(right_gradients_.data(), right_in_bag_count, tree.gradients.data() + middle);
  return {LevelNode{node.begin, node.in_bag_end - right_in_bag_count, middle},
          LevelNode{middle, middle + right_in_bag_count, node.end}};
}

// Replaces the current level of each tree by its children.
void TreeGrower::partition_levels() {
  std::vector<size_t> offsets;
  const std::vector<std::uint64_t> words = gather_split_bits(offsets);
  for (GrowingTree& tree : trees_) {
    std::vector<LevelNode> children;
    visit_level_splits(tree, [&](size_t level_index, const NodeSplit& split) {
      const LevelNode& node = tree.level[level_index];
      size_t& offset = offsets[grid_.get_column_block(split.feature_index)];
      std::array<LevelNode, 2> pair = partition_rows(tree, node, words.data() + offset);
      offset += ceil_div(node.end - node.begin, bits_per_word);
      pair[0].total = split.left_total;
      pair[1].total = QuantisedGradientPair::unpack(node.total.pack() - split.left_total.pack());
      pair[0].parent_index = pair[1].parent_index = level_index;
      children.append_range(pair);
    });
    tree.tree.resize(tree.tree.size() + children.size());
    tree.level = std::move(children);
  }
}

void TreeGrower::grow_levels(std::span<const TreeTask> tasks, bool is_replay) {
  for (size_t t = 0; t < tasks.size() && !is_replay; ++t) {
    trees_[t].splits.clear();
    sample_columns(trees_[t], tasks[t].seed);
  }
  const auto is_finished = [](const GrowingTree& tree) { return tree.level.empty(); };
  for (size_t depth = 0; !std::ranges::all_of(trees_, is_finished); ++depth) {
    if (depth < options_.max_depth && !is_replay)
      search_level(grid_, trees_, depth + 1 == options_.max_depth, messages_);
    for (size_t t = 0; t < tasks.size(); ++t) set_level_nodes(trees_[t], tasks[t].scores);
    partition_levels();
  }
}

// The log has one entry per tree, so it does not depend on how the trees are batched.
std::vector<Tree> TreeGrower::grow(std::span<const RowIndex> rows, size_t in_bag_count,
                                   std::span<const TreeTask> tasks) {
  gather_gradients(rows.first(in_bag_count), tasks);
  initialise_roots(rows, in_bag_count);
  bool is_grown = false;
  for (GrowingTree& tree : trees_) {
    tree.splits = replay_log_.get_or_compute([&] {
      if (!std::exchange(is_grown, true)) grow_levels(tasks, /*is_replay=*/false);
      return tree.splits;
    });
  }
  if (!is_grown) grow_levels(tasks, /*is_replay=*/true);
  std::vector<Tree> trees(trees_.size());
  std::ranges::transform(trees_, trees.begin(), &GrowingTree::tree);
  return trees;
}

}  // namespace ballast
