#pragma once

#include <ballast/representations/barcode.hpp>
#include <ballast/representations/sampled_function.hpp>

// Vectorisations of a diagram. An empty diagram gives a zero vector of the full length.
namespace ballast {

/// Returns the first `level_count` levels of the landscape, exact at the nodes of `grid`.
SampledFunction compute_grid_landscape(const Barcode& barcode, Grid grid, size_t level_count);

/// Returns an upper bound on the Lp distance, over `grid`, between a grid landscape (or an average
/// of them) and the same levels of the exact landscape. Slopes lie in [-1, 1], so between two nodes
/// the error is bounded by a tent function of height step / 2.
double compute_grid_landscape_error(Grid grid, size_t level_count, double p);

/// Returns the mean of the tent functions of the finite bars, weighted by length^`power`.
SampledFunction compute_silhouette(const Barcode& barcode, Grid grid, double power);

/// Returns, at each node x, the total weight of the bars with birth <= x < death, including
/// infinite bars.
SampledFunction compute_betti_curve(const Barcode& barcode, Grid grid);

/// Returns the alternating sum of the Betti curves: even dimensions minus odd dimensions.
SampledFunction compute_euler_curve(const std::multimap<size_t, Barcode>& barcodes_by_dimension,
                                    Grid grid);

/// Returns the total weight of the finite bars whose length is in each cell of `bins`. Out-of-range
/// lengths are clamped to the first or last cell.
SampledFunction compute_length_histogram(const Barcode& barcode, Grid bins);

/// For each pair of finite bars, takes the minimum of their distance and their distances to the
/// diagonal, in the sup norm. Returns the `length` largest of these values, in decreasing order.
SampledFunction compute_persistence_vector(const Barcode& barcode, size_t length);

/// ATOL vectorisation of any measure: for each centre c, the integral of exp(-|x - c| / s), where s
/// is half the distance to the nearest other centre, or `default_scale` if there is none. Points at
/// infinity contribute 0.
SampledFunction compute_atol(const Measure& measure, const Measure& centres, double default_scale);

}  // namespace ballast
