#pragma once

#include <ballast/core/numeric.hpp>

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace ballast {

using Int64Vector = std::vector<std::int64_t>;
using DoubleVector = std::vector<double>;
using StringVector = std::vector<std::string>;

/// A one-dimensional array or, if `column_count` > 0, a matrix in row-major order.
struct Array {
  std::variant<DoubleVector, Int64Vector, StringVector> values;
  size_t column_count = 0;

  [[nodiscard]] size_t size() const;
  bool operator==(const Array&) const = default;
};

using Attribute = std::variant<double, std::int64_t, std::string>;

/// A tree of named attributes, arrays and groups: the in-memory format in which models and results
/// pass between the numerical code, which does no I/O, and the HDF5 layer. Trees are read from
/// users' files, so the accessors throw an InputError if an entry is missing or has another type.
struct DataTree {
  std::map<std::string, Attribute> attributes;
  std::map<std::string, Array> arrays;
  std::map<std::string, DataTree> groups;

  [[nodiscard]] double get_double(const std::string& name) const;
  [[nodiscard]] std::int64_t get_int64(const std::string& name) const;
  [[nodiscard]] const std::string& get_string(const std::string& name) const;
  [[nodiscard]] const DoubleVector& get_doubles(const std::string& name) const;
  [[nodiscard]] const Int64Vector& get_int64s(const std::string& name) const;
  [[nodiscard]] const StringVector& get_strings(const std::string& name) const;
  [[nodiscard]] const DataTree& get_group(const std::string& name) const;

  /// Returns the array `name`, which must have `expected_size` elements.
  [[nodiscard]] const DoubleVector& get_doubles(const std::string& name,
                                                size_t expected_size) const;
  /// Returns the array `name`, which must have `expected_size` integers, each in [0, `bound`).
  [[nodiscard]] std::vector<size_t> get_indices(const std::string& name, size_t expected_size,
                                                size_t bound) const;

  bool operator==(const DataTree&) const = default;
};

template <class Range>
Array make_int64_array(const Range& values, size_t column_count = 0) {
  return {Int64Vector(values.begin(), values.end()), column_count};
}

}  // namespace ballast
