#pragma once

#include <ballast/core/numeric.hpp>

#include <functional>

namespace ballast {

/// Calls `job` on the calling thread, and on up to `worker_count` threads of that thread's own
/// pool. Workers that have not started when the caller's call returns are skipped, so `job` must
/// take its work from a shared queue. It must not throw.
///
/// Unlike an OpenMP team, the pool survives `fork` and is visible to ThreadSanitizer.
void run_on_thread_pool(size_t worker_count, const std::function<void()>& job);

}  // namespace ballast
