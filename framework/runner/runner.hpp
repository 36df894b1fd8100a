#pragma once

#include <ballast/runner/manifest.hpp>

namespace ballast {

// These functions are collective, except `require_writable_outputs`.

/// Throws an InputError if running `plan` would replace a file or results that `run_options` does
/// not allow it to replace. Writes nothing. Call it on one rank.
void require_writable_outputs(const Plan& plan, const RunOptions& run_options);

/// Writes the plan's manifest to the output directory, which the root must have claimed.
Manifest begin_run(const Plan& plan, const RunOptions& run_options,
                   const Communicator& world_communicator);

/// Fills the item caches of the tasks with these `keys`.
void fill_caches(const Plan& plan, const std::set<std::string>& keys, const RunOptions& run_options,
                 const Communicator& world_communicator);

/// Fills the item caches of the tasks with these `keys`, then runs those that have no valid task
/// file. Returns the timings, for /run.
DataTree run_tasks(const Plan& plan, const std::set<std::string>& keys,
                   const RunOptions& run_options, const Communicator& world_communicator);

/// Merges all task files, which must be complete, into the results. Returns the formatted summary
/// on the root, and an empty string on other ranks.
std::string finish_run(const Plan& plan, const RunOptions& run_options,
                       const Communicator& world_communicator, DataTree timings = {});

}  // namespace ballast
