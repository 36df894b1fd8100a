#pragma once

#include <ballast/statistics/matrix.hpp>

#include "bindings.hpp"

#include <array>
#include <span>

namespace ballast::python {

/// A strided array of real numbers in memory that an ArrayBuffer owns.
struct ArrayView {
  static constexpr size_t max_axis_count = 4;

  const std::byte* data = nullptr;
  char type_code = 'd';  ///< as in Python's `struct` module, with native size and byte order
  size_t axis_count = 0;
  std::array<size_t, max_axis_count> shape{};
  std::array<std::ptrdiff_t, max_axis_count> strides{};  ///< in bytes

  [[nodiscard]] std::span<const size_t> get_shape() const { return {shape.data(), axis_count}; }
  [[nodiscard]] size_t get_element_count() const;
  [[nodiscard]] bool has_integer_type() const { return type_code != 'd' && type_code != 'f'; }

  /// Returns `array[index]`.
  [[nodiscard]] ArrayView get_subarray(size_t index) const;
  /// Returns `array[begin:end]`.
  [[nodiscard]] ArrayView get_slice(size_t begin, size_t end) const;

  /// Returns the elements in row-major order.
  [[nodiscard]] DoubleVector to_doubles() const;
  [[nodiscard]] Int64Vector to_int64s() const;

  /// Throws an InputError: "expected `expected`, got an array of shape (2, 3)".
  [[noreturn]] void throw_invalid_shape(std::string_view expected) const;
};

/// Holds the buffer of an array-like object. Converts the object with NumPy only if ArrayView
/// cannot address it directly.
class ArrayBuffer {
 public:
  /// Throws an InputError unless `object` is a rectangular array of real numbers.
  explicit ArrayBuffer(nb::handle object);
  ArrayBuffer(const ArrayBuffer&) = delete;
  ArrayBuffer& operator=(const ArrayBuffer&) = delete;
  ~ArrayBuffer() { PyBuffer_Release(&buffer_); }

  [[nodiscard]] const ArrayView& get_view() const { return view_; }

 private:
  bool try_acquire(nb::handle object);

  Py_buffer buffer_{};
  ArrayView view_;
};

/// Whether `object` is a NumPy array whose elements are not Python objects.
bool is_dense_array(nb::handle object);

/// Returns the name of the type of `object`, for error messages.
std::string get_type_name(nb::handle object);

// These return a NumPy array that owns the moved values. It has one axis if `shape` is empty.
nb::object to_numpy(DoubleVector values, std::vector<size_t> shape = {});
nb::object to_numpy(Int64Vector values, std::vector<size_t> shape = {});
nb::object to_numpy(Matrix matrix);

}  // namespace ballast::python
