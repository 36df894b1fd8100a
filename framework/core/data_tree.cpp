#include <ballast/core/data_tree.hpp>
#include <ballast/core/error.hpp>

#include <algorithm>

namespace ballast {
namespace {

[[noreturn]] void throw_corrupt_entry(const std::string& name, std::string_view cause) {
  throw InputError("'{}' {}: the file is corrupt, or was not written by Ballast", name, cause);
}

template <class Value>
const Value& get_entry(const std::map<std::string, Value>& entries, const std::string& name) {
  const auto found = entries.find(name);
  if (found == entries.end()) throw_corrupt_entry(name, "is missing");
  return found->second;
}

template <class Expected, class Variant>
const Expected& get_alternative(const Variant& value, const std::string& name) {
  const auto* alternative = std::get_if<Expected>(&value);
  if (alternative == nullptr) throw_corrupt_entry(name, "has the wrong type");
  return *alternative;
}

}  // namespace

size_t Array::size() const {
  return std::visit([](const auto& elements) { return elements.size(); }, values);
}

double DataTree::get_double(const std::string& name) const {
  return get_alternative<double>(get_entry(attributes, name), name);
}

std::int64_t DataTree::get_int64(const std::string& name) const {
  return get_alternative<std::int64_t>(get_entry(attributes, name), name);
}

const std::string& DataTree::get_string(const std::string& name) const {
  return get_alternative<std::string>(get_entry(attributes, name), name);
}

const DoubleVector& DataTree::get_doubles(const std::string& name) const {
  return get_alternative<DoubleVector>(get_entry(arrays, name).values, name);
}

const Int64Vector& DataTree::get_int64s(const std::string& name) const {
  return get_alternative<Int64Vector>(get_entry(arrays, name).values, name);
}

const StringVector& DataTree::get_strings(const std::string& name) const {
  return get_alternative<StringVector>(get_entry(arrays, name).values, name);
}

const DataTree& DataTree::get_group(const std::string& name) const {
  return get_entry(groups, name);
}

const DoubleVector& DataTree::get_doubles(const std::string& name, size_t expected_size) const {
  const DoubleVector& values = get_doubles(name);
  if (values.size() != expected_size)
    throw_corrupt_entry(name,
                        fmt::format("has {} elements, expected {}", values.size(), expected_size));
  return values;
}

std::vector<size_t> DataTree::get_indices(const std::string& name, size_t expected_size,
                                          size_t bound) const {
  const Int64Vector& values = get_int64s(name);
  if (values.size() != expected_size)
    throw_corrupt_entry(name,
                        fmt::format("has {} elements, expected {}", values.size(), expected_size));
  const auto is_out_of_range = [&](auto value) {
    return value < 0 || std::cmp_greater_equal(value, bound);
  };
  if (std::ranges::any_of(values, is_out_of_range))
    throw_corrupt_entry(name, fmt::format("is out of range [0, {})", bound));
  return {values.begin(), values.end()};
}

}  // namespace ballast
