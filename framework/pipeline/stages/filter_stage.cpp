#include <ballast/pipeline/stages/cytometry_stages.hpp>
#include <ballast/pipeline/stages/stage_types.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ballast {
namespace {

// Accepts a list of exactly two values of `element_type`.
ValueType make_filter_pair_type(const std::string& description, const ValueType& element_type) {
  return {description,
          [description, list_type = accepts::list_of(element_type)](const ConfigNode& node) {
            if (!node.is_list() || node.children.size() != 2) node.throw_invalid_value(description);
            return list_type.resolve(node);
          }};
}

PointFilter::RangeCondition parse_filter_range(const ConfigNode& bounds) {
  PointFilter::RangeCondition range;
  if (!bounds.children[0].is_null()) range.low = bounds.children[0].as_double();
  if (!bounds.children[1].is_null()) range.high = bounds.children[1].as_double();
  if (range.low > range.high) {
    bounds.throw_error(
        fmt::format("the lower bound {} exceeds the upper bound {}", range.low, range.high));
  }
  return range;
}

PointFilter::PolygonCondition parse_filter_polygon(const ConfigNode& config,
                                                   const Channel& channel) {
  PointFilter::PolygonCondition polygon{
      {find_axis(config["x"], channel), find_axis(config["y"], channel)}};
  if (polygon.axes[0] == polygon.axes[1])
    config["y"].throw_error("'x' and 'y' name the same column");
  std::vector<PointFilter::Vertex>& vertices = polygon.vertices;
  for (const ConfigNode& node : config["vertices"].children) {
    const PointFilter::Vertex vertex{node.children[0].as_double(), node.children[1].as_double()};
    if (vertices.empty() || vertex != vertices.back()) vertices.push_back(vertex);
  }
  if (vertices.size() > 1 && vertices.front() == vertices.back()) vertices.pop_back();
  if (vertices.size() < 3) {
    config["vertices"].throw_error(
        fmt::format("a polygon requires at least 3 distinct vertices, got {}", vertices.size()));
  }
  return polygon;
}

Stage make_filter_stage(const ConfigNode& options, ChannelFlow& flow) {
  if (options["bounds"].children.empty() && options["ratios"].is_null() &&
      options["polygons"].is_null())
    options.throw_error("stage 'filter' requires 'bounds', 'ratios' or 'polygons'");
  const auto make_transform = [&](Channel& channel) {
    if (channel.kind == Kind::series) channel.kind = Kind::cloud;
    return [filter = parse_point_filter(options, channel)](Measure& measure, Seed) {
      filter.apply(measure);
    };
  };
  return make_in_place_stage(options, flow, measure_kinds, make_transform,
                             PointMapping::Invariant::subsequence);
}

}  // namespace

PointFilter parse_point_filter(const ConfigNode& stage_config, const Channel& channel) {
  PointFilter filter;
  for (const ConfigNode& bounds : stage_config["bounds"].children) {
    ConfigNode name = ConfigNode::from_scalar(bounds.key, bounds.location);
    name.key = "bounds";
    filter.ranges.emplace_back(parse_filter_range(bounds)).axis = find_axis(name, channel);
  }
  for (const ConfigNode& ratio : stage_config["ratios"].children) {
    auto& range = filter.ranges.emplace_back(parse_filter_range(ratio["bounds"]));
    range.axis = find_axis(ratio["numerator"], channel);
    range.denominator_axis = find_axis(ratio["denominator"], channel);
  }
  for (const ConfigNode& polygon : stage_config["polygons"].children)
    filter.polygons.push_back(parse_filter_polygon(polygon, channel));
  return filter;
}

StageType stages::make_filter_type() {
  const ValueType range_type =
      make_filter_pair_type("[low, high]", accepts::optional(accepts::number()));
  const ValueType ratio_type = accepts::object({{"numerator", accepts::string(), required, ""},
                                                {"denominator", accepts::string(), required, ""},
                                                {"bounds", range_type, required, ""}});
  const ValueType polygon_type = accepts::object(
      {{"x", accepts::string(), required, ""},
       {"y", accepts::string(), required, ""},
       {"vertices", accepts::list_of(make_filter_pair_type("[x, y]", accepts::number())), required,
        ""}});
  return {
      {"filter",
       "Keeps the points that satisfy every condition, such as a gate for live single cells. "
       "Fractions are then of the kept points.",
       make_in_place_options(
           {{"bounds", accepts::map_of(range_type), "{}",
             "By column name, a closed range in the units at this stage; null is an open end."},
            {"ratios", accepts::optional(accepts::list_of(ratio_type)), "~",
             "Closed ranges of the quotient of two columns, such as FSC-H / FSC-A."},
            {"polygons", accepts::optional(accepts::list_of(polygon_type)), "~",
             "Polygons in the plane of the columns `x` and `y`, with their vertices in order."}})},
      make_filter_stage};
}

}  // namespace ballast
