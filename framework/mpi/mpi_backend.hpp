#pragma once

namespace ballast {

/// Returns whether MPI is initialised and not finalised. `Communicator::world()` then uses it.
bool is_mpi_active();

}  // namespace ballast
