#pragma once

#include <ballast/learning/replay_log.hpp>
#include <ballast/learning/split_search.hpp>

#include <optional>

namespace ballast {

/// A split point, and the side of it that predicts the positive class.
struct Stump {
  SplitPoint split_point;
  int sign = 1;  ///< +1 if the rows above the threshold are positive, -1 if the others are.
};

/// Algorithm 1 of the paper: finds the feature, threshold and sign with the minimum weighted error,
/// by exhaustive search over `columns`. Each entry of `rows.values` is the row's weight times its
/// label (+1 or -1), and the weights sum to at most 2^53. Returns nullopt if `columns` is empty.
std::optional<Stump> find_best_stump(const BinnedFeatureMatrix& matrix,
                                     std::span<const size_t> columns, const WeightedRows& rows,
                                     const ReplayLog& replay_log = {});

}  // namespace ballast
