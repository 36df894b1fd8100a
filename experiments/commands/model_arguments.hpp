#pragma once

// Helpers for the commands that load a saved model.

#include <ballast/estimators/model.hpp>
#include <ballast/runner/hashed_dataset.hpp>

#include "commands/commands.hpp"

namespace ballast {

/// Declares MODEL, PATH, --case, --task, --encoding and --threads.
std::vector<Argument> make_model_arguments(Argument::Arity path_arity);

/// Collective. Loads the model that MODEL, --case and --task select.
Model load_model_argument(const Arguments& arguments, const Communicator& communicator);

/// Collective. Opens the items at PATH, and prints the reader's notes.
std::unique_ptr<const HashedDataset> open_path_argument(const Model& model,
                                                        const Arguments& arguments,
                                                        const Communicator& communicator);

/// Returns the indices of the items of `dataset` that this rank processes.
Range get_local_item_range(const HashedDataset& dataset, const Communicator& communicator);

/// Collective. Reads the items of `dataset`, partitioned among the ranks, and returns the results
/// of `format_item` concatenated in item order. It receives each item before any pipeline has run.
std::string format_items(const HashedDataset& dataset, const Communicator& communicator,
                         const std::function<std::string(size_t index, Item&)>& format_item);

}  // namespace ballast
