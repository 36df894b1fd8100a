#pragma once

#include <ballast/core/random.hpp>
#include <ballast/measure/measure.hpp>

// Random point clouds, as counting measures.
namespace ballast {

/// Samples an orbit of the linked twist map, starting from a uniform point of the unit square:
/// x += rate y (1 - y), then y += rate x (1 - x), both modulo 1.
Measure sample_orbit(size_t point_count, double rate, Random& random);

/// Samples points uniformly on the sphere of `radius` centred at the origin of R^3.
Measure sample_sphere(size_t point_count, double radius, Random& random);

/// Samples points uniformly by area on the torus around the z axis with major radius `radius` and
/// minor radius `tube_radius`.
Measure sample_torus(size_t point_count, double radius, double tube_radius, Random& random);

/// Samples a Poisson process with `mean_point_count` expected points on the disc of `radius`
/// centred at the origin.
Measure sample_poisson(double mean_point_count, double radius, Random& random);

/// Samples the Ginibre process, a repulsive point process, with `mean_point_count` expected points
/// on the disc of `radius` centred at the origin.
Measure sample_ginibre(double mean_point_count, double radius, Random& random);

/// Samples points in the unit cube. Each coordinate x has the density 1 + `tilt` (2x - 1).
Measure sample_cube(size_t point_count, size_t dimension, double tilt, Random& random);

/// Adds zero-mean Gaussian noise with standard deviation `stddev` to each coordinate.
void add_noise(Measure& measure, double stddev, Random& random);

}  // namespace ballast
