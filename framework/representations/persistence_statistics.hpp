#pragma once

#include <ballast/representations/barcode.hpp>
#include <ballast/representations/sampled_function.hpp>

namespace ballast {

/// Returns 38 statistics of the finite bars, with weights as multiplicities; zeros if there is
/// none.
///
/// For each of the births, deaths, midpoints and lengths: the mean, standard deviation, median,
/// interquartile range, range, and the 10th, 25th, 75th and 90th percentiles. Then the number of
/// bars and their entropy. A percentile is NumPy's `averaged_inverted_cdf`.
SampledFunction compute_persistence_statistics(const Barcode& barcode);

}  // namespace ballast
