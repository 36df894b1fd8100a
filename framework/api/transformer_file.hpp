#pragma once

#include <ballast/config/config_node.hpp>
#include <ballast/formats/hdf5/group.hpp>
#include <ballast/measure/dataset.hpp>

// The stored form of a FittedTransformer, whose `save` and `load` are defined with these functions.
namespace ballast {

/// The `type` of a transformer's tree, and the name of its group in a file or in a task's results.
inline constexpr const char* transformer_tree_type = "transformer";

/// Returns the input of `FittedTransformer::from_tree`. `config` is resolved, and has at least the
/// keys `seed`, `dataset`, `pipeline` and `representation`.
DataTree make_transformer_tree(const ConfigNode& config, const Dataset& dataset,
                               DataTree pipeline_state, DataTree representation_state);

/// Returns whether `FittedTransformer::load` finds a transformer in the file `root`.
bool contains_transformer(const hdf5::Group& root, size_t case_index);

}  // namespace ballast
