#pragma once

#include <array>
#include <cstdint>
#include <vector>

// LIBLINEAR reads process-wide state of the C library and of BLAS. These classes change that state
// for their lifetime, and restore it. The caller must hold a lock that serialises their use.
namespace ballast {

/// Makes rand() return the sequence of srand(`seed`), from a separate state.
class SeededRandScope {
 public:
  explicit SeededRandScope(unsigned seed);
  ~SeededRandScope();
  SeededRandScope(const SeededRandScope&) = delete;
  SeededRandScope& operator=(const SeededRandScope&) = delete;

 private:
  // 128 bytes select the generator that the C library uses by default.
  std::array<std::int32_t, 32> state_{};
  char* previous_state_;
};

/// Limits BLAS to one thread, because its summation order depends on the thread count.
class SerialBlasScope {
 public:
  SerialBlasScope();
  ~SerialBlasScope();
  SerialBlasScope(const SerialBlasScope&) = delete;
  SerialBlasScope& operator=(const SerialBlasScope&) = delete;

 private:
  struct Setting {
    void (*set_thread_count)(std::int64_t);
    int previous_thread_count;
  };

  std::vector<Setting> settings_;
};

}  // namespace ballast
