#pragma once

#include <ballast/measure/channel.hpp>
#include <ballast/measure/item.hpp>
#include <ballast/statistics/splits.hpp>

namespace ballast {

/// Returns the content hash and the sample sizes of `item` as it was read. The length of the result
/// depends only on `channels`. It is invariant to the point order of a cloud or diagram.
Int64Vector compute_item_signature(const Item& item, const Channels& channels);

/// Returns the content hash in the signature of `item`.
std::uint64_t compute_content_hash(const Item& item, const Channels& channels);

/// Returns the content hash in `signature`, or 0 if the item can equal another by chance.
std::int64_t get_duplicate_hash(std::span<const std::int64_t> signature);
/// Stores a result of `get_duplicate_hash` in `signature`.
void set_duplicate_hash(std::span<std::int64_t> signature, std::int64_t hash);

/// The duplicates and sample sizes of a dataset, which splits and permutation tests must account
/// for.
struct ContentIndex {
  /// For each item, the index of the first identical item. Graphs and near-empty items can be equal
  /// by chance, so each maps to itself.
  std::vector<size_t> first_occurrences;
  /// The number of graphs and near-empty items that equal an earlier one.
  size_t coincident_count = 0;
  /// The point count of each item, for the channels in which it is a sample size: measures of mass
  /// 1, and distance matrices.
  std::map<std::string, std::vector<size_t>> sample_sizes;

  /// `signatures` is the concatenation of the signatures of all items.
  static ContentIndex build(std::span<const std::int64_t> signatures, const Channels& channels);
  static ContentIndex load(const DataTree& tree);
  [[nodiscard]] DataTree save() const;

  /// Returns the number of items that duplicate an earlier item.
  [[nodiscard]] size_t count_duplicates() const;
};

/// Merges the groups that contain identical items. A merged group takes the lowest of their ids.
std::vector<LabelledItem> merge_duplicate_groups(std::vector<LabelledItem> items,
                                                 std::span<const size_t> first_occurrences);

}  // namespace ballast
