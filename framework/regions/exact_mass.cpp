#include <ballast/regions/exact_mass.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace ballast {
namespace {

// A half-space needs all points at once, because its filter reads the neighbouring steps.
double compute_half_space_mass(const HalfSpace& shape, Weighting weighting, Kind kind,
                               const Measure& measure) {
  DoubleVector weights = apply_weighting(measure, kind, weighting);
  if (weighting == Weighting::excess) {
    shape.apply_excess(measure, 0, weights);
  } else {
    shape.apply_membership(measure, 0, weights);
  }
  return std::ranges::fold_left(weights, 0.0, std::plus());
}

}  // namespace

double compute_exact_mass(const Region& region, Kind kind, const Measure& measure) {
  if (const auto* half_space = std::get_if<HalfSpace>(&region.shape))
    return compute_half_space_mass(*half_space, region.weighting, kind, measure);
  constexpr size_t block_size = 256;
  std::array<double, block_size> block{};
  // Independent partial sums, so that the additions are vectorised.
  std::array<double, 8> sums{};
  for (size_t first_index = 0; first_index < measure.size(); first_index += block_size) {
    const std::span weights(block.data(), std::min(block_size, measure.size() - first_index));
    std::copy_n(&measure.weights[first_index], weights.size(), weights.begin());
    std::ranges::fill(std::span(block).subspan(weights.size()), 0);
    for (size_t i = 0; region.weighting == Weighting::persistence && i < weights.size(); ++i) {
      const auto point = measure.get_point(first_index + i);
      const double persistence = std::abs(point[1] - (kind == Kind::diagram ? point[0] : 0));
      weights[i] *= std::isfinite(persistence) ? persistence : 0;
    }
    std::visit([&](const auto& shape) { shape.apply_membership(measure, first_index, weights); },
               region.shape);
    for (size_t i = 0; i < weights.size(); i += sums.size()) {
      for (size_t lane = 0; lane < sums.size(); ++lane) sums[lane] += block[i + lane];
    }
  }
  const double mass = std::ranges::fold_left(sums, 0.0, std::plus());
  return region.weighting == Weighting::share && mass > 0 ? mass / measure.compute_mass() : mass;
}

}  // namespace ballast
