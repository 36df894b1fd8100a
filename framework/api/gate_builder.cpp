#include <ballast/api/gate_builder.hpp>
#include <ballast/core/markup.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

using GateVertices = std::vector<PointFilter::Vertex>;

std::string format_xml_number(double value) {
  return std::isinf(value) ? (value < 0 ? "-INF" : "INF") : fmt::format("{}", value);
}

std::string format_gate_range(const GateScale& scale, double low, double high) {
  const auto format_bound = [&](double value, double direction) {
    const double scaled = scale.apply(value);
    if (std::isinf(scaled)) return format_xml_number(scaled);
    const double magnitude = std::abs(scaled) + scale.apply(0);
    return format_xml_number(scaled + direction * (1e-13 * magnitude + 1e-30));
  };
  std::string attributes;
  if (low > -infinity || high == infinity)
    attributes += fmt::format(R"( gating:min="{}")", format_bound(low, -1));
  if (high < infinity) attributes += fmt::format(R"( gating:max="{}")", format_bound(high, 1));
  return attributes;
}

std::string format_fcs_dimension(const GateDimension& dimension) {
  return fmt::format(R"(<data-type:fcs-dimension data-type:name="{}"/>)",
                     escape_xml(dimension.parameter));
}

std::string format_gate_coordinate(double value) {
  return fmt::format(R"(<gating:coordinate data-type:value="{}"/>)", value);
}

// Moves every edge of a simple polygon outwards, by 1e-12 of the magnitude of each axis.
GateVertices widen_polygon(const GateVertices& vertices) {
  const size_t count = vertices.size();
  PointFilter::Vertex units{1e-30, 1e-30};
  double signed_area = 0;
  for (size_t i = 0; i < count; ++i) {
    const PointFilter::Vertex& next = vertices[(i + 1) % count];
    signed_area += (vertices[i][0] - next[0]) * (vertices[i][1] + next[1]);
    for (size_t k = 0; k < 2; ++k) units[k] = std::max(units[k], std::abs(next[k]));
  }
  const auto compute_normal = [&](size_t from, size_t to) {
    const double dx = (vertices[to][0] - vertices[from][0]) / units[0];
    const double dy = (vertices[to][1] - vertices[from][1]) / units[1];
    const double length = std::copysign(std::max(std::hypot(dx, dy), 1e-300), signed_area);
    return PointFilter::Vertex{dy / length, -dx / length};
  };
  GateVertices widened = vertices;
  for (size_t i = 0; i < count; ++i) {
    const PointFilter::Vertex before = compute_normal((i + count - 1) % count, i);
    const PointFilter::Vertex after = compute_normal(i, (i + 1) % count);
    const double mitre = std::max(1 + before[0] * after[0] + before[1] * after[1], 1e-6);
    for (size_t k = 0; k < 2; ++k)
      widened[i][k] += 1e-12 * units[k] * (before[k] + after[k]) / mitre;
  }
  return widened;
}

}  // namespace

std::string GateBuilder::declare_transformation(const std::string& element) {
  if (!std::ranges::contains(transformations_, element)) transformations_.push_back(element);
  return fmt::format("{}_transformation_{}", id_,
                     std::ranges::find(transformations_, element) - transformations_.begin() + 1);
}

void GateBuilder::add_dimension_element(bool is_compensated, const std::string& attributes,
                                        const std::string& child) {
  add_line(fmt::format(R"(<gating:dimension gating:compensation-ref="{}"{}>)",
                       is_compensated ? "FCS" : "uncompensated", attributes));
  add_line("  " + child);
  add_line("</gating:dimension>");
}

void GateBuilder::add_dimension(const GateDimension& dimension, std::string attributes) {
  if (!dimension.scale.is_identity()) {
    attributes += fmt::format(R"( gating:transformation-ref="{}")",
                              declare_transformation(dimension.scale.format_element()));
  }
  add_dimension_element(dimension.is_compensated, attributes, format_fcs_dimension(dimension));
}

void GateBuilder::add_range(const GateDimension& dimension, double low, double high) {
  add_dimension(dimension, format_gate_range(dimension.scale, low, high));
}

void GateBuilder::add_ratio(const GateDimension& numerator, const GateDimension& denominator,
                            double low, double high) {
  // fratio is A (x - B) / (y - C).
  const std::string id = declare_transformation(
      fmt::format(R"(<transforms:fratio transforms:A="{}" transforms:B="{}" transforms:C="{}">{}{})"
                  "</transforms:fratio>",
                  denominator.slope / numerator.slope, numerator.offset, denominator.offset,
                  format_fcs_dimension(numerator), format_fcs_dimension(denominator)));
  // Finite bounds exclude a zero denominator, and FlowKit requires both bounds of a ratio.
  constexpr double max_ratio = 1e308;
  add_dimension_element(
      numerator.is_compensated || denominator.is_compensated,
      format_gate_range({}, std::max(low, -max_ratio), std::min(high, max_ratio)),
      fmt::format(R"(<data-type:new-dimension data-type:transformation-ref="{}"/>)", id));
}

void GateBuilder::add_polygon(const GateDimension& x, const GateDimension& y,
                              std::span<const PointFilter::Vertex> vertices) {
  add_dimension(x, "");
  add_dimension(y, "");
  GateVertices scaled(vertices.begin(), vertices.end());
  for (PointFilter::Vertex& vertex : scaled)
    vertex = {x.offset + x.slope * vertex[0], y.offset + y.slope * vertex[1]};
  for (const PointFilter::Vertex& vertex : widen_polygon(scaled)) {
    add_line(fmt::format("<gating:vertex>{}{}</gating:vertex>", format_gate_coordinate(vertex[0]),
                         format_gate_coordinate(vertex[1])));
  }
}

void GateBuilder::add_ball(std::span<const GateDimension> dimensions,
                           std::span<const double> centre, double radius) {
  for (const GateDimension& dimension : dimensions) add_dimension(dimension, "");
  add_line("<gating:mean>");
  for (size_t i = 0; i < dimensions.size(); ++i)
    add_line("  " + format_gate_coordinate(dimensions[i].offset + dimensions[i].slope * centre[i]));
  add_line("</gating:mean>");
  add_line("<gating:covarianceMatrix>");
  for (size_t row = 0; row < dimensions.size(); ++row) {
    const double semi_axis = dimensions[row].slope * radius;
    std::string entries;
    for (size_t column = 0; column < dimensions.size(); ++column) {
      entries += fmt::format(R"(<gating:entry data-type:value="{}"/>)",
                             row == column ? semi_axis * semi_axis : 0);
    }
    add_line(fmt::format("  <gating:row>{}</gating:row>", entries));
  }
  add_line("</gating:covarianceMatrix>");
  add_line(R"(<gating:distanceSquare data-type:value="1"/>)");
}

std::string GateBuilder::format_gate(const std::string& element,
                                     const std::string& description) const {
  std::string xml;
  for (size_t i = 0; i < transformations_.size(); ++i) {
    xml += fmt::format(
        "  <transforms:transformation transforms:id=\"{}_transformation_{}\">\n"
        "    {}\n  </transforms:transformation>\n",
        id_, i + 1, transformations_[i]);
  }
  return xml + fmt::format(
                   "  <gating:{0} gating:id=\"{1}\"{2}>\n"
                   "    <data-type:custom_info>{3}</data-type:custom_info>\n{4}  </gating:{0}>\n",
                   element, id_,
                   parent_id_.empty() ? "" : fmt::format(R"( gating:parent_id="{}")", parent_id_),
                   escape_xml(description), body_);
}

}  // namespace ballast
