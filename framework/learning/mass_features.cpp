#include <ballast/learning/mass_features.hpp>
#include <ballast/regions/mass_evaluator.hpp>

#include <algorithm>

namespace ballast {

BinnedFeatureMatrix make_mass_feature_matrix(const DistributedItems& items,
                                             BinningOptions binning) {
  binning.min_relative_gap = 4 * std::numeric_limits<float>::epsilon();
  return {items.communicator, items.local_items.size(), std::move(binning)};
}

void append_mass_features(BinnedFeatureMatrix& matrix, const DistributedItems& items,
                          const RegionSpace& space, std::span<const Region> regions,
                          const ProgressCallback& on_progress) {
  // Each block rereads all points, so its width may grow until it takes 1/12 of their memory.
  size_t local_point_count = 0;
  for (const Item* item : items.local_items) {
    for (const Channel& channel : items.channels)
      local_point_count += item->get_point_count(channel.name);
  }
  const size_t block_size = std::max(matrix.compute_block_size(regions.size()),
                                     items.communicator.all_reduce_sum(local_point_count) /
                                         std::max<size_t>(1, 4 * matrix.get_row_count()));
  for (size_t first = 0; first < regions.size(); first += block_size) {
    if (on_progress && first > 0) on_progress(divide_as_double(first, regions.size()));
    const MassEvaluator evaluator(
        space, regions.subspan(first, std::min(block_size, regions.size() - first)));
    matrix.append(evaluator.size(), [&](size_t row, std::span<float> masses) {
      evaluator.evaluate(*items.local_items[row], masses,
                         row + 1 < items.local_items.size() ? items.local_items[row + 1] : nullptr);
    });
  }
}

}  // namespace ballast
