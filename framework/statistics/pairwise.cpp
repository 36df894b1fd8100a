#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/statistics/pairwise.hpp>

#include <cmath>

namespace ballast {
namespace {

constexpr size_t min_progress_report_count = 200;

// In a symmetric matrix, each row computes the half of the columns that cyclically precede it,
// which balances the work between rows.
bool is_computed_entry(size_t row, size_t column, size_t size) {
  return (row + size - column) % size <= size / 2;
}

// Splits `range` into `part_count` near-equal parts, and returns the one at `part_index`.
Range get_subrange(Range range, size_t part_index, size_t part_count) {
  return {range.begin + range.size() * part_index / part_count,
          range.begin + range.size() * (part_index + 1) / part_count};
}

// Returns the column blocks that `row_block` needs in addition to its own objects.
std::vector<Range> make_column_blocks(const PairwiseComputation& computation, Range row_block,
                                      size_t block_size) {
  const size_t size = computation.column_count;
  std::vector<Range> required_ranges{{0, size}};
  if (computation.is_symmetric) {
    const size_t required_count = std::min(size / 2, size - row_block.size());
    const size_t preceding_count = std::min(required_count, row_block.begin);
    required_ranges = {{row_block.begin - preceding_count, row_block.begin},
                       {size - (required_count - preceding_count), size}};
  }
  std::vector<Range> column_blocks;
  for (const Range range : required_ranges) {
    for (size_t first = range.begin; row_block.size() > 0 && first < range.end; first += block_size)
      column_blocks.push_back(Range{first, first + block_size}.clamp_to(range));
  }
  return column_blocks;
}

void fill_block(const PairwiseComputation& computation, Range row_block, Range column_block,
                DistributedMatrix& matrix) {
  // With few rows, the columns are also partitioned among the threads.
  const size_t chunk_count = row_block.size() >= 8 * get_thread_count() ? 1 : column_block.size();
  parallel_for(row_block.size() * chunk_count, [&](size_t job_index) {
    const size_t i = row_block.begin + job_index / chunk_count;
    const Range chunk = get_subrange(column_block, job_index % chunk_count, chunk_count);
    double* const row_entries =
        matrix.local_block.values.data() + (i - matrix.local_rows.begin) * computation.column_count;
    for (size_t j = chunk.begin; j < chunk.end; ++j) {
      if (computation.is_symmetric && !is_computed_entry(i, j, computation.column_count)) continue;
      throw_if_stop_requested();
      row_entries[j] = computation.compute_entry(i, j);
    }
  });
}

// Fills the entries of `row_block` that were computed at their transposed position.
void fill_mirrored_entries(Range row_block, DistributedMatrix& matrix) {
  const Matrix columns = matrix.fetch_columns(row_block);
  parallel_for(row_block.size(), [&](size_t b) {
    const size_t i = row_block.begin + b;
    double* const row_entries =
        matrix.local_block.values.data() + (i - matrix.local_rows.begin) * matrix.row_count;
    for (size_t j = 0; j < matrix.row_count; ++j) {
      if (!is_computed_entry(i, j, matrix.row_count)) row_entries[j] = columns(j, b);
    }
  });
}

}  // namespace

// A block is at most half of a rank's even partition, so that a few large items still remain
// distributed.
size_t PairwiseComputation::compute_column_block_size(const Communicator& communicator,
                                                      size_t total_column_count) {
  return std::clamp<size_t>(total_column_count / (2 * communicator.size()), 1,
                            max_column_block_size);
}

DistributedMatrix PairwiseComputation::allocate_matrix(const Communicator& communicator) const {
  DistributedMatrix matrix{communicator,
                           communicator.all_reduce_sum(local_rows.size()),
                           local_rows,
                           {local_rows.size(), column_count}};
  communicator.run_and_sync_errors(
      [&] { matrix.local_block.values.resize(local_rows.size() * column_count); });
  return matrix;
}

// Ranks run in lockstep, since each sends the others the data of their column blocks.
void PairwiseComputation::fill_row_block(Range row_block, size_t row_block_count,
                                         DistributedMatrix& matrix,
                                         const ProgressCallback& on_progress) const {
  const Communicator& communicator = matrix.communicator;
  std::vector<Range> column_blocks =
      make_column_blocks(*this, row_block, compute_column_block_size(communicator, column_count));
  column_blocks.resize(all_reduce_max(communicator, column_blocks.size()));
  // A small matrix of expensive entries has few blocks, so they are sliced to report progress.
  const size_t slice_count = on_progress
                                 ? std::min(all_reduce_max(communicator, row_block.size()),
                                            ceil_div(min_progress_report_count,
                                                     row_block_count * column_blocks.size() + 1))
                                 : 1;
  size_t required_column_count = is_symmetric ? row_block.size() : 0;
  for (const Range column_block : column_blocks) required_column_count += column_block.size();
  size_t finished_count = 0;
  const auto fill_columns = [&](Range range) {
    for (size_t s = 0; s < slice_count; ++s) {
      const Range slice = get_subrange(range, s, slice_count);
      communicator.run_and_sync_errors([&] { fill_block(*this, row_block, slice, matrix); });
      finished_count += slice.size();
      if (on_progress)
        on_progress(divide_as_double(finished_count, std::max<size_t>(required_column_count, 1)));
    }
  };
  communicator.run_and_sync_errors([&] { load_row_block(row_block); });
  if (is_symmetric) fill_columns(row_block);
  for (const Range column_block : column_blocks) {
    load_column_block(column_block);
    fill_columns(column_block);
  }
}

DistributedMatrix PairwiseComputation::compute_matrix(const Communicator& communicator,
                                                      const ProgressCallback& on_progress) const {
  DistributedMatrix matrix = allocate_matrix(communicator);
  const size_t max_local_row_count = all_reduce_max(communicator, local_rows.size());
  const size_t row_block_count = ceil_div(max_local_row_count, max_row_block_size);
  for (size_t b = 0; b < row_block_count; ++b) {
    fill_row_block(get_subrange(local_rows, b, row_block_count), row_block_count, matrix,
                   scale_progress(on_progress, divide_as_double(b, row_block_count),
                                  divide_as_double(b + 1, row_block_count)));
  }
  const size_t strip_count =
      is_symmetric ? ceil_div(max_local_row_count, max_column_block_size) : 0;
  for (size_t s = 0; s < strip_count; ++s) {
    check_stop_request(communicator);
    fill_mirrored_entries(get_subrange(local_rows, s, strip_count), matrix);
  }
  return matrix;
}

const StringVector& Kernel::get_type_names() {
  static const StringVector names{"linear", "gaussian", "laplacian"};
  return names;
}

Kernel::Type Kernel::parse_type(const std::string& name) {
  const auto match = std::ranges::find(get_type_names(), name);
  if (match == get_type_names().end())
    throw InputError("unknown kernel '{}'; {}", name, suggest_name(name, get_type_names()));
  return static_cast<Type>(match - get_type_names().begin());
}

Kernel Kernel::from_median_heuristic(const DistributedMatrix& matrix, Type type) {
  return {type, matrix.compute_positive_median().value_or(1)};
}

double Kernel::operator()(double entry) const {
  const double x = entry / width;
  return type == Type::linear ? x : std::exp(type == Type::gaussian ? -x * x / 2 : -x);
}

}  // namespace ballast
