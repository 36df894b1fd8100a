#pragma once

#include <ballast/runner/experiment.hpp>

namespace ballast {

/// Estimates a task's memory from a sample of items, which this rank loads from the cache or
/// computes. `overhead` is the experiment's own requirement.
MemoryEstimate estimate_task_memory(const SweepPoint& sweep_point,
                                    Experiment::MemoryRequirement overhead);

/// Estimates the size of the items after the shared phase of `candidate`, from the same sample as
/// `estimate_task_memory`.
DatasetSize estimate_dataset_size(const SweepPoint& sweep_point,
                                  const HyperparameterCandidate& candidate);

/// Returns a conservative bound, which loads no item, if that fits in `available_bytes` with
/// headroom; otherwise `estimate_task_memory`.
MemoryEstimate bound_task_memory(const SweepPoint& sweep_point,
                                 Experiment::MemoryRequirement overhead, size_t available_bytes);

/// Returns how many of `rank_count` ranks with `available_bytes` each must share a task to leave
/// headroom. Throws an InputError with the required count if `rank_count` is too small.
size_t compute_required_ranks(MemoryEstimate estimate, size_t rank_count, size_t available_bytes);

/// Returns the bytes available to each rank. Collective.
size_t get_available_memory(const RunOptions& run_options, const Communicator& world_communicator);

/// Parses a size such as "500M" or "1.5 GB", in powers of 1024 as in SLURM. Errors give the
/// location of `value`.
size_t parse_byte_size(const ConfigNode& value);

}  // namespace ballast
