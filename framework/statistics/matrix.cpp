#include <ballast/core/summation.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/statistics/matrix.hpp>

#include <algorithm>
#include <bit>

namespace ballast {

DistributedMatrix DistributedMatrix::from_rows(
    const Communicator& communicator, Range local_rows,
    const std::function<DoubleVector(size_t)>& compute_row, const ProgressCallback& on_progress) {
  std::vector<DoubleVector> computed_rows(local_rows.size());
  run_with_progress(
      communicator, local_rows.size(),
      [&](size_t i) { computed_rows[i] = compute_row(local_rows.begin + i); }, on_progress);
  size_t max_row_length = 0;
  for (const DoubleVector& values : computed_rows)
    max_row_length = std::max(max_row_length, values.size());
  Matrix local_block{local_rows.size(), all_reduce_max(communicator, max_row_length)};
  local_block.values.reserve(local_block.row_count * local_block.column_count);
  for (DoubleVector& values : computed_rows) {
    values.resize(local_block.column_count);
    local_block.values.append_range(std::exchange(values, {}));
  }
  return {communicator, communicator.all_reduce_sum(local_rows.size()), local_rows,
          std::move(local_block)};
}

Matrix DistributedMatrix::all_gather() const {
  return {row_count, get_column_count(), communicator.all_gather(local_block.values)};
}

Matrix DistributedMatrix::fetch_columns(Range requested_columns) const {
  const auto requested_ranges = communicator.all_gather(std::vector{requested_columns});
  size_t total_column_count = 0;
  for (const Range range : requested_ranges) total_column_count += range.size();
  return {row_count, requested_columns.size(),
          exchange_values(communicator, [&](size_t rank, DoubleVector& values) {
            values.reserve(local_block.row_count * total_column_count);
            for (size_t i = 0; i < local_block.row_count; ++i) {
              const auto entries = local_block.get_row(i).subspan(requested_ranges[rank].begin,
                                                                  requested_ranges[rank].size());
              values.append_range(entries);
            }
          })};
}

Matrix DistributedMatrix::fetch_submatrix(const std::vector<size_t>& requested_indices) const {
  const auto index_ranges = communicator.all_gather(
      std::vector{compute_global_range(communicator, requested_indices.size())});
  const auto all_indices = communicator.all_gather(requested_indices);
  return {requested_indices.size(), requested_indices.size(),
          exchange_values(communicator, [&](size_t rank, DoubleVector& values) {
            const auto rank_indices =
                std::span(all_indices).subspan(index_ranges[rank].begin, index_ranges[rank].size());
            for (const size_t i : rank_indices) {
              if (i < local_rows.begin || i >= local_rows.end) continue;
              for (const size_t j : rank_indices) values.push_back(get_row(i)[j]);
            }
          })};
}

double DistributedMatrix::compute_sum() const {
  DoubleVector sums(local_block.row_count);
  for (size_t i = 0; i < local_block.row_count; ++i)
    sums[i] = sum_sequentially(local_block.get_row(i));
  sums = communicator.all_gather(sums);
  return sum_sequentially(sums);
}

// Radix select: positive doubles have the same order as their bit patterns, so each pass finds one
// digit of the median from a histogram.
std::optional<double> DistributedMatrix::compute_positive_median() const {
  constexpr int digit_bits = 9;
  constexpr size_t radix = size_t{1} << digit_bits;
  const auto is_positive = [](double entry) { return entry > 0 && entry < infinity; };
  const size_t positive_count =
      communicator.all_reduce_sum(std::ranges::count_if(local_block.values, is_positive));
  if (positive_count == 0) return std::nullopt;
  size_t remaining_rank = positive_count / 2;
  std::uint64_t prefix = 0;
  for (int shift = 63 - digit_bits; shift >= 0; shift -= digit_bits) {
    check_stop_request(communicator);
    std::vector<size_t> counts(radix);
    for (const double entry : local_block.values) {
      const std::uint64_t bits = std::bit_cast<std::uint64_t>(entry) >> shift;
      if (bits >> digit_bits == prefix && is_positive(entry)) ++counts[bits % radix];
    }
    counts = communicator.all_gather(counts);
    for (size_t i = radix; i < counts.size(); ++i) counts[i % radix] += counts[i];
    size_t digit = 0;
    for (; remaining_rank >= counts[digit]; ++digit) remaining_rank -= counts[digit];
    prefix = prefix << digit_bits | digit;
  }
  return std::bit_cast<double>(prefix);
}

Matrix compute_replicated_matrix(const Communicator& communicator, size_t row_count,
                                 const std::function<DoubleVector(size_t)>& compute_row,
                                 const ProgressCallback& on_progress) {
  return DistributedMatrix::from_rows(communicator, own_share(communicator, row_count), compute_row,
                                      on_progress)
      .all_gather();
}

}  // namespace ballast
