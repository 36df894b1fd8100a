#pragma once

// Internal to this directory.

#include <ballast/formats/hdf5/handle.hpp>

#include <vector>

namespace ballast::hdf5 {

/// A dataset opened for reading, with a cache that holds all chunks of a range of rows.
class ArrayReader {
 public:
  ArrayReader(hid_t location, const std::string& name, const StatusChecker& check);

  operator hid_t() const { return id_; }
  /// Calls H5Dread and throws if it fails, naming an unavailable filter if there is one.
  void read(hid_t memory_type, hid_t memory_space, hid_t file_space, void* values) const;

 private:
  StatusChecker check_;
  Handle id_;
};

/// Calls an HDF5 function that copies a name to `(buffer, size)` and returns its length.
template <class GetName>
std::string read_name(const StatusChecker& check, const GetName& get_name) {
  std::string name(check(get_name(nullptr, 0)), '\0');
  check(get_name(name.data(), name.size() + 1));
  return name;
}

/// Returns the path by which the file that contains `object` was opened.
std::string get_file_name(hid_t object, const StatusChecker& check);

/// One of the raw files that hold a dataset's values.
struct ExternalSegment {
  std::string name;
  size_t offset;
  size_t size;
};

std::vector<ExternalSegment> list_external_segments(hid_t creation_list,
                                                    const StatusChecker& check);

}  // namespace ballast::hdf5
