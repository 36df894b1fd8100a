#pragma once

#include <ballast/learning/trees.hpp>

namespace ballast::testing {

/// Clouds of 40 points in the unit square. On average, `signal` of them lie in a cluster whose
/// centre depends on the class.
struct SyntheticDataset {
  std::vector<Item> items;
  DoubleVector targets;
  size_t class_count;

  SyntheticDataset(size_t item_count, size_t total_class_count, double signal, std::uint64_t seed);

  /// Returns the cluster centre of class `k`.
  static DoubleVector get_cluster_centre(size_t k) {
    return {0.2 + 0.3 * static_cast<double>(k), 0.7};
  }

  /// Partitions the items among the ranks of `communicator`.
  [[nodiscard]] TrainingSet make_training_set(
      const Communicator& communicator = Communicator::world()) const;
  [[nodiscard]] double compute_accuracy(const Predictor& predictor) const;
};

// Options for small tree ensembles.
TreeOptions make_boosting_options();
TreeOptions make_forest_options();
TreeOptions make_blend_options();

/// Returns a communicator that contains only this rank.
Communicator make_serial_communicator();

}  // namespace ballast::testing
