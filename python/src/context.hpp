#pragma once

#include <ballast/parallel/context.hpp>

#include "bindings.hpp"

namespace ballast::python {

/// The Python class Context, from which each call makes its own `ballast::Context`.
struct PythonContext {
  size_t thread_count = 0;
  nb::object on_progress;  ///< a callable, or None
  nb::object comm;         ///< an mpi4py communicator of several ranks, or None
  /// The computation is known to end soon, so it need not be interruptible.
  bool is_short = false;
};

using Computation = std::function<void(const Context&)>;

/// Calls `computation` without the GIL. After Ctrl-C, this function may throw while `computation`
/// is still running on another thread, so it must own all its data and refer to no Python object.
void run_computation(const PythonContext& python_context, Computation computation);

/// Returns `function(context)`, through `run_computation`. `function` must capture by value.
template <class Function>
auto compute(const PythonContext& python_context, Function function) {
  using Result = std::invoke_result_t<const Function&, const Context&>;
  const auto result = std::make_shared<std::unique_ptr<Result>>();
  run_computation(python_context, [result, function = std::move(function)](const Context& context) {
    *result = std::make_unique<Result>(function(context));
  });
  return std::move(**result);
}

}  // namespace ballast::python
