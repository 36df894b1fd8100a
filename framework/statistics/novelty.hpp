#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>

// Novelty detection: measures how far a new item is from the training items of a model.
namespace ballast {

struct Novelty {
  /// The item's distance from the training items, divided by the outlier threshold. NaN if there is
  /// no reference.
  double score = not_a_number;
  std::string cause;  ///< of an outlier: the feature that deviates most, such as "CD3"

  [[nodiscard]] bool is_outlier() const { return score > 1; }
};

/// Returns the features of `item` that a NoveltyReference compares. For each of `channels`, they
/// are its log point count, its log mass, and the mean of each quarter of the mass along each axis.
/// A feature of an axis without finite coordinates is NaN.
DoubleVector compute_novelty_features(const Item& item, const Channels& channels);

/// The distribution of the training items' features. An item's distance is the root mean square of
/// its clipped z-scores.
struct NoveltyReference {
  /// With more training items than this, the caller passes a random subset.
  static constexpr size_t max_item_count = 200;

  DoubleVector means;
  DoubleVector scales;
  double threshold = 0;

  /// `features` is row-major, with one row for each entry of `groups`. The threshold is a multiple
  /// of the conformal 99% quantile of the leave-one-group-out distances. With fewer than 4 groups,
  /// the result is not fitted.
  static NoveltyReference fit(std::span<const double> features, std::span<const size_t> groups,
                              const Channels& channels);
  static NoveltyReference load(const DataTree& tree, const Channels& channels);
  [[nodiscard]] DataTree save() const;

  [[nodiscard]] bool is_fitted() const { return !means.empty(); }
  [[nodiscard]] Novelty compute_novelty(const Item& item, const Channels& channels) const;
};

/// Returns the number of points, vertices or pixels in all channels of `item`.
size_t count_input_points(const Item& item);

}  // namespace ballast
