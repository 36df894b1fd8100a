#pragma once

#include <ballast/estimators/model.hpp>
#include <ballast/formats/hdf5/group.hpp>

#include <filesystem>

namespace ballast {

/// Restores a model from the `Model::save` of this or any released version.
Model load_model(DataTree tree);

/// Returns `path` or, if it is a directory, the model.h5 or else the results.h5 in it.
std::filesystem::path find_model_file(const std::filesystem::path& path);

/// Adds the held-out figures of all tasks in `case_group` to `model`, which is that of
/// `task_index`. Does nothing if that task stored no evidence.
void add_fold_evidence(Model& model, const hdf5::Group& case_group, size_t task_index);

/// Reads the model from a file that `write_model` wrote, or the model of one task from a
/// results.h5, with `add_fold_evidence`.
Model read_model(const std::filesystem::path& file, size_t sweep_point_index, size_t task_index);

/// Writes `model` atomically, together with the groups of `metadata`.
void write_model(const std::filesystem::path& file, const Model& model, DataTree metadata = {});

}  // namespace ballast
