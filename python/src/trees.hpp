#pragma once

#include <ballast/core/data_tree.hpp>

#include "bindings.hpp"
#include "gil.hpp"

namespace ballast::python {

// Bytes that are not UTF-8, as in some file names, map to lone surrogates and back.
nb::str decode_string(const std::string& text);
std::string encode_string(nb::handle text);

nb::dict to_python(const std::map<std::string, Attribute>& attributes);
/// Returns a NumPy array of numbers, a list of strings, or a list of rows of strings.
nb::object to_python(Array array);
/// Returns a dict with the keys "attributes", "arrays" and "groups".
nb::dict to_python(DataTree tree);
/// The inverse of `to_python`.
DataTree parse_tree(nb::handle tree);

/// Binds `T::to_tree` and `T::from_tree`, and pickling through them.
template <class T>
void bind_tree_conversions(nb::class_<T>& type) {
  const auto serialise = [](const T& self) { return to_python(self.to_tree()); };
  const auto deserialise = [](const nb::dict& tree) {
    DataTree data = parse_tree(tree);
    return run_without_gil([&] { return T::from_tree(std::move(data)); });
  };
  type.def("to_tree", serialise)
      .def_static("from_tree", deserialise, "tree"_a)
      .def("__getstate__", serialise)
      .def("__setstate__",
           [deserialise](T& self, const nb::dict& tree) { new (&self) T(deserialise(tree)); });
}

}  // namespace ballast::python
