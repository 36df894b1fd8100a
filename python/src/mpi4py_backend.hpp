#pragma once

#include <ballast/parallel/communicator.hpp>

#include "bindings.hpp"

#include <cstdint>

namespace ballast::python {

/// Calls its argument, a collective, with the GIL and on the thread that may use MPI.
using CollectiveRunner = std::function<void(const std::function<void()>&)>;

/// The state of a rank's computation. It is `ready` for its next collective, or for its end.
enum class RankStatus : std::uint8_t { ready, busy, interrupted, failed };

/// Returns the greatest `local_status` of all ranks of `comm`. Collective; requires the GIL.
RankStatus exchange_status(nb::handle comm, RankStatus local_status);

/// Returns a backend that calls the buffer methods of the mpi4py communicator `comm`, so that the
/// module links no MPI library. `comm` must outlive it. Called without the GIL.
std::shared_ptr<Backend> make_mpi4py_backend(nb::handle comm, CollectiveRunner run_collective);

/// Returns this rank's share of the cores that it may run on, and at least 1. Collective.
size_t compute_default_rank_threads(const Communicator& communicator);

}  // namespace ballast::python
