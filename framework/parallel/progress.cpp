#include <ballast/core/threads.hpp>
#include <ballast/parallel/collectives.hpp>
#include <ballast/parallel/progress.hpp>

namespace ballast {

ProgressCallback scale_progress(const ProgressCallback& on_progress, double begin, double end) {
  if (!on_progress) return {};
  return [=](double progress) { on_progress(begin + progress * (end - begin)); };
}

void run_in_batches(const Communicator& communicator, size_t local_count,
                    const std::function<void(Range)>& process_batch,
                    const ProgressCallback& on_progress) {
  constexpr size_t max_batch_count = 100;
  // Each batch ends in a barrier, so every thread gets several jobs in it.
  const size_t min_batch_size = 8 * get_thread_count();
  const size_t batch_count =
      on_progress ? std::clamp<size_t>(all_reduce_max(communicator, local_count / min_batch_size),
                                       1, max_batch_count)
                  : 1;
  for (size_t batch_index = 0; batch_index < batch_count; ++batch_index) {
    const Range jobs{local_count * batch_index / batch_count,
                     local_count * (batch_index + 1) / batch_count};
    communicator.run_and_sync_errors([&] { process_batch(jobs); });
    if (on_progress) on_progress(divide_as_double(batch_index + 1, batch_count));
  }
}

void run_with_progress(const Communicator& communicator, size_t local_count,
                       const std::function<void(size_t)>& body,
                       const ProgressCallback& on_progress) {
  const auto process_batch = [&](Range jobs) {
    parallel_for(jobs.size(), [&](size_t i) {
      throw_if_stop_requested();
      body(jobs.begin + i);
    });
  };
  run_in_batches(communicator, local_count, process_batch, on_progress);
}

}  // namespace ballast
