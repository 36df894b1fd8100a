#include <ballast/core/threads.hpp>
#include <ballast/learning/exhaustive_search.hpp>

#include <algorithm>
#include <numeric>

namespace ballast {
namespace {

// The edge (correct minus incorrect weight) of the stump with sign +1 is total - 2 * (prefix sum up
// to the split), and sign -1 negates it, so one prefix sum scores every threshold with both signs.
// The last split has no rows above it and is the constant classifier. The lowest bit of the
// returned id is set for sign -1.
ScoredCandidate find_best_column_split(size_t column, const Histogram& histogram,
                                       size_t threshold_count, std::int64_t total) {
  std::int64_t edge = total;
  std::int64_t best_edge = total - 2 * histogram[0];
  size_t best_bin = 0;
  for (size_t bin = 0; bin <= threshold_count; ++bin) {
    edge -= 2 * histogram[bin];
    if (std::abs(edge) > std::abs(best_edge)) {
      best_edge = edge;
      best_bin = bin;
    }
  }
  const SplitPoint split_point{column, find_gap_midpoint(histogram, best_bin, threshold_count)};
  const ScoredCandidate candidate =
      split_point.to_candidate(static_cast<double>(std::abs(best_edge)));
  return {candidate.score, 2 * candidate.id + (best_edge < 0 ? 1 : 0)};
}

ScoredCandidate find_best_split(const BinnedFeatureMatrix& matrix, std::span<const size_t> columns,
                                const WeightedRows& rows) {
  std::vector<size_t> local_columns;
  std::ranges::copy_if(columns, std::back_inserter(local_columns),
                       [&](size_t c) { return matrix.is_local_column(c); });
  const std::int64_t total = std::reduce(rows.values.begin(), rows.values.end());

  std::vector<ScoredCandidate> candidates(local_columns.size());
  parallel_for_ranges(
      local_columns.size(), 16 * histogram_batch_size, [&](size_t begin, size_t end) {
        std::array<Histogram, histogram_batch_size> histograms;
        for (size_t first = begin; first < end; first += histogram_batch_size) {
          const std::span batch(&local_columns[first], std::min(histogram_batch_size, end - first));
          fill_histograms(matrix, batch, rows, histograms);
          for (size_t c = 0; c < batch.size(); ++c) {
            candidates[first + c] = find_best_column_split(
                batch[c], histograms[c], matrix.get_column(batch[c]).thresholds.size(), total);
          }
        }
      });

  ScoredCandidate best;
  for (const ScoredCandidate& candidate : candidates)
    best = candidate.is_better_than(best) ? candidate : best;
  matrix.get_communicator().all_reduce_argmax({&best, 1});
  return best;
}

}  // namespace

std::optional<Stump> find_best_stump(const BinnedFeatureMatrix& matrix,
                                     std::span<const size_t> columns, const WeightedRows& rows,
                                     const ReplayLog& replay_log) {
  if (columns.empty()) return std::nullopt;
  const ScoredCandidate best = replay_log.get_or_compute(
      [&] { return std::vector{find_best_split(matrix, columns, rows)}; })[0];
  return Stump{SplitPoint::from_candidate({best.score, best.id / 2}), best.id % 2 == 0 ? 1 : -1};
}

}  // namespace ballast
