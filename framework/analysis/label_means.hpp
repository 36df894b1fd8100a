#pragma once

#include <ballast/measure/dataset.hpp>

namespace ballast {

/// The mean of a per-item value, by class label. The empty label holds the unlabelled items, or all
/// items if the labels are continuous.
using LabelMeans = std::map<std::string, double>;

LabelMeans compute_label_means(std::span<const ItemMetadata> items, std::span<const double> values);

}  // namespace ballast
