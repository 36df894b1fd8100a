#pragma once

#include <ballast/core/data_tree.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>

namespace ballast::hdf5 {

using Shape = std::vector<size_t>;

/// A named column of a table.
struct Column {
  std::string name;
  Array array;
};

/// A group of an open HDF5 file. The file stays open as long as any of its groups exists. Arrays
/// are row-major. Read failures are InputErrors; every error names the file, the object and HDF5's
/// reason. Thread-safe: the calls of all threads into HDF5 are serialised.
class Group {
 public:
  /// Opens an existing `file` read-only, and returns its root group.
  static Group open(const std::filesystem::path& file);
  /// Calls `write_contents` on a temporary file, then renames it atomically to `file`.
  static void write_file(const std::filesystem::path& file,
                         const std::function<void(const Group& root)>& write_contents);

  /// Writes and closes `temporary_file`, which the caller will rename to `file`.
  static void write_temporary_file(const std::filesystem::path& temporary_file,
                                   const std::filesystem::path& file,
                                   const std::function<void(const Group& root)>& write_contents);
  /// Like `write_file`, but appends a checksum of the file.
  static void write_checksummed_file(const std::filesystem::path& file,
                                     const std::function<void(const Group& root)>& write_contents);

  /// Returns the names of the children in alphabetical order.
  [[nodiscard]] StringVector list_children() const;
  [[nodiscard]] bool contains(const std::string& path) const;
  [[nodiscard]] bool is_group(const std::string& path) const;
  /// Throws if `path` is an external link whose target is missing.
  void check_link(const std::string& path) const;
  [[nodiscard]] Group open_group(const std::string& path) const;
  /// Returns the attributes that hold a single number or string.
  [[nodiscard]] std::map<std::string, Attribute> read_attributes() const;
  [[nodiscard]] Shape read_shape(const std::string& name) const;
  /// Reads an array of any numeric or string type. If an integer exceeds the range of int64, all
  /// values are returned as decimal strings.
  [[nodiscard]] Array read(const std::string& name) const;
  /// Like `read`, but returns the member names of an enum instead of their integers.
  [[nodiscard]] Array read_with_enum_names(const std::string& name) const;
  /// Lists every file that the object `name` is read from, through external links, external storage
  /// and virtual datasets. A group's children are not visited. Throws if a source is missing.
  [[nodiscard]] std::vector<std::filesystem::path> list_source_files(const std::string& name) const;
  /// Reads every column of a compound array.
  [[nodiscard]] std::vector<Column> read_table(const std::string& name) const;
  /// Reads complete rows, starting at `first_row`, into `values`. The array and its chunk cache
  /// stay open for later calls.
  void read_rows(const std::string& name, size_t first_row, std::span<double> values) const;

  [[nodiscard]] Group create_group(const std::string& path) const;
  void set_attribute(const std::string& name, const Attribute& value) const;
  void write(const std::string& name, const Array& array) const;
  /// Like `write`, but a long array gets the narrowest exact type, and may be compressed.
  void write_compact(const std::string& name, const Array& array) const;
  /// Writes a compound array with one field per column.
  void write_table(const std::string& name, const std::vector<Column>& columns) const;
  /// Creates an array of doubles for `write_rows` to fill.
  void create_array(const std::string& name, const Shape& shape) const;
  void write_rows(const std::string& name, size_t first_row, std::span<const double> values) const;
  /// Creates a contiguous array of doubles, and returns its byte offset in the file. HDF5 never
  /// writes its values: the caller does, after the file is closed.
  [[nodiscard]] size_t allocate_array(const std::string& name, const Shape& shape) const;
  /// Returns the byte offset in the file and the byte count of the array `name`. Throws unless it
  /// is empty, or a contiguous array of doubles.
  [[nodiscard]] std::pair<size_t, size_t> locate_array(const std::string& name) const;
  /// Creates the hard link `name` to `target`, a path that is absolute or relative to this group.
  void create_link(const std::string& name, const std::string& target) const;

  /// Returns "file:/path/name", for messages.
  [[nodiscard]] std::string format_path(const std::string& name) const;

 private:
  struct State;
  explicit Group(std::shared_ptr<State> state) : state_(std::move(state)) {}

  std::shared_ptr<State> state_;
};

}  // namespace ballast::hdf5
