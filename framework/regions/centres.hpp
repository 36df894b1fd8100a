#pragma once

#include <ballast/core/random.hpp>
#include <ballast/regions/coordinate_transform.hpp>

namespace ballast {

/// Returns up to `centre_count` centres by Lloyd's algorithm with k-means++ initialisation, which
/// covers both the sparse tail and the dense part of a diagram. The points of `sample` must be
/// finite; their weights are ignored.
std::vector<DoubleVector> run_k_means(const Measure& sample, const CoordinateTransform& transform,
                                      size_t centre_count, Seed seed);

/// Returns the cell centres of the finest regular grid over `sample` with at most `centre_count`
/// cells. If two cells per axis exceed that limit, returns a random sample of those cells.
std::vector<DoubleVector> make_grid_centres(const Measure& sample, size_t centre_count, Seed seed);

/// The centres in one shell of a sample (see `split_into_shells`).
struct ShellCentres {
  std::vector<DoubleVector> centres;
  Measure enclosed_points;  ///< this shell and all inner shells; determines the radii
};

enum class CentreLayout { k_means, grid };

/// Returns up to `centre_count` centres by shell, inliers first. Outliers get up to a quarter of
/// the centres, by k-means: they may be signal, as long bars are, but must not coarsen the regions
/// among the inliers.
std::vector<ShellCentres> select_centres(const Measure& sample,
                                         const CoordinateTransform& transform, CentreLayout layout,
                                         size_t centre_count, Seed seed);

/// Returns all `level_count`^`axis_count` tuples of integers in [0, `level_count`), or
/// `max_tuple_count` random tuples if there are more than that.
std::vector<std::vector<size_t>> make_level_tuples(size_t level_count, size_t axis_count,
                                                   size_t max_tuple_count, Seed seed);

}  // namespace ballast
