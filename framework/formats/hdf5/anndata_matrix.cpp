#include <ballast/core/error.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/formats/hdf5/anndata_matrix.hpp>

#include <fmt/ranges.h>

#include <algorithm>

namespace ballast::hdf5 {
namespace {

// A read costs as much as this many values, so a shorter gap between rows is read and discarded.
constexpr size_t anndata_read_overhead = size_t{1} << 12;
constexpr size_t max_anndata_read_size = size_t{1} << 18;

}  // namespace

AnnDataMatrix::AnnDataMatrix(const Group& root, const std::string& path, const Shape& shape,
                             std::vector<size_t> columns)
    : root_(root),
      path_(path),
      row_count_(shape.at(0)),
      column_count_(shape.at(1)),
      columns_(std::move(columns)),
      axis_by_column_(column_count_, columns_.size()) {
  for (size_t axis = 0; axis < columns_.size(); ++axis) axis_by_column_.at(columns_[axis]) = axis;
  if (!root.is_group(path)) {
    if (const Shape actual = root.read_shape(path); actual != shape) {
      throw InputError("{}: has shape {}, but obs and var imply {}", root.format_path(path),
                       fmt::join(actual, " x "), fmt::join(shape, " x "));
    }
    return;
  }
  const auto attributes = root.open_group(path).read_attributes();
  const auto has_encoding = [&](const std::string& encoding) {
    const auto entry = attributes.find("encoding-type");
    return entry != attributes.end() && entry->second == Attribute(encoding);
  };
  if (!has_encoding("csr_matrix") && !has_encoding("csc_matrix"))
    throw InputError("{}: expected an array, a csr_matrix or a csc_matrix", root.format_path(path));
  layout_ = has_encoding("csr_matrix") ? Layout::csr : Layout::csc;
  read_offsets((layout_ == Layout::csr ? row_count_ : column_count_) + 1);
  if (layout_ == Layout::csc) index_column_blocks();
}

void AnnDataMatrix::read_offsets(size_t expected_count) {
  const std::string path = path_ + "/indptr";
  const Array array = root_.read(path);
  const auto* const offsets = std::get_if<Int64Vector>(&array.values);
  if (offsets == nullptr || offsets->size() != expected_count || offsets->front() != 0 ||
      !std::ranges::is_sorted(*offsets)) {
    throw InputError("{}: expected {} non-decreasing integers from 0", root_.format_path(path),
                     expected_count);
  }
  offsets_.assign(offsets->begin(), offsets->end());
  for (const char* name : {"/data", "/indices"}) {
    const Shape shape = root_.read_shape(path_ + name);
    if (shape.size() == 1 && shape[0] >= offsets_.back()) continue;
    throw InputError("{}: has shape {}, but indptr ends at {}", root_.format_path(path_ + name),
                     fmt::join(shape, " x "), offsets_.back());
  }
}

// The row ranges let a read of few rows skip most of each column, even if it is unsorted.
void AnnDataMatrix::index_column_blocks() {
  for (size_t axis = 0; axis < columns_.size(); ++axis) {
    const size_t column_end = offsets_[columns_[axis] + 1];
    for (size_t begin = offsets_[columns_[axis]]; begin < column_end;) {
      throw_if_stop_requested();
      const size_t end = std::min(begin + anndata_read_overhead, column_end);
      const auto [min_row, max_row] = std::ranges::minmax(read_indices(begin, end, row_count_));
      column_blocks_.push_back({axis, begin, end, min_row, max_row});
      begin = end;
    }
  }
}

size_t AnnDataMatrix::get_row_offset(size_t row) const {
  return layout_ == Layout::csr ? offsets_[row] : row * column_count_;
}

DoubleVector AnnDataMatrix::read_entries(const char* array, size_t begin, size_t end) const {
  DoubleVector values(end - begin);
  if (!values.empty()) root_.read_rows(path_ + array, begin, values);
  return values;
}

std::vector<size_t> AnnDataMatrix::read_indices(size_t begin, size_t end, size_t bound) const {
  std::vector<size_t> indices;
  indices.reserve(end - begin);
  for (const double index : read_entries("/indices", begin, end)) {
    const bool is_valid = index >= 0 && index < static_cast<double>(bound);
    if (!is_valid) {
      throw InputError("{}: has the index {}, expected one in [0, {})",
                       root_.format_path(path_ + "/indices"), index, bound);
    }
    indices.push_back(static_cast<size_t>(index));
  }
  return indices;
}

// As in SciPy, duplicate entries of a sparse matrix are summed.
void AnnDataMatrix::read_row_run(std::span<const RowRequest> requests) const {
  const size_t begin = get_row_offset(requests.front().row);
  const size_t end = get_row_offset(requests.back().row + 1);
  if (layout_ == Layout::dense) {
    DoubleVector values(end - begin);
    root_.read_rows(path_, requests.front().row, values);
    for (const auto& [row, output] : requests) {
      const double* const row_values = &values[get_row_offset(row) - begin];
      for (size_t axis = 0; axis < columns_.size(); ++axis)
        output[axis] = row_values[columns_[axis]];
    }
    return;
  }
  const DoubleVector values = read_entries("/data", begin, end);
  const std::vector<size_t> indices = read_indices(begin, end, column_count_);
  for (const auto& [row, output] : requests) {
    for (size_t i = offsets_[row] - begin; i < offsets_[row + 1] - begin; ++i) {
      const size_t axis = axis_by_column_[indices[i]];
      if (axis < columns_.size()) output[axis] += values[i];
    }
  }
}

void AnnDataMatrix::read_column_blocks(std::span<const RowRequest> requests) const {
  const size_t first_row = requests.front().row;
  std::vector<double*> outputs(requests.back().row + 1 - first_row);
  for (const auto& [row, output] : requests) outputs[row - first_row] = output;
  for (const ColumnBlock& block : column_blocks_) {
    const auto request = std::ranges::lower_bound(requests, block.min_row, {}, &RowRequest::row);
    if (request == requests.end() || request->row > block.max_row) continue;
    throw_if_stop_requested();
    const DoubleVector values = read_entries("/data", block.begin, block.end);
    const std::vector<size_t> rows = read_indices(block.begin, block.end, row_count_);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] < first_row || rows[i] - first_row >= outputs.size()) continue;
      if (double* const output = outputs[rows[i] - first_row]) output[block.axis] += values[i];
    }
  }
}

void AnnDataMatrix::read_rows(std::span<const RowRequest> requests) const {
  if (requests.empty()) return;
  if (layout_ == Layout::csc) {
    read_column_blocks(requests);
    return;
  }
  for (size_t begin = 0, end = 1; begin < requests.size(); begin = end++) {
    throw_if_stop_requested();
    for (; end < requests.size(); ++end) {
      const size_t offset = get_row_offset(requests[end].row);
      if (offset - get_row_offset(requests[end - 1].row + 1) > anndata_read_overhead ||
          offset - get_row_offset(requests[begin].row) > max_anndata_read_size)
        break;
    }
    read_row_run(requests.subspan(begin, end - begin));
  }
}

}  // namespace ballast::hdf5
