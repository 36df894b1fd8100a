#include <ballast/core/string_utils.hpp>
#include <ballast/regions/rule_formatter.hpp>
#include <ballast/regions/shapes/box.hpp>
#include <ballast/regions/summed_area_table.hpp>

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numeric>

namespace ballast {
namespace {

struct BoxKernel {
  PackedBoxes boxes;
  std::optional<SummedAreaTable> summed_area_table;
  std::vector<size_t> columns;

  void operator()(const PackedPoints& points, const Measure& /*next_measure*/,
                  std::span<float> masses) const {
    thread_local std::vector<std::int64_t> storage;
    storage.assign(columns.size(), 0);
    const std::span weights = storage;
    if (summed_area_table && summed_area_table->is_faster_than_scan(points.size)) {
      summed_area_table->sum_weights(points, weights);
    } else {
      sum_box_weights(points, boxes, weights);
    }
    for (size_t i = 0; i < columns.size(); ++i) masses[columns[i]] = points.to_mass(weights[i]);
  }
};

std::string format_interval(const RuleFormatter& formatter, const Interval& side) {
  const bool is_diagram_channel = is_diagram(formatter.channel.kind);
  const std::string& axis = formatter.channel.axes[side.axis];
  const std::string name = !is_diagram_channel ? axis
                           : axis == "birth"   ? "born"
                           : axis == "death"   ? "dying"
                                               : "with " + axis;
  if (side.low == infinity) return "with an infinite death";
  if (side.low == -infinity)
    return fmt::format("{} {} {}", name, is_diagram_channel ? "at or below" : "<=", side.high);
  if (side.high == infinity)
    return fmt::format("{} {} {}", name, is_diagram_channel ? "at or above" : ">=", side.low);
  return fmt::format("{} in [{}, {}]", name, side.low, side.high);
}

// Returns the minimum x at which the increasing `function` reaches `target`, by bisection over all
// doubles.
double invert_increasing(const std::function<double(double)>& function, double target) {
  const auto to_double = [](std::int64_t ordinal) {
    return ordinal < 0 ? -std::bit_cast<double>(-ordinal) : std::bit_cast<double>(ordinal);
  };
  auto high = std::bit_cast<std::int64_t>(infinity);
  for (std::int64_t low = -high; low < high;) {
    const std::int64_t middle = std::midpoint(low, high);
    if (function(to_double(middle)) >= target) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return to_double(high);
}

// Converts a printed `bound` to the model's coordinates, shifted by its rounding error in
// `direction`.
double to_model_bound(const RuleFormatter::Axis& axis, double bound, double direction) {
  const auto& to_data_units = axis.to_data_units;
  if (!std::isfinite(bound) || to_data_units(bound) == bound) return bound;
  const double magnitude = std::abs(bound) + std::abs(to_data_units(0));
  return invert_increasing(to_data_units, bound + direction * boundary_tolerance * magnitude);
}

}  // namespace

DoubleVector Box::get_parameters() const {
  DoubleVector parameters;
  for (const Interval& interval : intervals) {
    parameters.insert(parameters.end(),
                      {static_cast<double>(interval.axis), interval.low, interval.high});
  }
  return parameters;
}

std::optional<Box> Box::from_parameters(std::span<const double> parameters, size_t dimension) {
  if (parameters.size() % 3 != 0) return std::nullopt;
  Box box;
  for (size_t i = 0; i < parameters.size(); i += 3) {
    if (parameters[i] < 0 || parameters[i] >= static_cast<double>(dimension)) return std::nullopt;
    box.intervals.push_back(
        {static_cast<size_t>(parameters[i]), parameters[i + 1], parameters[i + 2]});
  }
  return box;
}

MassKernel Box::make_mass_kernel(std::span<const ShapeColumn<Box>> batch,
                                 const CoordinateTransform& transform) {
  BoxKernel kernel;
  for (const auto& [box, column] : batch) {
    for (const auto& [axis, low, high] : box->intervals) {
      kernel.boxes.intervals.push_back({checked_cast<std::uint32_t>(axis),
                                        transform.apply(axis, low), transform.apply(axis, high)});
    }
    kernel.boxes.offsets.push_back(kernel.boxes.intervals.size());
    kernel.columns.push_back(column);
  }
  kernel.summed_area_table = SummedAreaTable::from_boxes(kernel.boxes);
  return kernel;
}

void Box::apply_membership(const Measure& measure, size_t first_index,
                           std::span<double> weights) const {
  const size_t stride = measure.dimension;
  for (const auto [axis, low, high] : intervals) {
    const double* const values = &measure.coordinates[first_index * stride + axis];
    for (size_t i = 0; i < weights.size(); ++i) {
      // Two selections without a branch, which the compiler vectorises.
      const double value = values[i * stride];
      const double weight = weights[i];
      const double above_low = value >= low ? weight : 0;
      weights[i] = value <= high ? above_low : 0;
    }
  }
}

std::string Box::format(const RuleFormatter& formatter) const {
  StringVector sides;
  std::string unit;
  for (const Interval& side : intervals) {
    if (!side.is_bounded()) continue;
    sides.push_back(format_interval(formatter, side));
    if (formatter.axes[side.axis].unit.size() > unit.size()) unit = formatter.axes[side.axis].unit;
  }
  if (sides.empty()) return "in all";
  return append_unit(
      is_diagram(formatter.channel.kind) ? join(sides, " ") : "with " + join(sides, " and "), unit);
}

void Box::describe(const RuleFormatter& formatter, RegionDescription& description) const {
  for (size_t axis = 0; axis < formatter.channel.axes.size(); ++axis) {
    if (const Interval side = project(axis); side.is_bounded()) {
      description.bounds.push_back(
          {formatter.channel.axes[axis], side.low, side.high, formatter.axes[axis].unit});
    }
  }
}

NumberGroups Box::list_number_groups() {
  NumberGroups groups;
  for (Interval& side : intervals) {
    for (double* bound : {&side.low, &side.high}) {
      if (std::isfinite(*bound)) groups.emplace_back(bound, 1);
    }
  }
  return groups;
}

void Box::convert_to_printed(const RuleFormatter& formatter) {
  for (Interval& side : intervals) {
    for (double* bound : {&side.low, &side.high}) {
      if (std::isfinite(*bound))
        *bound =
            round_to_digits(formatter.axes[side.axis].to_data_units(*bound), max_printed_digits);
    }
  }
}

void Box::convert_to_model(const RuleFormatter& formatter, double direction) {
  for (auto& [axis, low, high] : intervals) {
    low = to_model_bound(formatter.axes[axis], low, -direction);
    high = to_model_bound(formatter.axes[axis], high, direction);
  }
}

double Box::compute_max_death(bool is_rotated) const {
  return is_rotated ? project(0).high + project(1).high : project(1).high;
}

Interval Box::project(size_t axis) const {
  Interval side{axis};
  for (const Interval& interval : intervals) {
    if (interval.axis == axis)
      side = {axis, std::max(side.low, interval.low), std::min(side.high, interval.high)};
  }
  return side;
}

}  // namespace ballast
