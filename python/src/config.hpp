#pragma once

#include <ballast/config/config_node.hpp>

#include "bindings.hpp"

namespace ballast::python {

/// Converts a resolved `config` to None, bool, int, float, str, list and dict.
nb::object to_python(const ConfigNode& config);

}  // namespace ballast::python
