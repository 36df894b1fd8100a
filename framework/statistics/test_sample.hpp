#pragma once

#include <ballast/measure/dataset.hpp>
#include <ballast/parallel/communicator.hpp>
#include <ballast/statistics/content_index.hpp>
#include <ballast/statistics/relabellings.hpp>

namespace ballast {

/// A subsample on which a permutation test has its nominal significance level. Permuting labels
/// assumes exchangeable groups, which duplicates and label-dependent sample sizes violate.
struct TestSample {
  std::vector<LabelledItem> items;
  /// The channels to subsample before the pipeline, each with its common point count.
  std::map<std::string, size_t> point_counts;
  /// The common size to which groups were subsampled; 0 if they were not.
  size_t group_size = 0;

  /// Returns the dataset indices of `items`, in increasing order.
  [[nodiscard]] std::vector<size_t> list_item_indices() const;
};

/// Keeps one random item of each set of duplicates. If a channel's sample size depends on the
/// label, sets a common point count and excludes the items that are far below the median size. If
/// the group size depends on the label, keeps the same number of items of each group. With
/// `metadata`, which is indexed by item index, sizes are compared under its design. Collective.
TestSample select_test_sample(const Communicator& communicator, std::span<const LabelledItem> items,
                              LabelScale scale, const ContentIndex& content_index, Seed seed,
                              std::span<const ItemMetadata> metadata = {});

/// Reduces the channels of `item` to `sample.point_counts`: a series to its first time steps, and
/// other kinds to a random subset of their points, which depends on `seed` and the item's content.
void subsample_item(Item& item, const Channels& channels, const TestSample& sample, Seed seed);

}  // namespace ballast
