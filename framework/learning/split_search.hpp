#pragma once

// The histogram-based split search of AdaBoost and the trees: sum an integer over the rows in each
// bin of a feature, score every split point, and all-reduce the best. The estimators differ in the
// summed values and in the score.

#include <ballast/learning/binned_feature_matrix.hpp>

#include <array>

namespace ballast {

using RowIndex = std::uint32_t;
using Histogram = std::array<std::int64_t, max_threshold_count + 1>;

/// Rows of a feature matrix, and the integer that each adds to a histogram.
struct WeightedRows {
  std::span<const RowIndex> rows;
  std::span<const std::int64_t> values;
};

/// The number of histograms that are built in one pass. They share the loads of the rows, and their
/// independent additions hide each other's latency.
inline constexpr size_t histogram_batch_size = 4;

/// Builds the histograms of up to `histogram_batch_size` local `columns`. Only the bins that a
/// column uses are written.
void fill_histograms(const BinnedFeatureMatrix& matrix, std::span<const size_t> columns,
                     const WeightedRows& rows, std::span<Histogram> histograms);

/// A split whose right child holds the rows with a bin above `bin` in feature `feature_index`.
struct SplitPoint {
  size_t feature_index = 0;
  size_t bin = 0;

  /// Encodes the split in the candidate's id, so that ties go to the lowest feature index.
  [[nodiscard]] ScoredCandidate to_candidate(double score) const {
    return {score, feature_index << 8 | bin};
  }
  static SplitPoint from_candidate(const ScoredCandidate& candidate) {
    return {candidate.id >> 8, candidate.id & 0xff};
  }
};

/// Returns the middle of the split points from `bin` onwards that only empty bins separate. They
/// partition the training rows identically, and the middle one maximises the margin.
size_t find_gap_midpoint(const Histogram& histogram, size_t bin, size_t threshold_count);

/// The result of applying a split, broadcast by the rank that owns its feature.
struct SplitResult {
  double threshold = 0;
  /// For each requested row, whether its value exceeds `threshold`.
  std::vector<std::uint8_t> is_above;
};

/// Evaluates `split_point` on `rows`. Collective; all ranks must pass the same arguments.
SplitResult apply_split(const BinnedFeatureMatrix& matrix, const SplitPoint& split_point,
                        std::span<const RowIndex> rows);

}  // namespace ballast
