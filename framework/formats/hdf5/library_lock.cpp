#include <ballast/formats/hdf5/library_lock.hpp>

#include <hdf5.h>

#include <mutex>

namespace ballast::hdf5 {
namespace {

struct LockState {
  std::recursive_mutex mutex;
  size_t depth = 0;
  H5E_auto2_t suspended_handler = nullptr;
  void* suspended_handler_data = nullptr;
};

constinit LockState lock_state;

}  // namespace

LibraryLock::LibraryLock() {
  lock_state.mutex.lock();
  if (lock_state.depth++ > 0) return;
  // HDF5's exit handler crashes on a file that failed to close, as on a full disk. This call has an
  // effect only before the library is initialised.
  H5dont_atexit();
  // A handler of HDF5's version 1 API cannot be saved with H5Eget_auto2, so it stays active.
  unsigned is_version_2 = 0;
  lock_state.suspended_handler = nullptr;
  if (H5Eauto_is_v2(H5E_DEFAULT, &is_version_2) < 0 || is_version_2 == 0) return;
  H5Eget_auto2(H5E_DEFAULT, &lock_state.suspended_handler, &lock_state.suspended_handler_data);
  if (lock_state.suspended_handler != nullptr) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

LibraryLock::~LibraryLock() {
  if (--lock_state.depth == 0 && lock_state.suspended_handler != nullptr)
    H5Eset_auto2(H5E_DEFAULT, lock_state.suspended_handler, lock_state.suspended_handler_data);
  lock_state.mutex.unlock();
}

}  // namespace ballast::hdf5
