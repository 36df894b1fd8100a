#pragma once

#include <ballast/core/random.hpp>
#include <ballast/representations/barcode.hpp>

namespace ballast {

struct FrechetMeanEstimate {
  Measure diagram{2};  ///< (birth, death), longest bar first
  /// Per barcode: the squared cost of its matching to `diagram`. It is an upper bound on the
  /// squared distance, and equals it if the search has converged exactly.
  DoubleVector squared_costs;
};

/// Minimises the mean squared 2-Wasserstein distance, in the Euclidean norm, to `barcodes` by local
/// search, in an order that `seed` determines. `barcodes` must not be empty, and must have equal
/// numbers of infinite bars. Polls for stop requests.
FrechetMeanEstimate estimate_frechet_mean(Selection<Barcode> barcodes, Seed seed);

/// Returns the default number of searches. Local minima differ most for few bars, where a search is
/// cheap.
size_t choose_frechet_restart_count(Selection<Barcode> barcodes);

}  // namespace ballast
