#pragma once

#include <ballast/regions/shapes/shape.hpp>

#include <memory>

namespace ballast {

struct LinearFilter;

/// A closed interval of relative time, which is 0 at the first step of a series and 1 at the last.
struct TimeWindow {
  double begin = 0;
  double end = 1;

  bool operator==(const TimeWindow&) const = default;
};

/// The points in `window` at which the response of `filter` is at least `threshold`. With one tap
/// it is a half-space of the channel's space, and with several, of a series' delay embedding. It is
/// printed in model coordinates. Its parameters are those of the filter, the window, and the
/// threshold.
struct HalfSpace {
  static constexpr const char* name = "half_space";

  std::shared_ptr<const LinearFilter> filter;  ///< not null; many half-spaces share one
  TimeWindow window;
  double threshold = 0;

  bool operator==(const HalfSpace& other) const;

  [[nodiscard]] DoubleVector get_parameters() const;
  static std::optional<HalfSpace> from_parameters(std::span<const double> parameters,
                                                  size_t dimension);
  static MassKernel make_mass_kernel(std::span<const ShapeColumn<HalfSpace>> batch,
                                     const CoordinateTransform& transform);
  void apply_membership(const Measure& measure, size_t first_index,
                        std::span<double> weights) const;
  [[nodiscard]] std::string format(const RuleFormatter& formatter) const;
  void describe(const RuleFormatter& formatter, RegionDescription& description) const;
  NumberGroups list_number_groups();

  // The counterparts of `make_mass_kernel` and `apply_membership` for `Weighting::excess`.
  static MassKernel make_excess_kernel(std::span<const ShapeColumn<HalfSpace>> batch,
                                       const CoordinateTransform& transform);
  void apply_excess(const Measure& measure, size_t first_index, std::span<double> weights) const;

  void convert_to_model(const RuleFormatter& formatter, double direction);
  void perturb(Random& random);
};

}  // namespace ballast
