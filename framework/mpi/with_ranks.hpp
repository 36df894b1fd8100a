#pragma once

#include <ballast/parallel/communicator.hpp>

namespace ballast {

/// Initialises MPI if a launcher started several ranks, divides the cores among them, and calls
/// `work`. Prints any exception once, and returns the exit status of the program. A program that
/// initialises MPI itself uses `Communicator::world()` instead.
int with_ranks(const std::function<void(const Communicator& communicator)>& work);

}  // namespace ballast
