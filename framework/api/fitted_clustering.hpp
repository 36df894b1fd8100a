#pragma once

#include <ballast/analysis/unsupervised_results.hpp>
#include <ballast/api/fitted_transformer.hpp>

namespace ballast {

/// The config keys of `experiment: cluster`, and the dataset option `mass`. A string is a YAML
/// value; an empty string or optional selects the config's default.
struct ClusterOptions {
  std::string pipeline;
  std::string representation;
  std::string method;
  std::string clusters;
  std::optional<size_t> max_clusters;
  std::optional<size_t> restarts;
  std::optional<size_t> components;
  std::string neighbours;
  std::optional<double> threshold;
  std::optional<size_t> references;
  std::uint64_t seed = default_seed;
  std::string mass;
};

struct ClusterResult {
  ItemScores scores;       ///< of this rank's entries
  ClusterSummary summary;  ///< its indices count the items of all ranks
};

/// Clusters, an embedding and outlier scores, fitted without labels. It is immutable and
/// thread-safe. Every rank holds the pipeline's output for the reference items.
class FittedClustering {
 public:
  /// Computes what `experiment: cluster` does. Collective.
  static FitResult<FittedClustering, ClusterResult> fit(const Context& context,
                                                        const Sample& sample,
                                                        const ClusterOptions& options = {});
  static FittedClustering from_tree(const DataTree& tree);

  /// Scores this rank's entries as new items. A training item is then its own nearest neighbour, so
  /// its outlier score differs from that of `fit`. Collective.
  [[nodiscard]] ItemScores predict(const Context& context, const Sample& sample) const;

  /// Returns the options and the fitted state, for `from_tree`.
  [[nodiscard]] DataTree to_tree() const;

 private:
  struct State;

  explicit FittedClustering(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace ballast
