#include <ballast/learning/forest_grower.hpp>

#include <algorithm>
#include <limits>

namespace ballast {
namespace {

constexpr size_t fraction_offset_count = 4096;
// If most columns are constant in a node, it reads up to this many times the usual block count.
constexpr size_t max_block_factor = 4;

}  // namespace

/// The state of one tree's depth-first growth.
class ForestGrower::Recursion {
 public:
  Recursion(const ForestGrower& grower, const ColumnPool& pool, Seed seed, size_t row_count)
      : grower_(grower),
        problem_(grower.problem_),
        pool_(pool),
        random_(seed),
        block_order_(make_iota(pool.get_block_count())),
        right_rows_(row_count) {}

  void add_subtree(std::span<RowIndex> rows, std::span<RowIndex> held_out_rows, size_t depth,
                   GrownTree& grown) {
    std::vector<ForestNode>& nodes = grown.tree.nodes;
    const auto index = checked_cast<std::uint32_t>(nodes.size());
    nodes.push_back({.first_entry = checked_cast<std::uint32_t>(grown.tree.entries.size())});
    const bool is_pure = problem_.targets[rows.front()] == problem_.targets[rows.back()];
    const auto [block_index, split] =
        is_pure || depth == grower_.options_.grower.max_depth ? PoolSplit{} : find_split(rows);
    if (split.gain < 0) {
      append_entries(rows, grown.tree.entries);
      for (const RowIndex row : held_out_rows) grown.held_out_leaves.push_back({row, index});
      return;
    }
    const size_t position = block_index * block_width + split.lane;
    nodes[index].feature_index = checked_cast<std::uint32_t>(pool_.get_feature_index(position));
    nodes[index].threshold = pool_.get_threshold(position, split.bin);
    const size_t left_count = partition_rows(rows, pool_.get_block(block_index), split);
    const size_t held_out_left_count =
        partition_rows(held_out_rows, pool_.get_block(block_index), split);
    add_subtree(rows.first(left_count), held_out_rows.first(held_out_left_count), depth + 1, grown);
    nodes[index].right_child = checked_cast<std::uint32_t>(nodes.size());
    add_subtree(rows.subspan(left_count), held_out_rows.subspan(held_out_left_count), depth + 1,
                grown);
  }

 private:
  struct PoolSplit {
    size_t block_index = 0;
    BlockSplit split;
  };

  [[nodiscard]] bool is_regression() const { return problem_.objective.get_class_count() == 0; }

  void append_entries(std::span<const RowIndex> rows, std::vector<LeafEntry>& entries) const {
    const bool has_many_outputs = problem_.objective.get_output_count() > 1;
    for (size_t i = 0; i < rows.size();) {
      const double first_target = problem_.targets[rows[i]];
      double weight = 0;
      double offset_sum = 0;
      for (; i < rows.size() && (!has_many_outputs || problem_.targets[rows[i]] == first_target);
           ++i) {
        weight += problem_.weights[rows[i]];
        offset_sum += problem_.weights[rows[i]] * (problem_.targets[rows[i]] - first_target);
      }
      entries.push_back({has_many_outputs ? static_cast<std::uint32_t>(first_target) : 0,
                         std::max(static_cast<float>(weight), std::numeric_limits<float>::min()),
                         has_many_outputs ? 1 : first_target + offset_sum / weight});
    }
  }

  // Each class is an output with target 1. Regression targets are centred on the node's median and
  // scaled by its range, so that single precision suffices. Sets `max_gain_`.
  RunEncodedRows encode_runs(std::span<const RowIndex> rows) {
    const std::span<const double> targets = problem_.targets;
    const std::uint32_t* const strata = grower_.strata_.data();
    const double median = targets[rows[rows.size() / 2]];
    const double range = targets[rows.back()] - targets[rows.front()];
    runs_.clear();
    double total_weight = 0;
    double output_total = 0;
    double squared_totals = 0;
    double squared_values = 0;
    for (size_t begin = 0, end = 1; begin < rows.size(); begin = end++) {
      const RowIndex row = rows[begin];
      const size_t max_end = std::min(rows.size(), begin + RowRun::max_size);
      if (strata[rows[max_end - 1]] == strata[row]) end = max_end;
      while (end < max_end && strata[rows[end]] == strata[row]) ++end;
      const double value = is_regression() ? (targets[row] - median) / range : 1;
      const double run_weight = static_cast<double>(end - begin) * problem_.weights[row];
      total_weight += run_weight;
      output_total += run_weight * value;
      squared_values += run_weight * value * value;
      const bool ends_output =
          end == rows.size() || (!is_regression() && targets[rows[end]] != targets[row]);
      runs_.push_back({static_cast<std::uint32_t>(end - begin),
                       static_cast<float>(problem_.weights[row]),
                       static_cast<float>(problem_.weights[row] * value), ends_output,
                       static_cast<float>(output_total)});
      if (!ends_output) continue;
      squared_totals += output_total * output_total;
      output_total = 0;
    }
    max_gain_ = squared_values - squared_totals / total_weight;
    // The kernel's sums are single precision, so a lighter child is rounding error.
    const double min_child_weight =
        std::max({grower_.options_.grower.min_child_weight, 1e-6 * total_weight, 1e-12});
    return {rows, runs_, static_cast<float>(total_weight),
            static_cast<float>(squared_totals / total_weight),
            static_cast<float>(min_child_weight)};
  }

  // Samples blocks without replacement, by a partial Fisher-Yates shuffle.
  PoolSplit find_split(std::span<const RowIndex> rows) {
    const RunEncodedRows node = encode_runs(rows);
    PoolSplit best;
    if (node.total_weight < 2 * node.min_child_weight) return best;
    const size_t column_count = grower_.column_count_;
    const size_t max_block_count = max_block_factor * ceil_div(column_count, block_width);
    for (size_t i = 0, tried_count = 0; i < block_order_.size(); ++i) {
      std::swap(block_order_[i], block_order_[i + random_.uniform_index(block_order_.size() - i)]);
      const std::uint64_t bits = random_.next_uint64();
      const BlockSplit split =
          find_block_split(pool_.get_block(block_order_[i]), node,
                           &grower_.fractions_[(bits >> 32) % fraction_offset_count],
                           column_count - (tried_count < column_count ? tried_count : 0),
                           static_cast<std::uint32_t>(bits));
      tried_count += split.tried_column_count;
      if (split.gain > best.split.gain) best = {block_order_[i], split};
      if (best.split.gain < 0) continue;
      const bool is_perfect = best.split.gain > 0.9999 * max_gain_;
      if (is_perfect || tried_count >= column_count || i + 1 >= max_block_count) break;
    }
    return best;
  }

  // A stable, branchless partition. Returns the size of the left child.
  size_t partition_rows(std::span<RowIndex> rows, const BlockRow* block, BlockSplit split) {
    RowIndex* const right_rows = right_rows_.data();
    size_t left_count = 0;
    size_t right_count = 0;
    for (const RowIndex row : rows) {
      const size_t is_right = block[row].bins[split.lane] > split.bin ? 1 : 0;
      rows[left_count] = right_rows[right_count] = row;
      left_count += 1 - is_right;
      right_count += is_right;
    }
    std::copy_n(right_rows, right_count, rows.data() + left_count);
    return left_count;
  }

  const ForestGrower& grower_;
  const BoostingProblem& problem_;
  const ColumnPool& pool_;
  Random random_;
  std::vector<size_t> block_order_;
  std::vector<RowIndex> right_rows_;
  std::vector<RowRun> runs_;
  double max_gain_ = 0;
};

ForestGrower::ForestGrower(const BoostingProblem& problem, const EnsembleOptions& options,
                           RowSplit rows, size_t column_count, Seed seed)
    : problem_(problem),
      options_(options),
      rows_(std::move(rows)),
      column_count_(column_count),
      seed_(seed),
      strata_(problem.targets.size()),
      fractions_(fraction_offset_count + block_width) {
  const auto get_key = [&](RowIndex row) {
    return std::pair(problem.targets[row], problem.weights[row]);
  };
  std::vector<RowIndex>& sorted_rows = rows_.training_rows;
  std::ranges::stable_sort(sorted_rows, {}, get_key);
  for (size_t i = 1; i < sorted_rows.size(); ++i) {
    const bool is_new = get_key(sorted_rows[i]) != get_key(sorted_rows[i - 1]);
    strata_[sorted_rows[i]] = strata_[sorted_rows[i - 1]] + (is_new ? 1 : 0);
  }
  for (Random random(seed.with("thresholds")); std::uint16_t& fraction : fractions_)
    fraction = static_cast<std::uint16_t>(random.next_uint64());
}

GrownTree ForestGrower::grow(const ColumnPool& pool, size_t tree_index) const {
  const Seed seed = seed_.with(tree_index);
  const Seed bag_seed = seed.with("rows");
  std::vector<RowIndex> rows;
  std::vector<RowIndex> held_out_rows;
  rows.reserve(rows_.training_rows.size());
  for (const RowIndex row : rows_.training_rows)
    (problem_.is_in_bag(row, bag_seed, options_.subsample) ? rows : held_out_rows).push_back(row);
  if (rows.empty()) std::swap(rows, held_out_rows);
  if (!rows_.validation_rows.empty()) held_out_rows = rows_.validation_rows;
  GrownTree grown;
  Recursion(*this, pool, seed, problem_.targets.size()).add_subtree(rows, held_out_rows, 0, grown);
  return grown;
}

}  // namespace ballast
