#pragma once

#include <ballast/api/gate_dimension.hpp>
#include <ballast/measure/point_filter.hpp>

namespace ballast {

/// Collects the XML of one gate, and of the transformations that it declares.
///
/// Gating-ML excludes the maximum of a range, where Ballast includes every boundary. Ranges and
/// polygons are therefore widened, beyond the rounding error of a reader's transformation.
class GateBuilder {
 public:
  /// `parent_id` is empty for a gate on all events.
  GateBuilder(std::string id, std::string parent_id)
      : id_(std::move(id)), parent_id_(std::move(parent_id)) {}

  /// Adds a side of a rectangle. `low` and `high` are in the units of the input data.
  void add_range(const GateDimension& dimension, double low, double high);
  // The arguments of the next three methods are coordinates on the axes, on which the declared
  // scales must be affine. Those of a ratio must be the identity.
  void add_ratio(const GateDimension& numerator, const GateDimension& denominator, double low,
                 double high);
  void add_polygon(const GateDimension& x, const GateDimension& y,
                   std::span<const PointFilter::Vertex> vertices);
  void add_ball(std::span<const GateDimension> dimensions, std::span<const double> centre,
                double radius);

  /// Returns the XML of the gate, which is an `element` such as "RectangleGate".
  [[nodiscard]] std::string format_gate(const std::string& element,
                                        const std::string& description) const;

 private:
  std::string declare_transformation(const std::string& element);
  void add_dimension(const GateDimension& dimension, std::string attributes);
  void add_dimension_element(bool is_compensated, const std::string& attributes,
                             const std::string& child);
  void add_line(const std::string& line) { body_ += "    " + line + '\n'; }

  std::string id_;
  std::string parent_id_;
  StringVector transformations_;
  std::string body_;
};

}  // namespace ballast
