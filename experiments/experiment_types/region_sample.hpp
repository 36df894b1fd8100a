#pragma once

#include <ballast/estimators/cross_validation.hpp>

namespace ballast {

/// Collective. Returns the data of the report's figures of the most important rules of
/// `fold.model`, with their printed bounds: the mass of each item, and a sample of each class's
/// training points that is stratified so that it keeps those inside and near the region. `items`
/// holds the whole dataset, to which `preprocess` (if set) is applied. `class_sample` is the result
/// of `sample_class_points`. The result is bitwise independent of the number of ranks.
DataTree sample_regions(const DistributedItems& items, const Labels& labels, const FoldResult& fold,
                        const DataTree& class_sample, Seed seed,
                        const std::function<void(size_t index, Item&)>& preprocess);

}  // namespace ballast
