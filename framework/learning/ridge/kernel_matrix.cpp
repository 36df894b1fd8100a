#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/kernel_matrix.hpp>
#include <ballast/parallel/collectives.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace ballast {
namespace {

std::uint8_t round_linear_code(const LinearCoding& coding, float mass) {
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): the code is not negative
  return static_cast<std::uint8_t>(std::max(0.0F, coding.encode(mass)) + 0.5F);
}

// The lowest bin has code 0, so that a sparse column stays sparse. A column whose scale is not a
// finite float has only code 0.
LinearCoding fit_linear_coding(const BinnedFeatureMatrix::Column& column) {
  const std::vector<float>& masses = column.bin_means;
  const auto row_count = static_cast<double>(column.bins.size());
  std::array<std::uint32_t, max_threshold_count + 1> counts{};
  std::uint32_t nonzero_count = 0;
  for_each_nonzero(column.bins, [&](size_t row) { ++counts[column.bins[row]]; });
  for (size_t bin = 1; bin < masses.size(); ++bin) nonzero_count += counts[bin];
  counts[0] = static_cast<std::uint32_t>(column.bins.size()) - nonzero_count;
  const auto compute_mean = [&](const auto& get_value) {
    double sum = 0;
    for (size_t bin = 0; bin < masses.size(); ++bin) sum += counts[bin] * get_value(masses[bin]);
    return sum / row_count;
  };
  const double mean = compute_mean([](double mass) { return mass; });
  const double deviation =
      std::sqrt(compute_mean([&](double mass) { return (mass - mean) * (mass - mean); }));
  if (std::isnan(deviation) || deviation <= 1e-30 || deviation >= 1e36) return {};
  const double scale = LinearCoding::codes_per_deviation / deviation;
  const double origin = std::max<double>(masses[0], mean - LinearCoding::max_code / 2 / scale);
  LinearCoding coding{static_cast<float>(origin), static_cast<float>(scale)};
  coding.mean_code = static_cast<float>(
      compute_mean([&](float mass) -> double { return round_linear_code(coding, mass); }));
  return coding;
}

// Returns the sum of the equal parts of `values`.
DoubleVector add_rank_parts(DoubleVector values, size_t rank_count) {
  const size_t size = values.size() / rank_count;
  for (size_t rank = 1; rank < rank_count; ++rank) {
    for (size_t i = 0; i < size; ++i) values[i] += values[rank * size + i];
  }
  values.resize(size);
  return values;
}

std::vector<Range> split_among_ranks(Range range, size_t rank_count) {
  std::vector<Range> ranges(rank_count);
  for (size_t rank = 0; rank < rank_count; ++rank) {
    ranges[rank] = {range.begin + range.size() * rank / rank_count,
                    range.begin + range.size() * (rank + 1) / rank_count};
  }
  return ranges;
}

}  // namespace

void ColumnBlock::fill_codes(RidgeKernel kind, size_t index, std::span<const size_t> rows,
                             std::span<std::uint8_t> codes) const {
  const BinnedFeatureMatrix::Column& column = matrix->get_column(columns[index]);
  const std::uint8_t* const bins = column.bins.data();
  if (kind != RidgeKernel::linear) {
    for (size_t i = 0; i < rows.size(); ++i) codes[i] = bins[rows[i]];
    return;
  }
  const LinearCoding coding = codings[index];
  std::array<std::uint8_t, max_threshold_count + 1> bin_codes;
  for (size_t bin = 0; bin < column.bin_means.size(); ++bin)
    bin_codes[bin] = round_linear_code(coding, column.bin_means[bin]);
  for (size_t i = 0; i < rows.size(); ++i) codes[i] = bin_codes[bins[rows[i]]];
}

std::vector<ColumnBlock> make_column_blocks(const BinnedFeatureMatrix& matrix,
                                            std::span<const size_t> column_blocks,
                                            bool has_linear_kernel) {
  std::map<size_t, ColumnBlock> blocks_by_id;
  for (size_t column = 0; column < column_blocks.size(); ++column) {
    ColumnBlock& block = blocks_by_id[column_blocks[column]];
    if (!matrix.is_local_column(column) || matrix.get_column(column).thresholds.empty()) continue;
    block.columns.push_back(column);
    block.is_dense.push_back(is_dense_column(matrix.get_column(column).bins));
  }
  std::vector<ColumnBlock> blocks;
  for (auto& entry : blocks_by_id) {
    ColumnBlock& block = blocks.emplace_back(std::move(entry.second));
    block.matrix = &matrix;
    block.codings.resize(has_linear_kernel ? block.columns.size() : 0);
    parallel_for_ranges(block.codings.size(), 256, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        block.codings[i] = fit_linear_coding(matrix.get_column(block.columns[i]));
    });
  }
  return blocks;
}

void all_reduce_exact_sums(const Communicator& communicator, DoubleVector& values) {
  if (communicator.size() == 1) return;
  std::vector<size_t> counts;
  for (const Range range : split_among_ranks({0, values.size()}, communicator.size()))
    counts.push_back(range.size());
  DoubleVector parts;
  communicator.all_to_all<double>(values, counts, parts);
  values = communicator.all_gather(add_rank_parts(std::move(parts), communicator.size()));
}

PairSums::PairSums(const ColumnBlock& block, RidgeKernel kind, std::span<const size_t> rows,
                   std::span<const size_t> support_rows)
    : communicator_(block.matrix->get_communicator()),
      operation_(kind == RidgeKernel::linear ? PairOperation::product : PairOperation::minimum) {
  const auto encode_rows = [&](std::span<const size_t> selected_rows) {
    return std::make_shared<const CodedRows>(selected_rows.size(), block.is_dense,
                                             [&](size_t index, std::span<std::uint8_t> codes) {
                                               block.fill_codes(kind, index, selected_rows, codes);
                                             });
  };
  codes_ = encode_rows(rows);
  support_codes_ = std::ranges::equal(rows, support_rows) ? codes_ : encode_rows(support_rows);
  totals_ = codes_->get_totals();
  support_totals_ = support_codes_->get_totals();
  all_reduce_exact_sums(communicator_, totals_);
  all_reduce_exact_sums(communicator_, support_totals_);
}

DoubleVector PairSums::reduce(std::span<const Range> ranges_by_rank, size_t support_count) const {
  const auto pack = [&](size_t rank, DoubleVector& values) {
    DoubleVector sums =
        codes_->compute_pair_sums(operation_, ranges_by_rank[rank], *support_codes_, support_count);
    if (values.empty()) {
      values = std::move(sums);
    } else {
      values.append_range(sums);
    }
  };
  return add_rank_parts(exchange_values(communicator_, pack), communicator_.size());
}

ComputeRowsFunction make_kernel_evaluator(const Communicator& communicator,
                                          std::span<const BlockKernel> kernels,
                                          std::span<const size_t> rows,
                                          std::span<const size_t> support_rows) {
  std::vector<std::pair<KernelFunction, PairSums>> terms;
  for (const auto& [block, function] : kernels)
    terms.emplace_back(function, PairSums(*block, function.kind, rows, support_rows));
  return [terms = std::move(terms), rank = communicator.rank()](
             std::span<const Range> ranges_by_rank, size_t support_count) {
    const Range range = ranges_by_rank[rank];
    DoubleVector values(range.size() * support_count);
    for (const auto& [function, pair_sums] : terms) {
      const DoubleVector sums = pair_sums.reduce(ranges_by_rank, support_count);
      parallel_for(range.size(), [&](size_t i) {
        function.add_values(sums.data() + i * support_count,
                            pair_sums.get_totals()[range.begin + i],
                            std::span(pair_sums.get_support_totals()).first(support_count),
                            values.data() + i * support_count);
      });
    }
    return values;
  };
}

PanelMatrix gather_symmetric_matrix(const Communicator& communicator, size_t size,
                                    const ComputeRowsFunction& compute_rows) {
  // A chunk also computes half of its diagonal block in vain.
  const size_t chunk_size = std::min<size_t>(64 * get_thread_count(), 512);
  const size_t common_chunk_size = all_reduce_max(communicator, chunk_size);
  PanelMatrix matrix = PanelMatrix::make_upper(size);
  for (size_t begin = 0; begin < size; begin += common_chunk_size) {
    check_stop_request(communicator);
    const size_t end = std::min(begin + common_chunk_size, size);
    const DoubleVector values = communicator.all_gather(
        compute_rows(split_among_ranks({begin, end}, communicator.size()), end));
    for (size_t panel = begin / ridge_panel_width; panel * ridge_panel_width < end; ++panel) {
      const Range columns = matrix.get_columns(panel);
      for (size_t row = 0; row < columns.end; ++row) {
        for (size_t column = columns.begin; column < columns.end; ++column)
          matrix[row, column] = values[(column - begin) * end + row];
      }
    }
  }
  return matrix;
}

}  // namespace ballast
