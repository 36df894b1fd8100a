#pragma once

#include <ballast/learning/predictor.hpp>

#include <optional>

// One outlier bar, such as an outlier point of a cloud produces, would stretch a representation's
// grid and dominate its distances. Long bars can also be informative, so the training labels
// determine whether they are dropped.
namespace ballast {

/// Returns, for each diagram channel that has outlier bars, an array [low, high] of the values to
/// keep. Bars are outliers if they lie beyond a wide gap, occur in at most a third of the items,
/// and those items are not concentrated in a class or in a decile of the target. Collective.
DataTree fit_bar_limits(const TrainingSet& training_set);

/// Returns a copy of `item` without the bars outside `limits`, or nullopt if it has no such bars.
std::optional<Item> drop_outlier_bars(const Item& item, const Channels& channels,
                                      const DataTree& limits);

}  // namespace ballast
