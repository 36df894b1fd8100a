#include <ballast/core/threads.hpp>
#include <ballast/learning/sparse/matrix_columns.hpp>
#include <ballast/parallel/collectives.hpp>

#include <algorithm>
#include <cstdint>

namespace ballast {
namespace {

// Returns the training rows of each class or, in regression, of each quartile of the targets.
std::vector<std::vector<size_t>> group_rows_by_target(const GlmProblem& problem) {
  constexpr size_t quantile_count = 4;
  const size_t class_count = problem.objective.get_class_count();
  std::vector<size_t> rows = problem.training_rows;
  std::ranges::stable_sort(rows, {}, [&](size_t row) { return problem.targets[row]; });
  std::vector<std::vector<size_t>> strata(class_count > 0 ? class_count : quantile_count);
  for (size_t i = 0; i < rows.size(); ++i) {
    strata[class_count > 0 ? static_cast<size_t>(problem.targets[rows[i]])
                           : i * quantile_count / rows.size()]
        .push_back(rows[i]);
  }
  std::erase(strata, std::vector<size_t>());
  return strata;
}

// Returns the fraction of the variance of `bins` that lies between `strata`.
double compute_correlation_ratio(const std::vector<std::uint8_t>& bins,
                                 const std::vector<std::vector<size_t>>& strata, size_t row_count) {
  size_t total = 0;
  size_t square_sum = 0;
  double explained = 0;
  for (const std::vector<size_t>& rows : strata) {
    size_t sum = 0;
    for (const size_t row : rows) {
      const size_t bin = bins[row];
      sum += bin;
      square_sum += bin * bin;
    }
    total += sum;
    explained += divide_as_double(sum * sum, rows.size());
  }
  const double baseline = divide_as_double(total * total, row_count);
  return (explained - baseline) / std::max(static_cast<double>(square_sum) - baseline, 0.1);
}

}  // namespace

std::vector<size_t> screen_columns(const BinnedFeatureMatrix& matrix, size_t column_count,
                                   const GlmProblem& problem, size_t kept_count) {
  const auto strata = group_rows_by_target(problem);
  std::vector<ScoredCandidate> winners(kept_count);
  parallel_for_ranges(kept_count, 16, [&](size_t begin, size_t end) {
    for (size_t range = begin; range < end; ++range) {
      for (size_t column = range * column_count / kept_count;
           column < (range + 1) * column_count / kept_count; ++column) {
        if (!matrix.is_local_column(column)) continue;
        const double score = compute_correlation_ratio(matrix.get_column(column).bins, strata,
                                                       problem.training_rows.size());
        if (score > winners[range].score) winners[range] = {score, column};
      }
    }
  });
  matrix.get_communicator().all_reduce_argmax(winners);
  std::vector<size_t> columns;
  for (const ScoredCandidate& winner : winners) columns.push_back(winner.id);
  return columns;
}

CandidateColumns decode_columns(const BinnedFeatureMatrix& matrix,
                                std::span<const size_t> columns) {
  const Communicator& communicator = matrix.get_communicator();
  const size_t row_count = matrix.get_row_count();
  std::vector<float> send_buffer;
  std::vector<size_t> counts(communicator.size());
  for (size_t rank = 0; rank < communicator.size(); ++rank) {
    for (size_t c = columns.size() * rank / communicator.size();
         c < columns.size() * (rank + 1) / communicator.size(); ++c) {
      if (!matrix.is_local_column(columns[c])) continue;
      const BinnedFeatureMatrix::Column& column = matrix.get_column(columns[c]);
      std::vector<float> features = column.bin_means;
      for (float& feature : features) feature = transform_mass(feature);
      for (const std::uint8_t bin : column.bins) send_buffer.push_back(features[bin]);
      counts[rank] += row_count;
    }
  }
  std::vector<float> received;
  communicator.all_to_all<float>(send_buffer, counts, received);
  send_buffer = std::vector<float>();

  const Range share = own_share(communicator, columns.size());
  std::vector<size_t> arrival_order = make_iota(share.size());
  std::ranges::stable_sort(
      arrival_order, {}, [&](size_t c) { return matrix.get_owner_rank(columns[share.begin + c]); });
  CandidateColumns result{columns.size(), share.size(), std::vector<float>(received.size())};
  constexpr size_t block_height = 16;
  for (size_t first_row = 0; first_row < row_count; first_row += block_height) {
    const size_t end_row = std::min(first_row + block_height, row_count);
    for (size_t i = 0; i < share.size(); ++i) {
      for (size_t row = first_row; row < end_row; ++row)
        result.values[row * share.size() + arrival_order[i]] = received[i * row_count + row];
    }
  }
  return result;
}

}  // namespace ballast
