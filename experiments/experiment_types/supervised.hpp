#pragma once

#include <ballast/estimators/labels.hpp>
#include <ballast/runner/sweep_point.hpp>

namespace ballast {

/// Returns class labels or regression targets, according to the experiment type of `sweep_point`.
Labels make_supervised_labels(const SweepPoint& sweep_point);

}  // namespace ballast
