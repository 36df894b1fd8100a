#include <ballast/core/numeric.hpp>
#include <ballast/formats/hdf5/array_reader.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

namespace ballast::hdf5 {
namespace {

// HDF5's default of 1 MiB would decompress a chunk again for each read.
void set_chunk_cache(hid_t access_list, hid_t array, hid_t creation_list,
                     const StatusChecker& check) {
  constexpr double max_cache_bytes = 1 << 29;
  constexpr double max_slot_count = 1 << 20;
  std::array<hsize_t, H5S_MAX_RANK> chunk_shape{};
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  const size_t rank = check(H5Pget_chunk(creation_list, H5S_MAX_RANK, chunk_shape.data()));
  check(H5Sget_simple_extent_dims(check.make_handle(H5Dget_space(array)), shape.data(), nullptr));
  auto chunk_bytes = static_cast<double>(H5Tget_size(check.make_handle(H5Dget_type(array))));
  double chunk_count = 2;  // a read may span two rows of chunks
  for (size_t axis = 0; axis < rank; ++axis) {
    chunk_bytes *= static_cast<double>(chunk_shape[axis]);
    if (axis > 0)
      chunk_count *=
          std::ceil(divide_as_double(shape[axis], std::max<hsize_t>(chunk_shape[axis], 1)));
  }
  const double cache_bytes =
      std::max(chunk_bytes, std::min(chunk_count * chunk_bytes, max_cache_bytes));
  const auto slot_count = static_cast<size_t>(std::min(100 * chunk_count, max_slot_count)) | 1U;
  check(H5Pset_chunk_cache(access_list, slot_count,
                           static_cast<size_t>(std::min(cache_bytes, 0x1p32)),
                           H5D_CHUNK_CACHE_W0_DEFAULT));
}

// HDF5 looks for raw files only in the working directory. Files in the HDF5 file's directory take
// precedence here.
bool has_adjacent_segments(hid_t array, hid_t creation_list, const StatusChecker& check) {
  const std::vector<ExternalSegment> segments = list_external_segments(creation_list, check);
  if (segments.empty()) return false;
  std::error_code ignored_error;
  const auto directory = std::filesystem::path(get_file_name(array, check)).parent_path();
  return std::filesystem::exists(directory / segments.front().name, ignored_error);
}

Handle open_dataset(hid_t location, const std::string& name, const StatusChecker& check) {
  Handle array = check.make_handle(H5Dopen2(location, name.c_str(), H5P_DEFAULT));
  const Handle creation_list = check.make_handle(H5Dget_create_plist(array));
  const bool is_chunked = H5Pget_layout(creation_list) == H5D_CHUNKED;
  if (!is_chunked && !has_adjacent_segments(array, creation_list, check)) return array;
  const Handle access_list = check.make_handle(H5Pcreate(H5P_DATASET_ACCESS));
  if (is_chunked) {
    set_chunk_cache(access_list, array, creation_list, check);
  } else {
    check(H5Pset_efile_prefix(access_list, "${ORIGIN}"));
  }
  // Access properties apply only to a dataset that is not open yet.
  check(H5Dclose(array.release()));
  return check.make_handle(H5Dopen2(location, name.c_str(), access_list));
}

void check_filters(hid_t array, const StatusChecker& check) {
  const Handle creation_list = check.make_handle(H5Dget_create_plist(array));
  const unsigned filter_count = check(H5Pget_nfilters(creation_list));
  for (unsigned index = 0; index < filter_count; ++index) {
    std::array<char, 64> name{};
    const H5Z_filter_t id = check(H5Pget_filter2(creation_list, index, nullptr, nullptr, nullptr,
                                                 name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(id) > 0) continue;
    throw InputError(
        "{}: the HDF5 filter '{}' (id {}) is not supported; write the array with gzip compression, "
        "or set HDF5_PLUGIN_PATH to a plugin for that filter",
        check.object_name, name.data(), id);
  }
}

// By default, HDF5 zeroes 1 MiB for every read that converts its values.
void limit_conversion_buffer(hid_t transfer_list, hid_t array, hid_t memory_type,
                             const StatusChecker& check) {
  constexpr size_t default_bytes = size_t{1} << 20;
  constexpr size_t stored_reference_bytes = 16;  // of a variable-length string
  const auto value_count = checked_cast<size_t>(
      check(H5Sget_simple_extent_npoints(check.make_handle(H5Dget_space(array)))));
  const size_t value_bytes = std::max({H5Tget_size(check.make_handle(H5Dget_type(array))),
                                       H5Tget_size(memory_type), stored_reference_bytes});
  if (value_count < default_bytes / value_bytes)
    check(H5Pset_buffer(transfer_list, (value_count + 4) * value_bytes, nullptr, nullptr));
}

}  // namespace

ArrayReader::ArrayReader(hid_t location, const std::string& name, const StatusChecker& check)
    : check_(check), id_(open_dataset(location, name, check)) {}

void ArrayReader::read(hid_t memory_type, hid_t memory_space, hid_t file_space,
                       void* values) const {
  const Handle transfer_list = check_.make_handle(H5Pcreate(H5P_DATASET_XFER));
  if (file_space == H5S_ALL) limit_conversion_buffer(transfer_list, id_, memory_type, check_);
  try {
    check_(H5Dread(id_, memory_type, memory_space, file_space, transfer_list, values));
  } catch (const InputError&) {
    check_filters(id_, check_);
    const H5T_class_t type_class = H5Tget_class(check_.make_handle(H5Dget_type(id_)));
    if (H5Tget_class(memory_type) == H5T_FLOAT && type_class != H5T_FLOAT &&
        type_class != H5T_INTEGER && type_class != H5T_ENUM) {
      throw InputError("{}: has a string, compound or variable-length type; expected numbers",
                       check_.object_name);
    }
    throw;
  }
}

std::string get_file_name(hid_t object, const StatusChecker& check) {
  return read_name(check, [&](char* name, size_t size) { return H5Fget_name(object, name, size); });
}

std::vector<ExternalSegment> list_external_segments(hid_t creation_list,
                                                    const StatusChecker& check) {
  std::vector<ExternalSegment> segments;
  const unsigned segment_count = check(H5Pget_external_count(creation_list));
  for (unsigned index = 0; index < segment_count; ++index) {
    std::array<char, 4096> name{};
    off_t offset = 0;
    hsize_t size = 0;
    check(H5Pget_external(creation_list, index, name.size() - 1, name.data(), &offset, &size));
    segments.push_back({name.data(), static_cast<size_t>(offset), size});
  }
  return segments;
}

}  // namespace ballast::hdf5
