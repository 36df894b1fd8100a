#include <ballast/core/error.hpp>
#include <ballast/learning/ridge/support_columns.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace ballast {
namespace {

// Trailing zeros are omitted.
void append_compressed_bins(std::span<const std::uint8_t> bins, std::vector<std::uint8_t>& bytes) {
  constexpr size_t max_run_length = 256;
  thread_local std::vector<std::uint8_t> buffer;
  buffer.resize(2 * bins.size());
  std::uint8_t* cursor = buffer.data();
  size_t next_row = 0;
  for_each_nonzero(bins, [&](size_t row) {
    while (next_row < row) {
      const size_t length = std::min(row - next_row, max_run_length);
      *cursor++ = 0;
      *cursor++ = static_cast<std::uint8_t>(length - 1);
      next_row += length;
    }
    *cursor++ = bins[next_row++];
  });
  bytes.insert(bytes.end(), buffer.data(), cursor);
}

bool are_valid_compressed_bins(std::span<const std::uint8_t> bytes, size_t row_count,
                               size_t max_bin) {
  size_t row = 0;
  for (size_t i = 0; i < bytes.size(); ++i, ++row) {
    if (bytes[i] > max_bin || (bytes[i] == 0 && i + 1 == bytes.size())) return false;
    if (bytes[i] == 0) row += bytes[++i];
  }
  return row <= row_count;
}

Array make_size_array(std::span<const size_t> offsets) {
  Int64Vector sizes;
  for (size_t i = 1; i < offsets.size(); ++i)
    sizes.push_back(checked_cast<std::int64_t>(offsets[i] - offsets[i - 1]));
  return {std::move(sizes)};
}

}  // namespace

void SupportColumns::append_column(std::span<const float> thresholds,
                                   std::span<const std::uint8_t> bytes) {
  thresholds_.append_range(thresholds);
  threshold_offsets_.push_back(thresholds_.size());
  bytes_.append_range(bytes);
  byte_offsets_.push_back(bytes_.size());
}

SupportColumns SupportColumns::gather(const ColumnBlock& block, std::span<const size_t> rows,
                                      std::vector<size_t>& columns) {
  struct Header {
    size_t column;
    Range thresholds;
    Range bytes;
  };
  std::vector<Header> headers;
  std::vector<float> thresholds;
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint8_t> bins(rows.size());
  for (size_t i = 0; i < block.columns.size(); ++i) {
    const std::vector<float>& values = block.matrix->get_column(block.columns[i]).thresholds;
    const size_t first_byte = bytes.size();
    block.fill_codes(RidgeKernel::intersection, i, rows, bins);
    append_compressed_bins(bins, bytes);
    thresholds.append_range(values);
    headers.push_back({block.columns[i], {0, values.size()}, {first_byte, bytes.size()}});
  }
  const Communicator& communicator = block.matrix->get_communicator();
  headers = communicator.all_gather(headers);
  thresholds = communicator.all_gather(thresholds);
  bytes = communicator.all_gather(bytes);
  for (Header previous{}; Header& header : headers) {
    header.thresholds = {previous.thresholds.end,
                         previous.thresholds.end + header.thresholds.size()};
    header.bytes = {previous.bytes.end, previous.bytes.end + header.bytes.size()};
    previous = header;
  }
  std::ranges::sort(headers, {}, &Header::column);
  SupportColumns support;
  support.row_count_ = rows.size();
  support.thresholds_.reserve(thresholds.size());
  support.bytes_.reserve(bytes.size());
  for (const Header& header : headers) {
    columns.push_back(header.column);
    support.append_column(
        std::span(thresholds).subspan(header.thresholds.begin, header.thresholds.size()),
        std::span(bytes).subspan(header.bytes.begin, header.bytes.size()));
  }
  return support;
}

std::vector<std::uint8_t> SupportColumns::find_bins(std::span<const float> masses,
                                                    std::span<const size_t> columns) const {
  std::vector<std::uint8_t> bins(columns.size());
  find_column_bins(thresholds_, threshold_offsets_.data(), masses.data(), columns, bins.data());
  return bins;
}

void SupportColumns::decode_column(size_t index, std::span<std::uint8_t> bins) const {
  std::ranges::fill(bins, 0);
  for_each_entry(index, [bins](size_t row, std::uint8_t bin) { bins[row] = bin; });
}

std::vector<bool> SupportColumns::find_dense_columns() const {
  // A nonzero bin of a sparse column takes about 3 bytes.
  std::vector<bool> is_dense(get_column_count());
  for (size_t i = 0; i < is_dense.size(); ++i)
    is_dense[i] = byte_offsets_[i + 1] - byte_offsets_[i] > 3 * row_count_ / min_sparsity;
  return is_dense;
}

// Eight bytes are stored in each integer, from the least significant.
static_assert(std::endian::native == std::endian::little);

void SupportColumns::save(DataTree& tree) const {
  Int64Vector words(ceil_div(bytes_.size(), sizeof(std::int64_t)));
  if (!words.empty()) std::memcpy(words.data(), bytes_.data(), bytes_.size());
  tree.arrays["bins"] = {std::move(words)};
  tree.arrays["byte_counts"] = make_size_array(byte_offsets_);
  tree.arrays["thresholds"] = {DoubleVector(thresholds_.begin(), thresholds_.end())};
  tree.arrays["threshold_counts"] = make_size_array(threshold_offsets_);
}

SupportColumns SupportColumns::load(const DataTree& tree, size_t row_count, size_t column_count) {
  const Int64Vector& words = tree.get_int64s("bins");
  std::span bytes(reinterpret_cast<const std::uint8_t*>(words.data()),
                  words.size() * sizeof(std::int64_t));
  const DoubleVector& stored_thresholds = tree.get_doubles("thresholds");
  const std::vector<float> all_thresholds(stored_thresholds.begin(), stored_thresholds.end());
  std::span<const float> thresholds = all_thresholds;
  const auto byte_counts = tree.get_indices("byte_counts", column_count, bytes.size() + 1);
  const auto threshold_counts =
      tree.get_indices("threshold_counts", column_count, max_threshold_count + 1);
  SupportColumns support;
  support.row_count_ = row_count;
  for (size_t i = 0; i < column_count; ++i) {
    if (byte_counts[i] > bytes.size() || threshold_counts[i] == 0 ||
        threshold_counts[i] > thresholds.size() ||
        !are_valid_compressed_bins(bytes.first(byte_counts[i]), row_count, threshold_counts[i]))
      throw InputError("corrupt model: the bins of column {} of a ridge kernel are invalid", i);
    support.append_column(thresholds.first(threshold_counts[i]), bytes.first(byte_counts[i]));
    thresholds = thresholds.subspan(threshold_counts[i]);
    bytes = bytes.subspan(byte_counts[i]);
  }
  return support;
}

}  // namespace ballast
