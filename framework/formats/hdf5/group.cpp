#include <ballast/core/atomic_file.hpp>
#include <ballast/core/file_checksum.hpp>
#include <ballast/formats/hdf5/array_reader.hpp>
#include <ballast/formats/hdf5/chunk_decoder.hpp>
#include <ballast/formats/hdf5/compact_array.hpp>
#include <ballast/formats/hdf5/group.hpp>
#include <ballast/formats/hdf5/source_files.hpp>
#include <ballast/formats/hdf5/values.hpp>

#include <algorithm>
#include <cstring>
#include <optional>

namespace ballast::hdf5 {

struct Group::State {
  Handle id;
  std::string file;
  std::string path;  // with a trailing '/'
  bool is_writing;
  std::map<std::string, ArrayReader> open_arrays;      // guarded by the LibraryLock
  std::map<std::string, ChunkDecoder> chunk_decoders;  // of `open_arrays`

  [[nodiscard]] StatusChecker make_checker(const std::string& name) const {
    return {file + ":" + path + name, is_writing};
  }
};

namespace {

// The size in memory of an integer, a double or a string pointer.
constexpr size_t element_bytes = 8;

Handle make_file_access_list() {
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // No file is changed in place, and locks fail on Lustre and NFS.
  H5Pset_file_locking(access, false, true);
  return access;
}

Handle make_creation_list(hid_t list_class) {
  Handle property_list(H5Pcreate(list_class));
  H5Pset_obj_track_times(property_list, false);
  return property_list;
}

Handle make_string_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

Handle make_dataspace(const Shape& shape) {
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  return Handle(H5Screate_simple(checked_cast<int>(extents.size()), extents.data(), nullptr));
}

/// The values of an array in the memory layout that HDF5 writes from.
class WriteBuffer {
 public:
  explicit WriteBuffer(const Array& array) : type_(make_memory_type(array)) {
    if (const auto* strings = std::get_if<StringVector>(&array.values)) {
      for (const std::string& text : *strings) pointers_.push_back(text.c_str());
      data_ = static_cast<const void*>(pointers_.data());
    } else {
      data_ =
          std::visit([](const auto& values) -> const void* { return values.data(); }, array.values);
    }
  }

  [[nodiscard]] hid_t get_type() const { return type_; }
  [[nodiscard]] const std::byte* data() const { return static_cast<const std::byte*>(data_); }

 private:
  static Handle make_memory_type(const Array& array) {
    if (std::holds_alternative<StringVector>(array.values)) return make_string_type();
    return Handle(H5Tcopy(std::holds_alternative<DoubleVector>(array.values) ? H5T_NATIVE_DOUBLE
                                                                             : H5T_NATIVE_INT64));
  }

  Handle type_;
  std::vector<const char*> pointers_;
  const void* data_;
};

Handle create_dataset(hid_t group, const std::string& name, hid_t type, const Shape& shape,
                      const StatusChecker& check, bool is_compressed = false) {
  const Handle creation_list = make_creation_list(H5P_DATASET_CREATE);
  if (is_compressed) {
    const std::vector<hsize_t> extents(shape.begin(), shape.end());
    check(H5Pset_chunk(creation_list, checked_cast<int>(extents.size()), extents.data()));
    if (H5Tget_class(type) == H5T_INTEGER) check(H5Pset_shuffle(creation_list));
    check(H5Pset_deflate(creation_list, 1));
  }
  // h5diff calls empty arrays "not comparable", unless they are virtual.
  if (std::ranges::contains(shape, 0)) check(H5Pset_layout(creation_list, H5D_VIRTUAL));
  return check.make_handle(H5Dcreate2(group, name.c_str(), type, make_dataspace(shape), H5P_DEFAULT,
                                      creation_list, H5P_DEFAULT));
}

void write_dataset(hid_t group, const std::string& name, hid_t type, const Shape& shape,
                   const void* buffer, const StatusChecker& check, bool is_compressed = false) {
  Handle array = create_dataset(group, name, type, shape, check, is_compressed);
  if (shape[0] > 0) check(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer));
  check(H5Dclose(array.release()));  // small writes reach the disk only here
}

/// Calls `transfer(memory_space, file_space)` on the rows from `first_row` that hold `value_count`
/// values.
template <class Transfer>
void transfer_rows(hid_t array, size_t first_row, size_t value_count, const StatusChecker& check,
                   const Transfer& transfer) {
  const Handle space = check.make_handle(H5Dget_space(array));
  Shape shape = get_shape(space, check);
  const auto total_value_count = checked_cast<size_t>(check(H5Sget_simple_extent_npoints(space)));
  const size_t row_size =
      shape.empty() || total_value_count == 0 ? 0 : total_value_count / shape[0];
  if (row_size == 0 || value_count % row_size != 0 ||
      first_row + value_count / row_size > shape[0]) {
    throw InputError("{}: the requested rows do not match the shape of the array",
                     check.object_name);
  }
  shape[0] = value_count / row_size;
  const std::vector<hsize_t> extents(shape.begin(), shape.end());
  std::vector<hsize_t> start(shape.size());
  start[0] = first_row;
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
  transfer(make_dataspace(shape), space);
}

Shape get_array_shape(const Array& array) {
  return array.column_count == 0 ? Shape{array.size()}
                                 : Shape{array.size() / array.column_count, array.column_count};
}

herr_t collect_name(const char* name, void* names) {
  static_cast<StringVector*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Group Group::open(const std::filesystem::path& file) {
  const LibraryLock lock;
  const StatusChecker check{file.string()};
  const Handle id =
      check.make_handle(H5Fopen(file.c_str(), H5F_ACC_RDONLY, make_file_access_list()));
  return Group(std::make_shared<State>(
      State{check.make_handle(H5Gopen2(id, "/", H5P_DEFAULT)), file.string(), "/", false}));
}

void Group::write_temporary_file(const std::filesystem::path& temporary_file,
                                 const std::filesystem::path& file,
                                 const std::function<void(const Group&)>& write_contents) {
  const StatusChecker check{file.string(), true};
  std::optional<LibraryLock> lock(std::in_place);
  const Handle access = make_file_access_list();
  // Version 1.8 of the format lifts the 64 KiB limit on attributes, and checksums its headers.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V110));
  Handle id = check.make_handle(H5Fcreate(temporary_file.c_str(), H5F_ACC_TRUNC,
                                          make_creation_list(H5P_FILE_CREATE), access));
  {
    const Group root(std::make_shared<State>(
        State{check.make_handle(H5Gopen2(id, "/", H5P_DEFAULT)), file.string(), "/", true}));
    lock.reset();  // `write_contents` may wait for other threads that use HDF5
    write_contents(root);
  }
  lock.emplace();
  check(H5Fclose(id.release()));
}

void Group::write_file(const std::filesystem::path& file,
                       const std::function<void(const Group&)>& write_contents) {
  write_file_atomically(file, [&](const std::filesystem::path& temporary_file) {
    write_temporary_file(temporary_file, file, write_contents);
  });
}

void Group::write_checksummed_file(const std::filesystem::path& file,
                                   const std::function<void(const Group&)>& write_contents) {
  write_file_atomically(file, [&](const std::filesystem::path& temporary_file) {
    write_temporary_file(temporary_file, file, write_contents);
    append_checksum(temporary_file, file);
  });
}

std::string Group::format_path(const std::string& name) const {
  return state_->make_checker(name).object_name;
}

StringVector Group::list_children() const {
  const LibraryLock lock;
  StringVector names;
  const auto append_name = [](hid_t, const char* name, const H5L_info_t*, void* name_list) {
    return collect_name(name, name_list);
  };
  state_->make_checker("")(
      H5Literate(state_->id, H5_INDEX_NAME, H5_ITER_INC, nullptr, append_name, &names));
  return names;
}

bool Group::contains(const std::string& path) const {
  const LibraryLock lock;
  return H5Lexists(state_->id, path.c_str(), H5P_DEFAULT) > 0;
}

bool Group::is_group(const std::string& path) const {
  const LibraryLock lock;
  return Handle(H5Gopen2(state_->id, path.c_str(), H5P_DEFAULT)) >= 0;
}

void Group::check_link(const std::string& path) const {
  const LibraryLock lock;
  H5L_info_t link{};
  state_->make_checker(path)(H5Lget_info(state_->id, path.c_str(), &link, H5P_DEFAULT));
  if (link.type == H5L_TYPE_EXTERNAL) std::ignore = list_source_files(path);
}

Group Group::open_group(const std::string& path) const {
  const LibraryLock lock;
  Handle id =
      state_->make_checker(path).make_handle(H5Gopen2(state_->id, path.c_str(), H5P_DEFAULT));
  return Group(std::make_shared<State>(
      State{std::move(id), state_->file, state_->path + path + "/", state_->is_writing}));
}

std::map<std::string, Attribute> Group::read_attributes() const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker("");
  StringVector names;
  const auto append_name = [](hid_t, const char* name, const H5A_info_t*, void* name_list) {
    return collect_name(name, name_list);
  };
  check(H5Aiterate2(state_->id, H5_INDEX_NAME, H5_ITER_INC, nullptr, append_name, &names));
  std::map<std::string, Attribute> values;
  for (const std::string& name : names) {
    const Handle attribute = check.make_handle(H5Aopen(state_->id, name.c_str(), H5P_DEFAULT));
    const Handle type = check.make_handle(H5Aget_type(attribute));
    const Handle space = check.make_handle(H5Aget_space(attribute));
    if (!is_numeric_or_string(type) || H5Sget_simple_extent_npoints(space) != 1) continue;
    const Array array = read_values(
        type, space,
        [&](hid_t memory_type, void* destination) {
          check(H5Aread(attribute, memory_type, destination));
        },
        check);
    values[name] =
        std::visit([](const auto& elements) { return Attribute(elements[0]); }, array.values);
  }
  return values;
}

Shape Group::read_shape(const std::string& name) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const Handle array = check.make_handle(H5Dopen2(state_->id, name.c_str(), H5P_DEFAULT));
  return get_shape(check.make_handle(H5Dget_space(array)), check);
}

Array Group::read(const std::string& name) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const ArrayReader array(state_->id, name, check);
  return read_values(
      check.make_handle(H5Dget_type(array)), check.make_handle(H5Dget_space(array)),
      [&](hid_t memory_type, void* destination) {
        array.read(memory_type, H5S_ALL, H5S_ALL, destination);
      },
      check);
}

Array Group::read_with_enum_names(const std::string& name) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  Array values = read(name);
  apply_enum_names(check.make_handle(H5Dget_type(ArrayReader(state_->id, name, check))), values,
                   check);
  return values;
}

std::vector<std::filesystem::path> Group::list_source_files(const std::string& name) const {
  const LibraryLock lock;
  return hdf5::list_source_files(state_->id, name, make_file_access_list(),
                                 state_->make_checker(name));
}

std::vector<Column> Group::read_table(const std::string& name) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const Handle table = check.make_handle(H5Dopen2(state_->id, name.c_str(), H5P_DEFAULT));
  const Handle type = check.make_handle(H5Dget_type(table));
  std::vector<Column> columns(check(H5Tget_nmembers(type)));
  for (unsigned column_index = 0; column_index < columns.size(); ++column_index) {
    const std::unique_ptr<char, herr_t (*)(void*)> field_name(
        H5Tget_member_name(type, column_index), H5free_memory);
    const ReadValues read_field = [&](hid_t memory_type, void* destination) {
      const Handle field_type(H5Tcreate(H5T_COMPOUND, H5Tget_size(memory_type)));
      check(H5Tinsert(field_type, field_name.get(), 0, memory_type));
      check(H5Dread(table, field_type, H5S_ALL, H5S_ALL, H5P_DEFAULT, destination));
    };
    columns[column_index] = {
        field_name.get(), read_values(check.make_handle(H5Tget_member_type(type, column_index)),
                                      check.make_handle(H5Dget_space(table)), read_field, check)};
  }
  return columns;
}

void Group::read_rows(const std::string& name, size_t first_row, std::span<double> values) const {
  if (values.empty()) return;
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const ArrayReader& array =
      state_->open_arrays.try_emplace(name, state_->id, name, check).first->second;
  transfer_rows(array, first_row, values.size(), check, [&](hid_t memory_space, hid_t file_space) {
    ChunkDecoder& decoder = state_->chunk_decoders.try_emplace(name, array, check).first->second;
    if (!decoder.try_read_rows(first_row, values))
      array.read(H5T_NATIVE_DOUBLE, memory_space, file_space, values.data());
  });
}

Group Group::create_group(const std::string& path) const {
  const LibraryLock lock;
  const Handle link_creation_list(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(link_creation_list, 1);
  const Handle created = state_->make_checker(path).make_handle(
      H5Gcreate2(state_->id, path.c_str(), link_creation_list, make_creation_list(H5P_GROUP_CREATE),
                 H5P_DEFAULT));
  return open_group(path);
}

void Group::set_attribute(const std::string& name, const Attribute& value) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const Array array =
      std::visit([](const auto& scalar) { return Array{std::vector{scalar}}; }, value);
  const WriteBuffer buffer(array);
  const Handle attribute =
      check.make_handle(H5Acreate2(state_->id, name.c_str(), buffer.get_type(),
                                   Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, buffer.get_type(), buffer.data()));
}

void Group::write(const std::string& name, const Array& array) const {
  const LibraryLock lock;
  const WriteBuffer buffer(array);
  write_dataset(state_->id, name, buffer.get_type(), get_array_shape(array), buffer.data(),
                state_->make_checker(name));
}

void Group::write_compact(const std::string& name, const Array& array) const {
  const LibraryLock lock;
  const CompactArray compact = make_compact_array(array);
  if (compact.bytes.empty()) return write(name, array);
  write_dataset(state_->id, name, compact.type, get_array_shape(array), compact.bytes.data(),
                state_->make_checker(name), compact.is_compressible);
}

void Group::write_table(const std::string& name, const std::vector<Column>& columns) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const size_t row_count = columns.front().array.size();
  const size_t row_bytes = element_bytes * columns.size();
  const Handle type = check.make_handle(H5Tcreate(H5T_COMPOUND, row_bytes));
  std::vector<std::byte> table(row_count * row_bytes);
  for (size_t column_index = 0; column_index < columns.size(); ++column_index) {
    const WriteBuffer buffer(columns[column_index].array);
    check(H5Tinsert(type, columns[column_index].name.c_str(), column_index * element_bytes,
                    buffer.get_type()));
    for (size_t row = 0; row < row_count; ++row) {
      std::memcpy(&table[row * row_bytes + column_index * element_bytes],
                  buffer.data() + row * element_bytes, element_bytes);
    }
  }
  write_dataset(state_->id, name, type, {row_count}, table.data(), check);
}

void Group::create_array(const std::string& name, const Shape& shape) const {
  const LibraryLock lock;
  create_dataset(state_->id, name, H5T_NATIVE_DOUBLE, shape, state_->make_checker(name));
}

void Group::write_rows(const std::string& name, size_t first_row,
                       std::span<const double> values) const {
  if (values.empty()) return;
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  Handle array = check.make_handle(H5Dopen2(state_->id, name.c_str(), H5P_DEFAULT));
  transfer_rows(array, first_row, values.size(), check, [&](hid_t memory_space, hid_t file_space) {
    check(H5Dwrite(array, H5T_NATIVE_DOUBLE, memory_space, file_space, H5P_DEFAULT, values.data()));
  });
  check(H5Dclose(array.release()));
}

size_t Group::allocate_array(const std::string& name, const Shape& shape) const {
  if (std::ranges::contains(shape, 0)) {
    create_array(name, shape);
    return 0;
  }
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const Handle creation_list = make_creation_list(H5P_DATASET_CREATE);
  check(H5Pset_alloc_time(creation_list, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation_list, H5D_FILL_TIME_NEVER));
  check(
      H5Dclose(check(H5Dcreate2(state_->id, name.c_str(), H5T_NATIVE_DOUBLE, make_dataspace(shape),
                                H5P_DEFAULT, creation_list, H5P_DEFAULT))));
  return locate_array(name).first;
}

std::pair<size_t, size_t> Group::locate_array(const std::string& name) const {
  const LibraryLock lock;
  const StatusChecker check = state_->make_checker(name);
  const Handle array = check.make_handle(H5Dopen2(state_->id, name.c_str(), H5P_DEFAULT));
  const auto value_count = checked_cast<size_t>(
      check(H5Sget_simple_extent_npoints(check.make_handle(H5Dget_space(array)))));
  if (value_count == 0) return {0, 0};
  const haddr_t offset = H5Dget_offset(array);
  if (offset == HADDR_UNDEF ||
      check(H5Tequal(check.make_handle(H5Dget_type(array)), H5T_NATIVE_DOUBLE)) == 0)
    throw InputError("{}: expected a contiguous array of 64-bit floats", check.object_name);
  return {offset, value_count * sizeof(double)};
}

void Group::create_link(const std::string& name, const std::string& target) const {
  const LibraryLock lock;
  state_->make_checker(name)(H5Lcreate_hard(state_->id, target.c_str(), state_->id, name.c_str(),
                                            H5P_DEFAULT, H5P_DEFAULT));
}

}  // namespace ballast::hdf5
