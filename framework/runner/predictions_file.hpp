#pragma once

#include <ballast/runner/plan.hpp>
#include <ballast/runner/run_directory.hpp>

namespace ballast {

/// Writes predictions.csv from the results.h5 of `plan`, with one task in memory at a time. If
/// `plan` has no supervised task, removes the file of an earlier run instead.
void write_predictions_file(const Plan& plan, const RunDirectory& run_directory);

/// Returns whether `write_predictions_file` wrote `file`.
bool is_predictions_file(const std::filesystem::path& file);

}  // namespace ballast
