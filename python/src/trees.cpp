#include "trees.hpp"

#include <ballast/core/error.hpp>

#include "arrays.hpp"

namespace ballast::python {
namespace {

nb::list convert_strings(std::span<const std::string> strings) {
  nb::list list;
  for (const std::string& text : strings) list.append(decode_string(text));
  return list;
}

Attribute parse_attribute(nb::handle value) {
  if (nb::isinstance<nb::str>(value)) return encode_string(value);
  if (std::int64_t integer = 0; nb::try_cast(value, integer, /*convert=*/false)) return integer;
  if (double number = 0; nb::try_cast(value, number)) return number;
  throw InputError("expected a number or a string, got {}", get_type_name(value));
}

Array parse_array(nb::handle value) {
  if (nb::isinstance<nb::list>(value)) {
    StringVector strings;
    size_t column_count = 0;
    for (const nb::handle row : value) {
      if (nb::isinstance<nb::list>(row)) {
        column_count = nb::len(row);
        for (const nb::handle text : row) strings.push_back(encode_string(text));
      } else {
        strings.push_back(encode_string(row));
      }
    }
    return {std::move(strings), column_count};
  }
  const ArrayBuffer buffer(value);
  const ArrayView& view = buffer.get_view();
  if (view.axis_count != 1 && view.axis_count != 2) view.throw_invalid_shape("1 or 2 axes");
  const size_t column_count = view.axis_count == 2 ? view.shape[1] : 0;
  if (view.has_integer_type()) return {view.to_int64s(), column_count};
  return {view.to_doubles(), column_count};
}

template <class Parser>
auto parse_section(nb::handle tree, const char* section_name, const Parser& parse_entry) {
  nb::dict section;
  if (!nb::isinstance<nb::dict>(tree) || !nb::try_cast(tree.attr("get")(section_name), section))
    throw InputError("expected a dict with a dict under the key '{}'", section_name);
  std::map<std::string, decltype(parse_entry(tree))> entries;
  for (const auto [key, value] : section) {
    const std::string name = encode_string(key);
    entries[name] = run_with_error_context([&] { return std::string_view(name); },
                                           [&] { return parse_entry(value); });
  }
  return entries;
}

DataTree parse_subtree(nb::handle tree, size_t depth) {
  constexpr size_t max_depth = 32;
  if (depth > max_depth) throw InputError("the tree is nested deeper than {} levels", max_depth);
  return {parse_section(tree, "attributes", parse_attribute),
          parse_section(tree, "arrays", parse_array),
          parse_section(tree, "groups",
                        [&](nb::handle group) { return parse_subtree(group, depth + 1); })};
}

}  // namespace

nb::str decode_string(const std::string& text) {
  PyObject* const result = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
  if (result == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(result);
}

std::string encode_string(nb::handle text) {
  if (std::string utf8; nb::try_cast(text, utf8)) return utf8;
  if (!nb::isinstance<nb::str>(text))
    throw InputError("expected a string, got {}", get_type_name(text));
  const nb::bytes bytes(text.attr("encode")("utf-8", "surrogateescape"));
  return {bytes.c_str(), bytes.size()};
}

nb::dict to_python(const std::map<std::string, Attribute>& attributes) {
  nb::dict result;
  for (const auto& [name, value] : attributes) {
    if (const auto* text = std::get_if<std::string>(&value)) {
      result[decode_string(name)] = decode_string(*text);
    } else {
      result[decode_string(name)] = std::visit([](const auto& x) { return nb::cast(x); }, value);
    }
  }
  return result;
}

nb::object to_python(Array array) {
  std::vector<size_t> shape;
  if (array.column_count > 0) shape = {array.size() / array.column_count, array.column_count};
  if (auto* doubles = std::get_if<DoubleVector>(&array.values))
    return to_numpy(std::move(*doubles), shape);
  if (auto* integers = std::get_if<Int64Vector>(&array.values))
    return to_numpy(std::move(*integers), shape);
  const std::span<const std::string> strings = std::get<StringVector>(array.values);
  if (shape.empty()) return convert_strings(strings);
  nb::list rows;
  for (size_t row = 0; row < shape[0]; ++row)
    rows.append(convert_strings(strings.subspan(row * shape[1], shape[1])));
  return rows;
}

nb::dict to_python(DataTree tree) {
  nb::dict arrays;
  for (auto& [name, array] : tree.arrays) arrays[decode_string(name)] = to_python(std::move(array));
  nb::dict groups;
  for (auto& [name, group] : tree.groups) groups[decode_string(name)] = to_python(std::move(group));
  nb::dict result;
  result["attributes"] = to_python(tree.attributes);
  result["arrays"] = arrays;
  result["groups"] = groups;
  return result;
}

DataTree parse_tree(nb::handle tree) { return parse_subtree(tree, 0); }

}  // namespace ballast::python
