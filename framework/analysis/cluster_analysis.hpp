#pragma once

#include <ballast/analysis/inputs.hpp>
#include <ballast/analysis/unsupervised_results.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>
#include <ballast/statistics/classical_scaling.hpp>
#include <ballast/statistics/clustering.hpp>
#include <ballast/statistics/outlier_factor.hpp>

// The analysis `cluster`. Its methods are fitted to the distance matrix of the reference items,
// which are all items or a sample. Any item is then scored from its distances to them.
namespace ballast {

ComponentDeclaration declare_cluster_analysis();

struct ClusterSettings {
  ConfigNode config;
  RepresentationTransformer transformer;
  ClusterMethod method;

  ClusterSettings(const ConfigNode& resolved_config, const Pipeline& pipeline);
};

/// What is fitted to the reference items. A disabled part has no clusters, axes or neighbours.
struct ClusterModel {
  DataTree representation_state;
  Clustering clustering;
  ClassicalScaling scaling;
  LocalOutlierFactor outlier_factor;

  [[nodiscard]] DataTree to_tree() const;
  static ClusterModel from_tree(const DataTree& tree, const ClusterSettings& settings,
                                size_t reference_count);
};

/// Scores items that are not reference items. It refers to `settings` and `model`.
class ItemScorer {
 public:
  ItemScorer(const ClusterSettings& settings, const ClusterModel& model,
             std::vector<AnyRepresentation> references);

  /// Returns a row for `unpack_item_scores`. Thread-safe.
  [[nodiscard]] DoubleVector score(const Item& item) const;

 private:
  const ClusterSettings& settings_;
  const ClusterModel& model_;
  std::vector<AnyRepresentation> references_;
  std::vector<AnyRepresentation> centres_;  // Empty if k-means has no means in the representation.
};

/// `rows` holds consecutive results of `ItemScorer::score`.
ItemScores unpack_item_scores(std::span<const double> rows, const ClusterSettings& settings,
                              const ClusterModel& model);

struct ClusterOutput {
  ClusterModel model;
  ClusterSummary summary;
  DoubleVector rows;  ///< of all items, for `unpack_item_scores`
  std::vector<size_t> reference_indices;
  FittedItems fitted;  ///< may refer to the source
};

/// Collective.
ClusterOutput run_cluster_analysis(const Context& context, const ItemSource& source,
                                   const Pipeline& pipeline, const ClusterSettings& settings);

/// Returns the number of values in a row of `ItemScorer::score`.
size_t count_score_columns(const ClusterModel& model);

}  // namespace ballast
