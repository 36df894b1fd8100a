#pragma once

#include <ballast/core/random.hpp>
#include <ballast/statistics/matrix.hpp>

// Clustering of objects that have a distance. `distances` is their symmetric matrix, which is
// finite and replicated on all ranks.
namespace ballast {

enum class ClusterMethod {
  /// Minimises the sum of squared distances to the means, by Hartigan's method. It is expressed in
  /// pairwise distances, so it also applies to a distance without a scalar product.
  k_means,
  /// Minimises the sum of distances to the medoids, by Schubert and Rousseeuw's FasterPAM.
  k_medoids,
};

struct Clustering {
  ClusterMethod method = ClusterMethod::k_means;
  std::vector<size_t> assignments;  ///< per object; clusters are numbered by decreasing size
  /// Per cluster: the member with the minimum sum of distances (for k-means, squared) to the others
  std::vector<size_t> medoids;
  DoubleVector variances;  ///< per cluster of k-means: the mean squared distance to its mean

  /// Returns the distances from an object to the centres, given its `distances` to the clustered
  /// objects.
  [[nodiscard]] DoubleVector compute_centre_distances(std::span<const double> distances) const;
};

struct ClusterSelection {
  Clustering clustering;  ///< the candidate with the highest silhouette; of equal ones, the first
  DoubleVector silhouettes;  ///< per candidate
};

/// Computes a clustering for each of `cluster_counts`, as the best of `restart_count` runs. No
/// count may exceed `count_distinct_objects`. Collective; the runs are partitioned among the ranks.
ClusterSelection select_clustering(const Communicator& communicator, const Matrix& distances,
                                   ClusterMethod method, std::span<const size_t> cluster_counts,
                                   size_t restart_count, Seed seed,
                                   const ProgressCallback& on_progress = {});

/// Returns the number of objects that have a positive distance to all earlier ones.
size_t count_distinct_objects(const Matrix& distances);

/// Returns Rousseeuw's mean silhouette. A cluster of one object, or of at most a tenth of the mean
/// size, scores 0 and is no object's neighbour: otherwise separating an outlier would score
/// almost 1. The result is 0 without two other clusters.
double compute_mean_silhouette(const Matrix& distances, std::span<const size_t> assignments);

/// Returns Hubert and Arabie's agreement of two partitions: 1 if equal, and 0 on average by chance.
double compute_adjusted_rand_index(std::span<const size_t> first, std::span<const size_t> second);

}  // namespace ballast
