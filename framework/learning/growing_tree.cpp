#include <ballast/core/threads.hpp>
#include <ballast/learning/column_histograms.hpp>
#include <ballast/learning/growing_tree.hpp>

#include <algorithm>
#include <bit>

namespace ballast {
namespace {

// A level whose histograms have more values than this is not cached for histogram subtraction.
constexpr size_t max_cached_value_count = size_t{1} << 26;
constexpr size_t max_padded_split_count = max_threshold_count + 1;
constexpr size_t column_grain_size = 8 * histogram_batch_size;

// Returns the middle of the splits that partition the rows as `split_index` does, which maximises
// the margin.
size_t find_middle_split(const CumulativeHistogram& cumulative, size_t split_index) {
  const std::span hessians(cumulative.get_hessians(), cumulative.split_count);
  const auto [first, last] = std::ranges::equal_range(hessians, hessians[split_index]);
  return ((first - hessians.begin()) + (last - hessians.begin()) - 1) / 2;
}

/// The search of one tree's level. Histograms are built from the rows of some nodes. With a cached
/// parent, those of the larger sibling are the parent's minus the smaller one's.
class LevelSearch {
 public:
  /// The column peers score consecutive parts of the columns, rotated by `tree_index`.
  LevelSearch(GrowingTree& tree, size_t tree_index, size_t peer_count)
      : tree_(tree), tree_index_(tree_index), peer_count_(peer_count) {}

  /// Appends a candidate for each pair of siblings, whose id is the node with fewer local rows.
  void propose_built_nodes(std::vector<ScoredCandidate>& candidates) const {
    for (size_t i = 0; tree_.cached_node_count > 0 && i < tree_.level.size(); i += 2) {
      const size_t left_count = get_in_bag_rows(i).rows.size();
      const size_t right_count = get_in_bag_rows(i + 1).rows.size();
      candidates.push_back(
          {static_cast<double>(left_count + right_count), left_count <= right_count ? i : i + 1});
    }
  }

  /// Removes this tree's entries from the front of `candidates`.
  void select_built_nodes(std::span<const ScoredCandidate>& candidates) {
    if (tree_.cached_node_count == 0) {
      built_nodes_ = make_iota(tree_.level.size());
      return;
    }
    for (size_t i = 0; i < tree_.level.size() / 2; ++i) built_nodes_.push_back(candidates[i].id);
    candidates = candidates.subspan(built_nodes_.size());
  }

  [[nodiscard]] size_t get_message_size(size_t peer) const {
    return get_scored_columns(peer).size() * built_nodes_.size() * get_message_stride();
  }

  /// Writes the histograms of the local rows in the columns that `peer` scores.
  void write_message(size_t peer, std::int64_t* message) const {
    const Range columns = get_scored_columns(peer);
    std::array<Histogram, histogram_batch_size> histograms;
    for (size_t first = 0; first < columns.size(); first += histogram_batch_size) {
      const auto batch = get_batch(columns.begin + first, columns.end);
      for (size_t b = 0; b < built_nodes_.size(); ++b) {
        fill_column_histograms(batch, get_in_bag_rows(built_nodes_[b]), histograms);
        for (size_t c = 0; c < batch.size(); ++c) {
          std::int64_t* const output = message + get_message_offset(first + c, b);
          std::fill(std::copy_n(histograms[c].data(), batch[c]->thresholds.size() + 1, output),
                    output + get_message_stride(), 0);
        }
      }
    }
  }

  /// Returns the best split of each node in the columns that `peer` scores. `summed_message` is
  /// null if the local rows are all rows.
  std::vector<NodeSplit> find_best_splits(size_t peer, const std::int64_t* summed_message,
                                          size_t max_cache_size) {
    const size_t node_count = tree_.level.size();
    scored_columns_ = get_scored_columns(peer);
    summed_message_ = summed_message;
    const size_t cache_size =
        ceil_div(tree_.columns.size(), peer_count_) * node_count * 2 * tree_.stride;
    is_cached_ = max_cache_size > 0 && cache_size <= max_cache_size;
    std::swap(tree_.parent_histograms, tree_.level_histograms);
    if (is_cached_)
      tree_.level_histograms.resize(std::max(tree_.level_histograms.size(), cache_size));

    const size_t column_count = node_count == 0 ? 0 : scored_columns_.size();
    const size_t chunk_size =
        column_grain_size *
        std::max<size_t>(1, ceil_div(column_count, 4 * get_thread_count() * column_grain_size));
    std::vector<NodeSplit> best((ceil_div(column_count, chunk_size) + 1) * node_count);
    parallel_for_ranges(column_count, chunk_size, [&](size_t begin, size_t end) {
      for (size_t first = begin; first < end; first += histogram_batch_size)
        update_best_splits(first, &best[(1 + begin / chunk_size) * node_count]);
    });
    for (size_t i = node_count; i < best.size(); ++i) {
      if (best[i].score > best[i % node_count].score) best[i % node_count] = best[i];
    }
    best.resize(node_count);
    tree_.cached_node_count = is_cached_ ? node_count : 0;
    return best;
  }

 private:
  [[nodiscard]] Range get_scored_columns(size_t peer) const {
    const size_t part = (peer + tree_index_) % peer_count_;
    return {tree_.columns.size() * part / peer_count_,
            tree_.columns.size() * (part + 1) / peer_count_};
  }
  [[nodiscard]] std::span<const BinnedFeatureMatrix::Column* const> get_batch(size_t first,
                                                                              size_t end) const {
    return {&tree_.columns[first], std::min(histogram_batch_size, end - first)};
  }
  [[nodiscard]] WeightedRows get_in_bag_rows(size_t node_index) const {
    const LevelNode& node = tree_.level[node_index];
    return {std::span(tree_.rows).subspan(node.begin, node.in_bag_end - node.begin),
            std::span(tree_.gradients).subspan(node.begin, node.in_bag_end - node.begin)};
  }
  [[nodiscard]] size_t get_message_stride() const { return tree_.stride + 1; }
  [[nodiscard]] size_t get_message_offset(size_t column, size_t built_index) const {
    return (column * built_nodes_.size() + built_index) * get_message_stride();
  }

  // Scores the batch of columns that starts at index `first` of `scored_columns_`.
  void update_best_splits(size_t first, NodeSplit* best_splits) const {
    const auto batch = get_batch(scored_columns_.begin + first, scored_columns_.end);
    const size_t stride = tree_.stride;
    std::array<Histogram, histogram_batch_size> histograms;
    std::array<std::array<std::int32_t, 2 * max_padded_split_count>, 2> scratch;
    std::array<float, max_padded_split_count> scores;
    const auto get_cumulative = [&](size_t c, size_t node_index) {
      const size_t cache_index = (first + c) * tree_.level.size() + node_index;
      return CumulativeHistogram{is_cached_ ? &tree_.level_histograms[cache_index * 2 * stride]
                                            : scratch[node_index % 2].data(),
                                 stride, batch[c]->thresholds.size()};
    };
    const auto update_best_split = [&](size_t c, size_t node_index) {
      const CumulativeHistogram cumulative = get_cumulative(c, node_index);
      const float score = score_splits(cumulative, tree_.level[node_index].total,
                                       tree_.regularisation, scores.data());
      if (score <= best_splits[node_index].score) return;
      const size_t bin =
          find_middle_split(cumulative, std::ranges::find(scores, score) - scores.begin());
      best_splits[node_index] = {
          score,
          checked_cast<std::uint32_t>(tree_.feature_indices[scored_columns_.begin + first + c]),
          static_cast<std::uint32_t>(bin),
          batch[c]->thresholds[bin],
          {cumulative.get_gradients()[bin], cumulative.get_hessians()[bin]}};
    };

    for (size_t b = 0; b < built_nodes_.size(); ++b) {
      const size_t node_index = built_nodes_[b];
      if (summed_message_ == nullptr)
        fill_column_histograms(batch, get_in_bag_rows(node_index), histograms);
      for (size_t c = 0; c < batch.size(); ++c) {
        accumulate_histogram(summed_message_ == nullptr
                                 ? histograms[c].data()
                                 : summed_message_ + get_message_offset(first + c, b),
                             get_cumulative(c, node_index));
        update_best_split(c, node_index);
        if (tree_.cached_node_count == 0) continue;
        const size_t parent_index =
            (first + c) * tree_.cached_node_count + tree_.level[node_index].parent_index;
        subtract_histogram({&tree_.parent_histograms[parent_index * 2 * stride], stride,
                            batch[c]->thresholds.size()},
                           get_cumulative(c, node_index), get_cumulative(c, node_index ^ 1));
        update_best_split(c, node_index ^ 1);
      }
    }
  }

  GrowingTree& tree_;
  size_t tree_index_;
  size_t peer_count_;
  std::vector<size_t> built_nodes_;
  Range scored_columns_;
  const std::int64_t* summed_message_ = nullptr;
  bool is_cached_ = false;
};

// A reduce-scatter: afterwards, `messages.received` starts with the sums for this rank's columns.
void sum_histograms(const Communicator& peers, std::span<const LevelSearch> searches,
                    HistogramMessages& messages) {
  std::vector<size_t> counts(peers.size());
  std::vector<size_t> offsets{0};
  for (size_t peer = 0; peer < peers.size(); ++peer) {
    for (const LevelSearch& search : searches) {
      counts[peer] += search.get_message_size(peer);
      offsets.push_back(offsets.back() + search.get_message_size(peer));
    }
  }
  messages.sent.resize(std::max(messages.sent.size(), offsets.back()));
  parallel_for(offsets.size() - 1, [&](size_t i) {
    searches[i % searches.size()].write_message(i / searches.size(),
                                                messages.sent.data() + offsets[i]);
  });
  peers.all_to_all<std::int64_t>(std::span(messages.sent).first(offsets.back()), counts,
                                 messages.received);
  const size_t size = counts[peers.rank()];
  std::int64_t* const sums = messages.received.data();
  for (size_t peer = 1; peer < peers.size(); ++peer) {
    for (size_t i = 0; i < size; ++i) sums[i] += sums[peer * size + i];
  }
}

// A split travels as four candidates with its score and feature, each with one more field in the
// low bits of its id. Only one rank proposes each feature, so the same rank wins all four.
void all_reduce_best_splits(const Communicator& communicator, std::span<NodeSplit> splits) {
  std::vector<ScoredCandidate> candidates;
  candidates.reserve(4 * splits.size());
  for (const NodeSplit& split : splits) {
    for (const std::uint32_t field : {split.bin, std::bit_cast<std::uint32_t>(split.threshold),
                                      std::bit_cast<std::uint32_t>(split.left_total.gradient),
                                      std::bit_cast<std::uint32_t>(split.left_total.hessian)})
      candidates.push_back({split.score, std::uint64_t{split.feature_index} << 32 | field});
  }
  communicator.all_reduce_argmax(candidates);
  for (size_t i = 0; i < splits.size(); ++i) {
    const auto get_field = [&](size_t f) {
      return static_cast<std::uint32_t>(candidates[4 * i + f].id);
    };
    splits[i] = {
        static_cast<float>(candidates[4 * i].score),
        static_cast<std::uint32_t>(candidates[4 * i].id >> 32),
        get_field(0),
        std::bit_cast<float>(get_field(1)),
        {std::bit_cast<std::int32_t>(get_field(2)), std::bit_cast<std::int32_t>(get_field(3))}};
  }
}

}  // namespace

void search_level(const GridMatrix& grid, std::span<GrowingTree> trees, bool is_last_level,
                  HistogramMessages& messages) {
  const Communicator& peers = grid.get_column_peers();
  std::vector<LevelSearch> searches;
  searches.reserve(trees.size());
  std::vector<ScoredCandidate> built_nodes;
  for (GrowingTree& tree : trees)
    searches.emplace_back(tree, searches.size(), peers.size()).propose_built_nodes(built_nodes);
  // The peers must build the same sibling. The choice affects only the speed.
  if (!built_nodes.empty()) peers.all_reduce_argmax(built_nodes);
  for (std::span<const ScoredCandidate> remaining = built_nodes; LevelSearch& search : searches)
    search.select_built_nodes(remaining);

  if (peers.size() > 1) sum_histograms(peers, searches, messages);
  std::vector<NodeSplit> splits;
  for (size_t offset = 0; LevelSearch& search : searches) {
    splits.append_range(search.find_best_splits(
        peers.rank(), peers.size() > 1 ? messages.received.data() + offset : nullptr,
        is_last_level ? 0 : max_cached_value_count / trees.size()));
    offset += search.get_message_size(peers.rank());
  }
  all_reduce_best_splits(grid.get_matrix().get_communicator(), splits);
  for (size_t offset = 0; GrowingTree& tree : trees) {
    tree.splits.append_range(std::span(splits).subspan(offset, tree.level.size()));
    offset += tree.level.size();
  }
}

}  // namespace ballast
