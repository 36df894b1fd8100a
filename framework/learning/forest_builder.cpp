#include <ballast/core/threads.hpp>
#include <ballast/learning/forest_builder.hpp>
#include <ballast/learning/forest_grower.hpp>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

size_t count_sampled_columns(size_t column_count, double feature_fraction) {
  return static_cast<size_t>(std::ceil(feature_fraction * static_cast<double>(column_count)));
}

template <class T>
void append_array(Int64Vector& words, const std::vector<T>& values) {
  static_assert(sizeof(T) % sizeof(std::int64_t) == 0);
  words.push_back(std::ssize(values));
  const auto bytes = std::as_bytes(std::span(values));
  const size_t offset = words.size();
  words.resize(offset + bytes.size() / sizeof(std::int64_t));
  std::ranges::copy(bytes, std::as_writable_bytes(std::span(words).subspan(offset)).begin());
}

template <class T>
std::vector<T> consume_array(std::span<const std::int64_t>& words) {
  std::vector<T> values(static_cast<size_t>(words.front()));
  const size_t word_count = values.size() * sizeof(T) / sizeof(std::int64_t);
  std::ranges::copy(std::as_bytes(words.subspan(1, word_count)),
                    std::as_writable_bytes(std::span(values)).begin());
  words = words.subspan(1 + word_count);
  return values;
}

/// Assigns trees to ranks. A random permutation of the columns is cut into pools, and consecutive
/// trees share a pool, so a tree does not depend on the rank that grows it.
class ForestScheduler {
 public:
  ForestScheduler(const BinnedFeatureMatrix& matrix, const ForestGrower& grower,
                  double feature_fraction, size_t tree_count, Seed seed)
      : communicator_(matrix.get_communicator()),
        grower_(grower),
        pool_(matrix),
        tree_count_(tree_count),
        loaded_pools_(communicator_.size(), SIZE_MAX) {
    const size_t column_count = matrix.get_column_count();
    const size_t max_pool_size =
        compute_pool_size(matrix.get_row_count(), column_count, feature_fraction);
    const size_t pool_count = column_count == 0 ? 1 : ceil_div(column_count, max_pool_size);
    pool_size_ = ceil_div(column_count, pool_count * block_width) * block_width;
    trees_per_pool_ = ceil_div(tree_count, pool_count);
    // The last block is padded with repeated columns.
    for (Random random(seed); columns_.size() < pool_count * pool_size_;) {
      std::vector<size_t> permutation = make_iota(column_count);
      random.shuffle(permutation);
      columns_.append_range(permutation);
    }
    // A step is short enough for stop requests, and long enough to amortise its collectives.
    trees_per_step_ = all_reduce_max(communicator_, get_thread_count()) *
                      std::clamp<size_t>((size_t{1} << 18) / matrix.get_row_count(), 1, 8);
  }

  /// Returns tree `tree_index`, serialised. Collective; successive calls must pass consecutive
  /// indices.
  Int64Vector get_tree(size_t tree_index) {
    if (pending_words_.empty()) {
      step_words_ = grow_trees(tree_index);
      pending_words_ = step_words_;
    }
    return consume_array<std::int64_t>(pending_words_);
  }

 private:
  // Grows some consecutive trees from `first_tree`, and returns them on all ranks.
  Int64Vector grow_trees(size_t first_tree) {
    const size_t max_count =
        std::min(trees_per_step_, ceil_div(tree_count_ - first_tree, communicator_.size()));
    std::vector<std::span<const size_t>> requests(communicator_.size());
    bool has_request = false;
    Range local_trees;
    for (size_t rank = 0, begin = first_tree; rank < requests.size() && begin < tree_count_;
         ++rank) {
      const size_t pool_index = begin / trees_per_pool_;
      const size_t end =
          std::min({begin + max_count, (pool_index + 1) * trees_per_pool_, tree_count_});
      if (std::exchange(loaded_pools_[rank], pool_index) != pool_index) {
        requests[rank] = std::span(columns_).subspan(pool_index * pool_size_, pool_size_);
        has_request = true;
      }
      if (rank == communicator_.rank()) local_trees = {begin, end};
      begin = end;
    }
    if (has_request) pool_.load(requests);
    std::vector<GrownTree> trees(local_trees.size());
    parallel_for(trees.size(),
                 [&](size_t i) { trees[i] = grower_.grow(pool_, local_trees.begin + i); });
    Int64Vector words;
    for (const GrownTree& grown : trees) {
      Int64Vector tree_words;
      append_array(tree_words, grown.tree.nodes);
      append_array(tree_words, grown.tree.entries);
      append_array(tree_words, grown.held_out_leaves);
      append_array(words, tree_words);
    }
    return communicator_.all_gather(words);
  }

  const Communicator& communicator_;
  const ForestGrower& grower_;
  ColumnPool pool_;
  size_t tree_count_;
  std::vector<size_t> loaded_pools_;  // By rank.
  std::vector<size_t> columns_;
  size_t pool_size_ = 0;
  size_t trees_per_pool_ = 0;
  size_t trees_per_step_ = 0;
  Int64Vector step_words_;
  std::span<const std::int64_t> pending_words_;
};

}  // namespace

// A pool has 64 MB, or up to 256 MB if a path of 8 nodes would otherwise sample all of it.
size_t compute_pool_size(size_t row_count, size_t column_count, double feature_fraction) {
  const size_t sampled_count = count_sampled_columns(column_count, feature_fraction);
  const size_t base_size = (size_t{1} << 26) / std::max<size_t>(row_count, 1);
  return std::min(column_count, std::max({std::clamp(8 * sampled_count, base_size, 4 * base_size),
                                          sampled_count, block_width}));
}

ScoredForest build_forest(const BinnedFeatureMatrix& matrix, const BoostingProblem& problem,
                          const EnsembleOptions& options, const RowSplit& rows, size_t tree_count,
                          Seed seed, const ProgressCallback& on_progress) {
  const size_t output_count = problem.objective.get_output_count();
  const size_t row_count = matrix.get_row_count();
  const double fraction = options.grower.feature_fraction;
  const size_t sampled_count = count_sampled_columns(matrix.get_column_count(), fraction);
  // With a fraction of 1, the padding must not displace any column.
  const ForestGrower grower(problem, options, rows,
                            sampled_count + (fraction < 1 ? 0 : block_width), seed);
  ForestScheduler scheduler(matrix, grower, fraction, tree_count, seed.with("columns"));

  ScoredForest result;
  Forest& forest = result.ensemble.forest;
  forest.prior = problem.compute_mean_targets(rows.training_rows);
  forest.prior_weight = options.grower.l2;
  result.out_of_sample_scores.resize(row_count * output_count);
  const auto get_scores = [&](size_t row) {
    return std::span(result.out_of_sample_scores).subspan(row * output_count, output_count);
  };
  std::vector<size_t> held_out_counts(row_count);
  for (size_t t = 0; t < tree_count; ++t) {
    on_progress(divide_as_double(t, tree_count));
    const Int64Vector words =
        problem.replay_log.get_or_compute([&] { return scheduler.get_tree(t); });
    std::span<const std::int64_t> remaining = words;
    ForestTree& tree = forest.trees.emplace_back();
    tree.nodes = consume_array<ForestNode>(remaining);
    tree.entries = consume_array<LeafEntry>(remaining);
    for (const auto [row, leaf_index] : consume_array<HeldOutLeaf>(remaining)) {
      forest.add_leaf_value(tree.get_leaf_entries(leaf_index), get_scores(row));
      ++held_out_counts[row];
    }
  }

  // The offset moves the binary decision boundary to 0.
  const double offset = problem.objective.get_class_count() == 2 ? -0.5 : 0;
  for (size_t row = 0; row < row_count; ++row) {
    const size_t count = held_out_counts[row];
    if (count > 0) result.scored_rows.push_back(static_cast<RowIndex>(row));
    const std::span scores = get_scores(row);
    for (size_t k = 0; k < output_count; ++k)
      scores[k] = offset + (count > 0 ? divide_as_double(scores[k], count) : forest.prior[k]);
  }
  forest.scale = divide_as_double(1, tree_count);
  result.ensemble.base_scores.assign(output_count, offset);
  result.ensemble.is_averaged = true;
  return result;
}

}  // namespace ballast
