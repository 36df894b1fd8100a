#pragma once

#include <ballast/core/random.hpp>
#include <ballast/measure/channel.hpp>
#include <ballast/measure/measure.hpp>
#include <ballast/regions/region.hpp>

namespace ballast {

/// The maximum number of classes in a figure.
inline constexpr size_t max_drawn_class_count = 16;

/// Adds up to `max_point_count` finite points of `measure` to `sample`, reweighted so that the mass
/// of any region is unbiased. In a diagram the inclusion probability grows with persistence, which
/// keeps the few long bars that a uniform sample would miss.
void add_sample(Measure& sample, const Measure& measure, Kind kind, size_t max_point_count,
                Seed seed);

/// Returns a weighted sample of the points of `measure` that are within the bounds of `region` on
/// all axes other than `axes`, projected onto `axes` and with the weighting of `region`. Each of
/// three strata has up to `max_point_count` points: inside the region's bounds, near them, and far
/// from them. A rare population in the region is therefore kept.
Measure sample_near_region(const Measure& measure, Kind kind, const Region& region,
                           std::span<const size_t> axes, size_t max_point_count, Seed seed);

}  // namespace ballast
