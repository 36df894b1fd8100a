#include "arrays.hpp"

#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>

#include <nanobind/ndarray.h>

#include <cstring>

namespace ballast::python {
namespace {

constexpr std::string_view type_codes = "df?bBhHiIlLqQ";

// Calls `function` with a value of the C++ type of `type_code`.
template <class Function>
void dispatch_type_code(char type_code, const Function& function) {
  // clang-format off
  switch (type_code) {
    case 'd': return function(double{});
    case 'f': return function(float{});
    case 'b': return function(std::int8_t{});
    case '?': case 'B': return function(std::uint8_t{});
    case 'h': return function(std::int16_t{});
    case 'H': return function(std::uint16_t{});
    case 'i': return function(std::int32_t{});
    case 'I': return function(std::uint32_t{});
    case 'l': case 'q': return function(std::int64_t{});
    default: return function(std::uint64_t{});
  }
  // clang-format on
  static_assert(sizeof(long) == sizeof(std::int64_t));
}

template <class Source, class Target>
Target* copy_axis(const ArrayView& view, const std::byte* data, size_t axis, Target* output) {
  const size_t extent = view.shape[axis];
  const std::ptrdiff_t stride = view.strides[axis];
  if (axis + 1 < view.axis_count) {
    for (size_t i = 0; i < extent; ++i, data += stride)
      output = copy_axis<Source>(view, data, axis + 1, output);
    return output;
  }
  for (size_t i = 0; i < extent; ++i, data += stride) {
    Source value;
    std::memcpy(&value, data, sizeof(value));  // the element may be unaligned
    *output++ =
        static_cast<Target>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
  return output;
}

// Returns an array of one axis if `view` is contiguous in row-major order, and otherwise `view`.
ArrayView try_flatten(const ArrayView& view, std::ptrdiff_t element_size) {
  std::ptrdiff_t expected_stride = element_size;
  for (size_t axis = view.axis_count; axis-- > 0;) {
    if (view.strides[axis] != expected_stride) return view;
    expected_stride *= static_cast<std::ptrdiff_t>(view.shape[axis]);
  }
  return {view.data, view.type_code, 1, {view.get_element_count()}, {element_size}};
}

template <class Target>
std::vector<Target> copy_elements(const ArrayView& view) {
  std::vector<Target> values(view.get_element_count());
  if (values.empty()) return values;
  dispatch_type_code(view.type_code, [&]<class Source>(Source /*value*/) {
    copy_axis<Source>(try_flatten(view, sizeof(Source)), view.data, 0, values.data());
  });
  return values;
}

bool is_exact_ndarray(nb::handle object) {
  // The GIL protects this variable. An initialiser would hold a second lock during the import.
  static nb::handle ndarray_type;
  if (!ndarray_type.is_valid())
    ndarray_type = nb::object(nb::module_::import_("numpy").attr("ndarray")).release();
  return object.type().is(ndarray_type);
}

// Returns an ndarray in a format that ArrayView supports. An integer type is preserved.
nb::object convert_to_native_array(nb::handle object) {
  const auto numpy = nb::module_::import_("numpy");
  try {
    if (nb::cast<bool>(numpy.attr("ma").attr("is_masked")(object)))
      throw InputError("the array has masked values; fill or remove them");
    const nb::object array = numpy.attr("asarray")(object);
    const auto dtype_kind = nb::cast<std::string>(array.attr("dtype").attr("kind"));
    if (nb::cast<size_t>(array.attr("ndim")) == 0)
      throw InputError("expected an array of real numbers, got {}", get_type_name(object));
    if (!std::string_view("biufO").contains(dtype_kind)) {
      throw InputError("expected an array of real numbers, got dtype {}",
                       nb::cast<std::string>(array.attr("dtype").attr("name")));
    }
    // NumPy exports no buffer in a native format for an unaligned array.
    const bool is_integer = dtype_kind == "i" || dtype_kind == "u";
    const nb::object dtype =
        is_integer ? nb::object(array.attr("dtype").attr("char")) : nb::object(nb::str("float64"));
    return numpy.attr("require")(array, dtype, "A");
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_TypeError) &&
        !error.matches(PyExc_OverflowError))
      throw;
    throw InputError("expected a rectangular array of real numbers: {}",
                     nb::str(error.value()).c_str());
  }
}

template <class T>
nb::object make_owning_array(std::vector<T> values, std::vector<size_t> shape) {
  if (shape.empty()) shape = {values.size()};
  values.reserve(1);  // so that the data pointer is not null
  auto storage = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(
      storage.get(), [](void* pointer) noexcept { delete static_cast<std::vector<T>*>(pointer); });
  T* const data = storage.release()->data();
  return nb::cast(nb::ndarray<nb::numpy, T>(data, shape.size(), shape.data(), owner));
}

}  // namespace

size_t ArrayView::get_element_count() const {
  size_t count = 1;
  for (const size_t extent : get_shape()) count *= extent;
  return count;
}

ArrayView ArrayView::get_subarray(size_t index) const {
  ArrayView subarray = get_slice(index, index + 1);
  std::shift_left(subarray.shape.begin(), subarray.shape.end(), 1);
  std::shift_left(subarray.strides.begin(), subarray.strides.end(), 1);
  --subarray.axis_count;
  return subarray;
}

ArrayView ArrayView::get_slice(size_t begin, size_t end) const {
  ArrayView slice = *this;
  slice.data += static_cast<std::ptrdiff_t>(begin) * strides[0];
  slice.shape[0] = end - begin;
  return slice;
}

DoubleVector ArrayView::to_doubles() const { return copy_elements<double>(*this); }

Int64Vector ArrayView::to_int64s() const { return copy_elements<std::int64_t>(*this); }

void ArrayView::throw_invalid_shape(std::string_view expected) const {
  if (axis_count == 0) throw InputError("expected {}, got a number", expected);
  StringVector extents;
  for (const size_t extent : get_shape()) extents.push_back(std::to_string(extent));
  throw InputError("expected {}, got an array of shape ({}{})", expected, join(extents),
                   axis_count == 1 ? "," : "");
}

ArrayBuffer::ArrayBuffer(nb::handle object) {
  // A subclass may have a mask, which its buffer omits.
  if (is_exact_ndarray(object) && try_acquire(object)) return;
  const nb::object array = convert_to_native_array(object);
  if (try_acquire(array)) return;
  throw InputError("expected an array with at most {} axes, got {}", ArrayView::max_axis_count,
                   nb::cast<size_t>(array.attr("ndim")));
}

bool ArrayBuffer::try_acquire(nb::handle object) {
  if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  const std::string_view format = buffer_.format;
  const auto axis_count = static_cast<size_t>(buffer_.ndim);
  if (format.size() != 1 || !type_codes.contains(format) ||
      axis_count > ArrayView::max_axis_count) {
    PyBuffer_Release(&buffer_);
    return false;
  }
  view_ = {static_cast<const std::byte*>(buffer_.buf), format.front(), axis_count};
  std::copy_n(buffer_.shape, axis_count, view_.shape.begin());
  std::copy_n(buffer_.strides, axis_count, view_.strides.begin());
  return true;
}

bool is_dense_array(nb::handle object) {
  return is_exact_ndarray(object) && !nb::cast<bool>(object.attr("dtype").attr("hasobject"));
}

std::string get_type_name(nb::handle object) { return nb::inst_name(object).c_str(); }

nb::object to_numpy(DoubleVector values, std::vector<size_t> shape) {
  return make_owning_array(std::move(values), std::move(shape));
}

nb::object to_numpy(Int64Vector values, std::vector<size_t> shape) {
  return make_owning_array(std::move(values), std::move(shape));
}

nb::object to_numpy(Matrix matrix) {
  return to_numpy(std::move(matrix.values), {matrix.row_count, matrix.column_count});
}

}  // namespace ballast::python
