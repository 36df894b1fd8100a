#pragma once

// Internal to this directory.

namespace ballast::hdf5 {

/// Must be held for every call into HDF5, which may be built without thread safety. It is
/// recursive. While it is held, HDF5 does not print errors, since they become exceptions; the
/// process's own error handler is restored on release.
class LibraryLock {
 public:
  LibraryLock();
  ~LibraryLock();
  LibraryLock(const LibraryLock&) = delete;
  LibraryLock& operator=(const LibraryLock&) = delete;
};

}  // namespace ballast::hdf5
