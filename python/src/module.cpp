#include <ballast/analysis/declarations.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/random.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/core/version.hpp>

#include "bindings.hpp"

#include <system_error>

namespace ballast::python {
namespace {

void translate_exception(const std::exception_ptr& exception, void* /*payload*/) {
  const auto set_error = [](PyObject* type, const std::exception& error) {
    PyErr_SetString(type, replace_invalid_utf8(error.what()).c_str());
  };
  try {
    std::rethrow_exception(exception);
  } catch (const MissingDataError& error) {
    set_error(PyExc_FileNotFoundError, error);
  } catch (const InputError& error) {
    set_error(PyExc_ValueError, error);
  } catch (const Interrupted& error) {
    set_error(PyExc_KeyboardInterrupt, error);
  } catch (const std::system_error& error) {
    set_error(PyExc_OSError, error);
  }
}

void bind_module(nb::module_& module) {
  // Objects that a daemon thread or a traceback holds at exit are not leaks.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_exception);
  module.attr("__version__") = get_version();
  module.attr("DEFAULT_SEED") = default_seed;
  module.attr("DEFAULT_PERMUTATION_COUNT") = default_permutation_count;
  bind_config(module);
  bind_context(module);
  bind_sample(module);
  bind_hdf5(module);
  bind_models(module);
  bind_transformers(module);
  bind_analyses(module);
  bind_unsupervised(module);
}

}  // namespace
}  // namespace ballast::python

// NOLINTNEXTLINE(performance-unnecessary-value-param): nanobind declares the parameter
NB_MODULE(_core, module) { ballast::python::bind_module(module); }
