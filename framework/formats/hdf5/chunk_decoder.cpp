#include <ballast/core/numeric.hpp>
#include <ballast/formats/hdf5/chunk_decoder.hpp>
#include <ballast/formats/hdf5/values.hpp>

#include <libdeflate.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace ballast::hdf5 {
namespace {

constexpr double max_slab_bytes = 1 << 28;

template <class Value>
void gather_as_doubles(const std::byte* source, std::span<const std::uint32_t> indices,
                       double* output) {
  for (const size_t index : indices) {
    Value value{};
    std::memcpy(&value, source + index * sizeof(Value), sizeof(Value));
    *output++ = static_cast<double>(value);
  }
}

// Reads the stored bytes of the chunk at `origin`. Returns false if it is missing, larger than
// `max_bytes`, or skipped a filter.
bool try_read_raw_chunk(hid_t array, const hsize_t* origin, size_t max_bytes,
                        std::vector<std::byte>& bytes) {
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(array, origin, &size) < 0 || size == 0 || size > max_bytes)
    return false;
  bytes.resize(size);
  std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  size_t capacity = size;
  const herr_t status =
      H5Dread_chunk2(array, H5P_DEFAULT, origin, &skipped_filters, bytes.data(), &capacity);
#else
  const herr_t status = H5Dread_chunk(array, H5P_DEFAULT, origin, &skipped_filters, bytes.data());
#endif
  return status >= 0 && skipped_filters == 0;
}

// Inverts HDF5's shuffle filter, which stores the first byte of every value, then the second...
void unshuffle_bytes(std::span<const std::byte> input, size_t value_bytes, std::byte* output) {
  const size_t value_count = input.size() / value_bytes;
  for (size_t byte = 0; byte < value_bytes; ++byte) {
    for (size_t i = 0; i < value_count; ++i)
      output[i * value_bytes + byte] = input[byte * value_count + i];
  }
}

}  // namespace

ChunkDecoder::ChunkDecoder(hid_t array, const StatusChecker& check) : array_(array) {
  const Handle creation_list = check.make_handle(H5Dget_create_plist(array));
  if (H5Pget_layout(creation_list) != H5D_CHUNKED) return;
  const auto get_filter = [&](int index) {
    return H5Pget_filter2(creation_list, index, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  };
  const int filter_count = H5Pget_nfilters(creation_list);
  is_shuffled_ = filter_count == 2 && get_filter(0) == H5Z_FILTER_SHUFFLE;
  if (filter_count != (is_shuffled_ ? 2 : 1) || get_filter(filter_count - 1) != H5Z_FILTER_DEFLATE)
    return;
  shape_ = get_shape(check.make_handle(H5Dget_space(array)), check);
  chunk_shape_.resize(shape_.size());
  const int rank = checked_cast<int>(shape_.size());
  if (rank == 0 || H5Pget_chunk(creation_list, rank, chunk_shape_.data()) != rank ||
      std::ranges::contains(chunk_shape_, 0U) || std::ranges::contains(shape_, 0U))
    return;
  const Handle type = check.make_handle(H5Dget_type(array));
  value_bytes_ = H5Tget_size(type);
  auto slab_bytes = static_cast<double>(value_bytes_);
  for (size_t axis = 0; axis < shape_.size(); ++axis) {
    const size_t chunk_count = axis == 0 ? 1 : (shape_[axis] - 1) / chunk_shape_[axis] + 1;
    chunk_size_ *= chunk_shape_[axis];
    chunks_per_slab_ *= chunk_count;
    slab_bytes *= static_cast<double>(chunk_count) * static_cast<double>(chunk_shape_[axis]);
  }
  if (slab_bytes <= max_slab_bytes) gather_ = find_gather_function(type);
  if (gather_ != nullptr) build_value_indices();
}

ChunkDecoder::GatherFunction ChunkDecoder::find_gather_function(hid_t type) {
  if (H5Tequal(type, H5T_NATIVE_DOUBLE) > 0) return gather_as_doubles<double>;
  if (H5Tequal(type, H5T_NATIVE_FLOAT) > 0) return gather_as_doubles<float>;
  if (H5Tequal(type, H5T_NATIVE_UINT8) > 0) return gather_as_doubles<std::uint8_t>;
  if (H5Tequal(type, H5T_NATIVE_UINT16) > 0) return gather_as_doubles<std::uint16_t>;
  if (H5Tequal(type, H5T_NATIVE_INT16) > 0) return gather_as_doubles<std::int16_t>;
  if (H5Tequal(type, H5T_NATIVE_INT32) > 0) return gather_as_doubles<std::int32_t>;
  if (H5Tequal(type, H5T_NATIVE_INT64) > 0) return gather_as_doubles<std::int64_t>;
  return nullptr;
}

// Both the chunks of a slab and the values of a chunk are in row-major order.
void ChunkDecoder::build_value_indices() {
  value_indices_ = {0};
  size_t value_stride = 1;
  size_t chunk_stride = chunk_size_;
  for (size_t axis = shape_.size(); axis-- > 1;) {
    const size_t extent = chunk_shape_[axis];
    const size_t inner_count = value_indices_.size();
    value_indices_.resize(inner_count * shape_[axis]);
    for (size_t i = 1; i < shape_[axis]; ++i) {
      const auto offset =
          static_cast<std::uint32_t>(i / extent * chunk_stride + i % extent * value_stride);
      for (size_t j = 0; j < inner_count; ++j)
        value_indices_[i * inner_count + j] = value_indices_[j] + offset;
    }
    value_stride *= extent;
    chunk_stride *= ceil_div(shape_[axis], extent);
  }
}

bool ChunkDecoder::try_load_slab(size_t index, Slab& slab) const {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)>
      decompressor(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!decompressor) return false;
  const size_t chunk_bytes = chunk_size_ * value_bytes_;
  slab.bytes.resize(chunks_per_slab_ * chunk_bytes);
  std::vector<std::byte> compressed;
  std::vector<std::byte> shuffled(is_shuffled_ ? chunk_bytes : 0);
  std::vector<hsize_t> origin(shape_.size());
  origin[0] = index * chunk_shape_[0];
  for (size_t chunk = 0; chunk < chunks_per_slab_; ++chunk) {
    std::byte* const output = &slab.bytes[chunk * chunk_bytes];
    if (!try_read_raw_chunk(array_, origin.data(), 2 * chunk_bytes + 1024, compressed) ||
        libdeflate_zlib_decompress(decompressor.get(), compressed.data(), compressed.size(),
                                   is_shuffled_ ? shuffled.data() : output, chunk_bytes,
                                   nullptr) != LIBDEFLATE_SUCCESS)
      return false;
    if (is_shuffled_) unshuffle_bytes(shuffled, value_bytes_, output);
    for (size_t axis = shape_.size(); axis-- > 1; origin[axis] = 0) {
      origin[axis] += chunk_shape_[axis];
      if (origin[axis] < shape_[axis]) break;
    }
  }
  slab.index = index;
  return true;
}

bool ChunkDecoder::try_read_rows(size_t first_row, std::span<double> values) {
  if (gather_ == nullptr) return false;
  const size_t slab_row_count = chunk_shape_[0];
  const size_t row_stride = chunk_size_ / slab_row_count * value_bytes_;
  const size_t row_size = value_indices_.size();
  const size_t end_row = first_row + values.size() / row_size;
  for (size_t row = first_row; row < end_row;) {
    const size_t index = row / slab_row_count;
    Slab& slab = slabs_[index % 2];
    if (slab.index != index && !try_load_slab(index, slab)) {
      gather_ = nullptr;
      slabs_ = {};
      return false;
    }
    const size_t slab_begin = index * slab_row_count;
    for (; row < std::min(end_row, slab_begin + slab_row_count); ++row) {
      gather_(&slab.bytes[(row - slab_begin) * row_stride], value_indices_,
              &values[(row - first_row) * row_size]);
    }
  }
  return true;
}

}  // namespace ballast::hdf5
