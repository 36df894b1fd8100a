#pragma once

// A large model is stored once: in its task file until the results are merged, then in results.h5.

#include <ballast/formats/hdf5/group.hpp>
#include <ballast/runner/run_directory.hpp>

#include <optional>

namespace ballast {

/// The attribute of a task file whose model is in results.h5.
inline constexpr const char* merged_model_attribute = "has_merged_model";

/// If `task_result` has a large model, records in `run_metadata` that it is stored under
/// `task_path` of results.h5.
void record_model_path(const std::string& key, const DataTree& task_result,
                       const std::string& task_path, DataTree& run_metadata);

/// Removes from the task files the models that `run_metadata` records. Call it after results.h5 is
/// written.
void remove_merged_models(const RunDirectory& run_directory, const DataTree& run_metadata);

/// Returns the model of task `key` in `results_file`, unless it is missing or unreadable.
std::optional<hdf5::Group> find_merged_model(const std::filesystem::path& results_file,
                                             const std::string& key);

}  // namespace ballast
