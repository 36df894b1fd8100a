#include <ballast/core/threads.hpp>
#include <ballast/learning/ridge/coded_rows.hpp>

#include <algorithm>
#include <numeric>

namespace ballast {

bool is_dense_column(std::span<const std::uint8_t> codes) {
  std::uint32_t nonzero_count = 0;
  for (const std::uint8_t code : codes) nonzero_count += code != 0 ? 1 : 0;
  return nonzero_count > codes.size() / min_sparsity;
}

CodedRows::CodedRows(size_t row_count, const std::vector<bool>& is_dense,
                     const FillColumnFunction& fill_column)
    : totals_(row_count) {
  std::vector<size_t> dense_columns;
  std::vector<size_t> sparse_columns;
  for (size_t column = 0; column < is_dense.size(); ++column)
    (is_dense[column] ? dense_columns : sparse_columns).push_back(column);
  fill_dense_columns(dense_columns, fill_column);
  fill_sparse_columns(sparse_columns, fill_column);
}

CodedRows::CodedRows(const std::vector<bool>& is_dense, std::span<const std::uint8_t> codes)
    : dense_codes_(codes.size() + byte_row_alignment) {
  std::uint8_t* const dense_codes = dense_codes_.data();
  size_t dense_count = 0;
  size_t total = 0;
  for (size_t column = 0; const bool is_dense_code : is_dense) {
    const std::uint8_t code = codes[column];
    total += code;
    if (is_dense_code) {
      dense_codes[dense_count++] = code;
    } else if (code != 0) {
      sparse_rows_.entries.push_back({static_cast<std::uint32_t>(column - dense_count), code});
    }
    ++column;
  }
  totals_ = {static_cast<double>(total)};
  dense_width_ = ceil_div(dense_count, byte_row_alignment) * byte_row_alignment;
  sparse_rows_.offsets = {0, sparse_rows_.entries.size()};
}

void CodedRows::fill_dense_columns(std::span<const size_t> columns,
                                   const FillColumnFunction& fill_column) {
  const size_t row_count = totals_.size();
  dense_width_ = ceil_div(columns.size(), byte_row_alignment) * byte_row_alignment;
  dense_codes_.resize(row_count * dense_width_);
  const size_t stride = row_count | byte_row_alignment;  // avoids cache conflicts
  std::vector<std::uint8_t> buffer(byte_row_alignment * stride);
  for (size_t first = 0; first < columns.size(); first += byte_row_alignment) {
    const size_t count = std::min(byte_row_alignment, columns.size() - first);
    for (size_t c = 0; c < count; ++c)
      fill_column(columns[first + c], std::span(buffer).subspan(c * stride, row_count));
    for (size_t row = 0; row < row_count; ++row) {
      const std::uint8_t* const source = &buffer[row];
      std::uint8_t* const target = &dense_codes_[row * dense_width_ + first];
      std::uint32_t total = 0;
      for (size_t c = 0; c < count; ++c) total += target[c] = source[c * stride];
      totals_[row] += total;
    }
  }
}

void CodedRows::fill_sparse_columns(std::span<const size_t> columns,
                                    const FillColumnFunction& fill_column) {
  std::vector<std::uint8_t> codes(totals_.size());
  sparse_rows_.offsets.resize(codes.size() + 1);
  sparse_columns_.offsets.push_back(0);
  for (const size_t column : columns) {
    fill_column(column, codes);
    for_each_nonzero(codes, [&](size_t row) {
      sparse_columns_.entries.push_back({static_cast<std::uint32_t>(row), codes[row]});
      totals_[row] += codes[row];
      ++sparse_rows_.offsets[row + 1];
    });
    sparse_columns_.offsets.push_back(sparse_columns_.entries.size());
  }
  std::inclusive_scan(sparse_rows_.offsets.begin(), sparse_rows_.offsets.end(),
                      sparse_rows_.offsets.begin());
  sparse_rows_.entries.resize(sparse_columns_.entries.size());
  std::vector<size_t> next_offsets = sparse_rows_.offsets;
  for (size_t c = 0; c < columns.size(); ++c) {
    for (const auto [row, code] : sparse_columns_.get_list(c))
      sparse_rows_.entries[next_offsets[row]++] = {static_cast<std::uint32_t>(c), code};
  }
}

DoubleVector CodedRows::compute_pair_sums(PairOperation operation, Range rows,
                                          const CodedRows& support, size_t support_count) const {
  DoubleVector sums(rows.size() * support_count);
  parallel_for_ranges(rows.size(), 64, [&](size_t begin, size_t end) {
    add_byte_pair_sums(operation,
                       {dense_codes_.data() + (rows.begin + begin) * dense_width_, end - begin},
                       {support.dense_codes_.data(), support_count}, dense_width_,
                       sums.data() + begin * support_count);
    for (size_t i = begin; i < end; ++i) {
      double* const row_sums = sums.data() + i * support_count;
      for (const auto [column, code] : sparse_rows_.get_list(rows.begin + i)) {
        for (const auto [row, support_code] : support.sparse_columns_.get_list(column)) {
          if (row >= support_count) break;
          row_sums[row] += operation == PairOperation::product ? code * support_code
                                                               : std::min(code, support_code);
        }
      }
    }
  });
  return sums;
}

}  // namespace ballast
