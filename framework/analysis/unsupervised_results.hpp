#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>
#include <ballast/statistics/matrix.hpp>

// The results of the analyses that need no labels, which they share with the API.
namespace ballast {

/// The output of the analysis `cluster` for a list of items. A disabled part is empty.
struct ItemScores {
  Int64Vector clusters;         ///< the cluster with the nearest centre
  Matrix centre_distances;      ///< a row per item, and a column per cluster
  Matrix embedding;             ///< a row per item, and a column per axis
  DoubleVector outlier_scores;  ///< the local outlier factors
  Int64Vector is_outlier;       ///< 1 if the score exceeds the option `threshold`, else 0
};

struct ClusterSummary {
  std::string method;          ///< "k_means" or "k_medoids"
  Int64Vector medoids;         ///< per cluster: the index of its most central item
  double cost = 0;             ///< the sum of the distances (for k-means, squared) to the centres
  double silhouette = 0;       ///< of the reference items
  Int64Vector cluster_counts;  ///< the candidates for the number of clusters
  DoubleVector silhouettes;    ///< per candidate
  DoubleVector variance_fractions;  ///< per axis of the embedding
};

/// The Frechet mean of each class. Every rank gets the same values.
struct FrechetMeans {
  StringVector classes;  ///< the terciles of a numeric label; {"all"} if no item has a label
  Channels channels;     ///< of the means, which are (birth, death) diagrams
  std::vector<Item> means;
  DoubleVector energies;  ///< per class: the mean of its squared `distances`
  /// Per item: the cost of its matching to its class's mean, over all channels; NaN without a class
  DoubleVector distances;
};

/// The confidence bands of this rank's items.
struct DiagramBands {
  Channels channels;  ///< of the (birth, death) diagrams
  /// A row per item, and a column per channel. A bar is signal if it is longer than this.
  Matrix widths;
  std::vector<Item> diagrams;  ///< all bars
  std::vector<Item> signal;    ///< the bars outside the band, longest first
};

}  // namespace ballast
