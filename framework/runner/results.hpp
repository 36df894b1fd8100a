#pragma once

#include <ballast/runner/run_directory.hpp>
#include <ballast/runner/summary.hpp>

namespace ballast {

/// Merges all task files and the cached diagrams into results.h5, summary.csv and predictions.csv.
/// The root has one task in memory at a time, and all ranks copy the large arrays. `run_metadata`
/// is written under /run, with everything else that may differ between invocations. Returns the
/// formatted summary on the root. Collective.
std::string write_results(const Plan& plan, const RunOptions& run_options,
                          const Communicator& communicator, DataTree run_metadata);

/// Returns the hosts, rank count, thread counts, peak memory and build, for /run. Collective.
DataTree gather_run_metadata(const Communicator& communicator);

}  // namespace ballast
