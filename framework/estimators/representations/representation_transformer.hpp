#pragma once

#include <ballast/config/component.hpp>
#include <ballast/learning/distributed_items.hpp>
#include <ballast/learning/memory_estimate.hpp>
#include <ballast/representations/any_representation.hpp>
#include <ballast/representations/barcode.hpp>
#include <ballast/statistics/pairwise.hpp>

namespace ballast {

/// Transforms items into the representation that a config specifies. It holds no fitted state:
/// `fit` returns that.
struct RepresentationTransformer {
  Capabilities capabilities;
  double p = 2;  ///< the exponent of the distance
  /// Fits grids, bandwidths and centres to `items` only, and returns them as the state. Collective.
  std::function<DataTree(const DistributedItems& items, Seed seed)> fit;
  /// Computes the representation of `item` with the `state` from `fit`. Thread-safe.
  std::function<AnyRepresentation(const Item& item, const DataTree& state)> transform;
  Channels channels;  ///< the input channels

  /// For memory estimates: the length of the vector, and the remaining bytes of the representation
  /// of an item with `point_count` points per channel.
  size_t vector_length = 0;
  std::function<double(double point_count)> estimate_extra_bytes = [](double /*point_count*/) {
    return 0;
  };

  /// Returns the lazily computed representations of `items`. The result references this
  /// transformer, `items` and `state`. Collective.
  [[nodiscard]] Sequence<AnyRepresentation> transform_items(const DistributedItems& items,
                                                            const DataTree& state) const;
  /// Returns an accessor, by global index, to the representations of `items`, which start at
  /// `first_index`. It owns `items`, and references this transformer and `state`.
  [[nodiscard]] Sequence<AnyRepresentation>::ElementGetter make_batch_accessor(
      size_t first_index, std::vector<Item> items, const DataTree& state) const;
  /// Estimates the total size of the representations of all items.
  [[nodiscard]] size_t estimate_representation_bytes(const DatasetSize& dataset_size) const;
  /// Estimates the memory needed for the pairwise matrix of `rows` by `columns`.
  [[nodiscard]] MemoryEstimate estimate_pairwise_memory(const DatasetSize& rows,
                                                        const DatasetSize& columns) const;
  /// Whether the distance is induced by a scalar product.
  [[nodiscard]] bool is_euclidean() const { return capabilities.has_scalar_product && p == 2; }
  /// Extends the representation with the count and the births of the infinite bars, in the channels
  /// where `fit` finds that they vary between items. Models and statistical tests call it once,
  /// before `fit`.
  void include_infinite_bars();
  /// Prepares for a permutation test on `item_count` items: includes the infinite bars, and prefers
  /// averaging short vectors to computing the Gram matrix.
  void configure_for_permutation_test(size_t item_count) {
    include_infinite_bars();
    if (vector_length > 0 && estimate_extra_bytes(1) == 0 && capabilities.has_average &&
        item_count > 2 * vector_length)
      capabilities.has_scalar_product = false;
  }

  /// Throws an InputError at the location of `config` unless the representation has a fixed-length
  /// vector.
  void require_vectors(const ConfigNode& config) const;
  /// Returns the kernel shape that `option` names. Throws an InputError for `linear` without a
  /// scalar product.
  [[nodiscard]] Kernel::Type parse_kernel_type(const ConfigNode& option) const;
};

using TransformerFactory = RepresentationTransformer(const ConfigNode& config,
                                                     const Channels& channels);

const ComponentRegistry<TransformerFactory>& get_representation_types();

/// Returns the channels listed in the option `channels` of `config` or, by default, all whose kind
/// satisfies `accepts_kind`.
Channels select_channels(const ConfigNode& config, const Channels& channels,
                         bool (*accepts_kind)(Kind));

Barcode make_barcode(const Item& item, const Channel& channel);

/// The range of the births, deaths and lengths of a set of bars. The defaults, used if there are no
/// bars, are those of the single bar (0, 1).
struct DiagramBounds {
  double min_birth = 0;
  double max_birth = 0;
  double min_death = 1;  ///< deaths and lengths consider finite bars only
  double max_death = 1;
  double max_length = 1;
  /// The length of an item's longest bar, averaged over the items that have bars
  double mean_max_length = 1;

  /// Computes the joint bounds of `channels` over all `items`. Collective.
  static DiagramBounds compute(const DistributedItems& items, const Channels& channels);
};

}  // namespace ballast
