#include <ballast/learning/logged_jobs.hpp>

#include <algorithm>
#include <chrono>

namespace ballast {
namespace {

// Returns the row count of a block that takes about `target_seconds`, from the time of one entry.
// It affects only how often rows are recorded.
size_t choose_logged_block_size(const PairwiseComputation& computation,
                                const Communicator& communicator) {
  constexpr double target_seconds = 30;
  // Each block constructs the objects of all its columns.
  constexpr double min_block_size = 16;
  double entry_seconds = 0;
  communicator.run_and_sync_errors([&] {
    if (computation.local_rows.size() < 2) return;
    const size_t row = computation.local_rows.begin;
    computation.load_row_block({row, row + 2});
    const auto start = std::chrono::steady_clock::now();
    computation.compute_entry(row + 1, row);
    entry_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  });
  const double row_seconds =
      divide_as_double(computation.column_count, 2 * get_thread_count()) * entry_seconds;
  return all_reduce_max(
      communicator,
      static_cast<size_t>(std::clamp(target_seconds / std::max(row_seconds, 1e-9), min_block_size,
                                     double{PairwiseComputation::max_row_block_size})));
}

}  // namespace

// An entry of the log lists the index, the size and the values of each result.
void LoggedJobs::run(const Communicator& communicator, const ReplayLog& replay_log,
                     const ProgressCallback& on_progress) const {
  std::vector<bool> is_finished(job_count);
  size_t finished_count = 0;
  size_t first_job = local_jobs.begin;
  const auto compute_entry = [&] {
    while (first_job < local_jobs.end && is_finished[first_job]) ++first_job;
    Range jobs{first_job, first_job};
    while (jobs.end < local_jobs.end && !is_finished[jobs.end] &&
           jobs.size() < get_max_batch_size(first_job))
      ++jobs.end;
    const size_t next_count = finished_count + communicator.all_reduce_sum(jobs.size());
    const std::vector<DoubleVector> results =
        compute_batch(jobs, scale_progress(on_progress, divide_as_double(finished_count, job_count),
                                           divide_as_double(next_count, job_count)));
    DoubleVector entry;
    for (size_t i = 0; i < results.size(); ++i) {
      entry.push_back(static_cast<double>(jobs.begin + i));
      entry.push_back(static_cast<double>(results[i].size()));
      entry.append_range(results[i]);
    }
    return communicator.all_gather(entry);
  };
  while (finished_count < job_count) {
    const DoubleVector entry = replay_log.get_or_compute(compute_entry);
    for (std::span<const double> values = entry; !values.empty(); ++finished_count) {
      const auto job = static_cast<size_t>(values[0]);
      const auto result = values.subspan(2, static_cast<size_t>(values[1]));
      store_result(job, result);
      is_finished[job] = true;
      values = values.subspan(2 + result.size());
    }
    if (on_progress) on_progress(divide_as_double(finished_count, job_count));
  }
}

// The result of a row is its computed half: the diagonal and the columns that cyclically precede
// it.
DistributedMatrix compute_logged_matrix(const PairwiseComputation& computation,
                                        const Communicator& communicator,
                                        const ReplayLog& replay_log,
                                        const ProgressCallback& on_progress) {
  const size_t size = computation.column_count;
  if (size > max_logged_matrix_size) return computation.compute_matrix(communicator, on_progress);
  DistributedMatrix matrix = computation.allocate_matrix(communicator);
  const auto get_column = [size](size_t row, size_t distance) {
    return distance <= row ? row - distance : row + size - distance;
  };
  const auto set_entry = [&](size_t i, size_t j, double value) {
    if (matrix.local_rows.begin <= i && i < matrix.local_rows.end)
      matrix.local_block.values[(i - matrix.local_rows.begin) * size + j] = value;
  };
  const size_t block_size = choose_logged_block_size(computation, communicator);
  const auto compute_rows = [&](Range rows, const ProgressCallback& on_block_progress) {
    computation.fill_row_block(rows, ceil_div(size, block_size * communicator.size()), matrix,
                               on_block_progress);
    std::vector<DoubleVector> results(rows.size(), DoubleVector(size / 2 + 1));
    for (size_t row = rows.begin; row < rows.end; ++row) {
      for (size_t distance = 0; distance <= size / 2; ++distance)
        results[row - rows.begin][distance] = matrix.get_row(row)[get_column(row, distance)];
    }
    return results;
  };
  const auto store_row = [&](size_t row, std::span<const double> values) {
    for (size_t distance = 0; distance < values.size(); ++distance) {
      set_entry(row, get_column(row, distance), values[distance]);
      set_entry(get_column(row, distance), row, values[distance]);
    }
  };
  LoggedJobs{size, matrix.local_rows, [=](size_t /*first_job*/) { return block_size; },
             compute_rows, store_row}
      .run(communicator, replay_log, on_progress);
  return matrix;
}

}  // namespace ballast
