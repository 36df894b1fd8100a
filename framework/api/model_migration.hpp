#pragma once

#include <ballast/core/data_tree.hpp>

namespace ballast {

/// Converts a stored `model` of any released format to the current one, preserving its predictions.
void migrate_model(DataTree& model);

}  // namespace ballast
