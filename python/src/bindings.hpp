#pragma once

// Python.h must precede the standard headers, and a type's caster must be visible in every file.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

// The module ballast._core. python/ballast/_core.pyi documents its interface.
namespace ballast::python {

namespace nb = nanobind;
using namespace nb::literals;

// Each is defined in the file that is named after it.
void bind_config(nb::module_& module);
void bind_context(nb::module_& module);
void bind_sample(nb::module_& module);
void bind_hdf5(nb::module_& module);
void bind_models(nb::module_& module);
void bind_transformers(nb::module_& module);
void bind_analyses(nb::module_& module);
void bind_unsupervised(nb::module_& module);

}  // namespace ballast::python
