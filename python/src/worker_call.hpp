#pragma once

#include "context.hpp"

namespace ballast::python {

/// Runs `computation` on a worker thread. The calling thread meanwhile handles signals, progress
/// callbacks and MPI calls. Some steps, such as the filtration of one item, have no safe point, so
/// after an interrupt it throws at once and leaves the worker to stop by itself. With a
/// communicator, all ranks then throw. Requires the GIL.
void run_on_worker(const PythonContext& python_context, Computation computation);

}  // namespace ballast::python
