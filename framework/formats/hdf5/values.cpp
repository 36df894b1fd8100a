#include <ballast/formats/hdf5/values.hpp>

#include <algorithm>
#include <cstring>
#include <memory>

namespace ballast::hdf5 {
namespace {

// Limits the allocation that a corrupt header can cause.
constexpr size_t max_value_count = size_t{1} << 30;

StringVector read_strings(hid_t stored_type, size_t value_count, const ReadValues& read,
                          const StatusChecker& check) {
  const Handle type = check.make_handle(H5Tget_native_type(stored_type, H5T_DIR_DEFAULT));
  StringVector strings;
  if (check(H5Tis_variable_str(type)) > 0) {
    std::vector<char*> pointers(value_count);
    read(type, static_cast<void*>(pointers.data()));
    for (char* pointer : pointers) {
      strings.emplace_back(pointer != nullptr ? pointer : "");
      H5free_memory(pointer);
    }
    return strings;
  }
  const size_t width = H5Tget_size(type);
  if (width * value_count > max_value_count)
    throw InputError("{}: the string array exceeds the maximum of 2^30 bytes", check.object_name);
  std::vector<char> bytes(width * value_count);
  read(type, bytes.data());
  for (size_t i = 0; i < value_count; ++i)
    strings.emplace_back(&bytes[i * width], strnlen(&bytes[i * width], width));
  return strings;
}

// HDF5 clips a value that does not fit the memory type, so that type must hold all of them.
Array read_integers(hid_t type, size_t value_count, const ReadValues& read,
                    const StatusChecker& check) {
  const size_t bit_count = H5Tget_precision(type);
  if (bit_count > 64)
    throw InputError("{}: integers of {} bits are not supported; use at most 64", check.object_name,
                     bit_count);
  const bool is_uint64 = bit_count == 64 && H5Tget_sign(type) == H5T_SGN_NONE;
  Int64Vector values(value_count);
  read(is_uint64 ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64, values.data());
  if (!is_uint64 || std::ranges::all_of(values, [](auto value) { return value >= 0; }))
    return {std::move(values)};
  StringVector strings;
  for (const auto value : values)
    strings.push_back(std::to_string(static_cast<std::uint64_t>(value)));
  return {std::move(strings)};
}

}  // namespace

std::vector<size_t> get_shape(hid_t space, const StatusChecker& check) {
  std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space)));
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  return {extents.begin(), extents.end()};
}

bool is_numeric_or_string(hid_t type) {
  const H5T_class_t type_class = H5Tget_class(type);
  return type_class == H5T_FLOAT || type_class == H5T_INTEGER || type_class == H5T_ENUM ||
         type_class == H5T_STRING;
}

Array read_values(hid_t type, hid_t space, const ReadValues& read, const StatusChecker& check) {
  const auto value_count = checked_cast<size_t>(check(H5Sget_simple_extent_npoints(space)));
  if (value_count > max_value_count)
    throw InputError("{}: the array exceeds the maximum of 2^30 values", check.object_name);
  if (!is_numeric_or_string(type))
    throw InputError("{}: expected a numeric or string type", check.object_name);
  const ReadValues read_unless_empty = [&](hid_t memory_type, void* values) {
    if (value_count > 0) read(memory_type, values);
  };
  Array array;
  if (H5Tget_class(type) == H5T_FLOAT) {
    read_unless_empty(H5T_NATIVE_DOUBLE, array.values.emplace<DoubleVector>(value_count).data());
  } else if (H5Tget_class(type) == H5T_STRING) {
    array.values = read_strings(type, value_count, read_unless_empty, check);
  } else {
    array = read_integers(type, value_count, read_unless_empty, check);
  }
  const std::vector<size_t> shape = get_shape(space, check);
  array.column_count = shape.size() == 2 ? shape[1] : 0;
  return array;
}

void apply_enum_names(hid_t type, Array& array, const StatusChecker& check) {
  const auto* const values = std::get_if<Int64Vector>(&array.values);
  if (H5Tget_class(type) != H5T_ENUM || values == nullptr || H5Tget_size(type) > 8) return;
  const Handle base_type = check.make_handle(H5Tget_super(type));
  std::map<std::int64_t, std::string> names;
  const unsigned member_count = check(H5Tget_nmembers(type));
  for (unsigned member_index = 0; member_index < member_count; ++member_index) {
    std::int64_t value = 0;
    check(H5Tget_member_value(type, member_index, &value));
    check(H5Tconvert(base_type, H5T_NATIVE_INT64, 1, &value, nullptr, H5P_DEFAULT));
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(type, member_index),
                                                        H5free_memory);
    names[value] = name.get();
  }
  if (names == std::map<std::int64_t, std::string>{{0, "FALSE"}, {1, "TRUE"}}) return;
  StringVector strings;
  for (const std::int64_t value : *values) {
    const auto found = names.find(value);
    if (found == names.end())
      throw InputError("{}: the value {} is not a member of its enum", check.object_name, value);
    strings.push_back(found->second);
  }
  array.values = std::move(strings);
}

}  // namespace ballast::hdf5
