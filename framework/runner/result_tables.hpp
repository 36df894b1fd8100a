#pragma once

#include <ballast/core/output_directory.hpp>
#include <ballast/runner/plan.hpp>
#include <ballast/runner/run_directory.hpp>

// The CSV files of the experiments without predictions. They are copied from results.h5:
//
// - item_results.csv, from the per-item arrays of a task that its array `item_columns` names.
// - result_bars.csv, from the arrays of a task's group `bars`.
namespace ballast {

/// Writes each file for which `plan` has results. Otherwise removes that of an earlier run.
void write_result_tables(const Plan& plan, const RunDirectory& run_directory);

/// Throws an InputError if `policy` forbids replacing one of the files in `directory`.
void require_replaceable_tables(const std::filesystem::path& directory,
                                const ReplacePolicy& policy);

}  // namespace ballast
