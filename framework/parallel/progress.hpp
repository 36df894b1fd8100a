#pragma once

#include <ballast/parallel/collectives.hpp>

namespace ballast {

/// Receives the completed fraction of a computation. It is called collectively, and may be empty.
using ProgressCallback = std::function<void(double progress)>;

/// Returns the callback for a phase that spans [`begin`, `end`] of the work that `on_progress`
/// reports.
ProgressCallback scale_progress(const ProgressCallback& on_progress, double begin, double end);

/// Calls `process_batch` on consecutive ranges that cover [0, `local_count`), and reports progress
/// between them. Collective; an exception on any rank propagates to all ranks.
void run_in_batches(const Communicator& communicator, size_t local_count,
                    const std::function<void(Range)>& process_batch,
                    const ProgressCallback& on_progress);

/// Calls `body(i)` for each i in [0, `local_count`) on all threads, polls for stop requests, and
/// reports progress between batches. Collective; an exception on any rank propagates to all ranks.
void run_with_progress(const Communicator& communicator, size_t local_count,
                       const std::function<void(size_t)>& body,
                       const ProgressCallback& on_progress = {});

}  // namespace ballast
