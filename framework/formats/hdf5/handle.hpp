#pragma once

// Internal to this directory: no public header includes HDF5.

#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/library_lock.hpp>

#include <hdf5.h>

#include <string>
#include <utility>

namespace ballast::hdf5 {

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ < 0) return;
    const LibraryLock lock;
    H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Converts HDF5's negative status codes to exceptions that name `object_name`.
struct StatusChecker {
  std::string object_name;
  bool is_writing = false;

  template <class Status>
  Status operator()(Status status) const {
    if (status >= 0) return status;
    const std::string reason = get_innermost_error();
    if (is_writing)
      throw std::runtime_error(fmt::format("cannot write {}: {}", object_name, reason));
    if (reason.contains("version number")) {
      throw InputError(
          "{}: uses a newer format than this build's HDF5 {}.{} supports, or is corrupt ({}); "
          "write the file with libver=('earliest', 'v110') in h5py",
          object_name, H5_VERS_MAJOR, H5_VERS_MINOR, reason);
    }
    throw InputError("{}: cannot be read as HDF5: {}", object_name, reason);
  }

  [[nodiscard]] Handle make_handle(hid_t id) const { return Handle((*this)(id)); }

 private:
  static std::string get_innermost_error() {
    std::string reason = "no reason given";
    const auto copy_first_description = [](unsigned depth, const H5E_error2_t* error,
                                           void* text) -> herr_t {
      if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, copy_first_description, &reason);
    // For a failed system call HDF5 also lists addresses and offsets; keep only the system's
    // message.
    const std::string marker = "error message = '";
    if (const size_t position = reason.find(marker); position != std::string::npos) {
      reason.erase(0, position + marker.size());
      reason = reason.substr(0, reason.find('\''));
    }
    return reason;
  }
};

}  // namespace ballast::hdf5
