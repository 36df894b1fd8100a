#include "context.hpp"

#include <ballast/core/error.hpp>

#include "arrays.hpp"
#include "gil.hpp"
#include "worker_call.hpp"

#include <unistd.h>

namespace ballast::python {
namespace {

// Returns the engine's equivalent of `error`, which determines the error of the other ranks.
std::exception_ptr make_engine_error(const nb::python_error& error) {
  if (error.matches(PyExc_KeyboardInterrupt)) return std::make_exception_ptr(Interrupted());
  if (error.matches(PyExc_ValueError) || error.matches(PyExc_TypeError))
    return std::make_exception_ptr(InputError(nb::str(error.value()).c_str()));
  const std::string message = nb::repr(error.value()).c_str();
  if (error.matches(PyExc_FileNotFoundError))
    return std::make_exception_ptr(MissingDataError(message));
  return std::make_exception_ptr(std::runtime_error(message));
}

// Runs `computation` on the calling thread, without communication and without handling signals.
void run_directly(const PythonContext& python_context, const Computation& computation) {
  const bool reports_progress = !python_context.on_progress.is_none();
  const GilRelease gil_release;
  Context context{.thread_count = python_context.thread_count};
  if (reports_progress) {
    context.on_progress = [&](double progress) {
      gil_release.run_with_gil([&] { python_context.on_progress(progress); });
    };
  }
  computation(context);
}

nb::object run_and_sync_errors(const PythonContext& python_context, const nb::callable& function) {
  if (python_context.comm.is_none()) return function();
  const auto sync_error = [&](const std::exception_ptr& error) {
    run_on_worker(python_context, [error](const Context& context) {
      context.communicator.run_and_sync_errors([&] {
        if (error) std::rethrow_exception(error);
      });
    });
  };
  nb::object result;
  try {
    result = function();
  } catch (const nb::python_error& error) {
    try {
      sync_error(make_engine_error(error));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): `error` has the traceback
    }
    throw;
  }
  sync_error(nullptr);
  return result;
}

void construct_context(PythonContext* self, size_t thread_count, nb::object on_progress,
                       nb::object comm, bool is_short) {
  if (!on_progress.is_none() && !nb::isinstance<nb::callable>(on_progress))
    throw InputError("on_progress: expected a callable, got {}", get_type_name(on_progress));
  if (!comm.is_none()) {
    if (!nb::hasattr(comm, "Alltoallv") || nb::cast<bool>(comm.attr("Is_inter")()))
      throw InputError("comm: expected an mpi4py intracommunicator, got {}", get_type_name(comm));
    if (nb::cast<size_t>(comm.attr("Get_size")()) == 1) comm = nb::none();
  }
  new (self) PythonContext{thread_count, std::move(on_progress), std::move(comm), is_short};
}

}  // namespace

void run_computation(const PythonContext& python_context, Computation computation) {
  // Only Python's main thread handles signals.
  if (python_context.comm.is_none() && (python_context.is_short || gettid() != getpid())) {
    run_directly(python_context, computation);
  } else {
    run_on_worker(python_context, std::move(computation));
  }
}

void bind_context(nb::module_& module) {
  ExitGuard::install_handler();
  nb::class_<PythonContext>(module, "Context")
      .def("__init__", construct_context, "thread_count"_a = 0, "on_progress"_a = nb::none(),
           "comm"_a = nb::none(), "is_short"_a = false)
      .def("run_and_sync_errors", run_and_sync_errors, "function"_a);
}

}  // namespace ballast::python
