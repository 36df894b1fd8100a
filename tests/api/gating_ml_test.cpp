#include <ballast/api/gating_ml.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/datasets/fcs_axes.hpp>

#include "support/support.hpp"

#include <cmath>
#include <numbers>

using namespace ballast;
using namespace ballast::testing;

namespace {

// The gates of events with a scatter parameter and a compensated marker, after `stages`.
GateFormatter make_gate_formatter(const std::string& stages,
                                  FcsScaling scatter_scaling = FcsScaling::linear) {
  const Channels channels{{"points", Kind::cloud, {"FSC", "CD3"}, "compensated"}};
  DataTree schema;
  write_fcs_axes(schema,
                 std::vector<FcsAxis>{{"points", "FSC", "FSC-A", scatter_scaling},
                                      {"points", "CD3", "<PE-A>", FcsScaling::compensated}});
  const ConfigNode config = make_stage_list_type().resolve(parse_yaml(stages, "the stages"));
  return {config, Pipeline(config, channels, Seed(1)), {}, channels, schema};
}

RegionDescription make_gated_box(std::vector<RegionDescription::AxisBounds> bounds) {
  return {.channel = "points", .axes = {"FSC", "CD3"}, .shape = "box", .bounds = std::move(bounds)};
}

double parse_xml_attribute(const std::string& xml, const std::string& prefix) {
  BOOST_REQUIRE_MESSAGE(xml.contains(prefix + "=\""), prefix << " is not in " << xml);
  return std::stod(xml.substr(xml.find(prefix + "=\"") + prefix.size() + 2));
}

// The definition of fasinh in Gating-ML 2.0, with the parameters that `xml` declares.
double apply_fasinh(const std::string& xml, double value) {
  const double top = parse_xml_attribute(xml, "transforms:T");
  const double decades = parse_xml_attribute(xml, "transforms:M") * std::numbers::ln10;
  const double negative_decades = parse_xml_attribute(xml, "transforms:A") * std::numbers::ln10;
  return (std::asinh(value * std::sinh(decades) / top) + negative_decades) /
         (decades + negative_decades);
}

}  // namespace

BOOST_AUTO_TEST_CASE(gates_name_detectors_and_their_compensation) {
  const Gate gate = make_gate_formatter("[]").format_gate(
      make_gated_box({{"FSC", 1, 2}, {"CD3", 3, infinity}}), 1);
  check_contains(gate.xml, {R"(name="FSC-A")", R"(name="&lt;PE-A&gt;")"});
  BOOST_TEST(gate.xml.find("\"uncompensated\"") < gate.xml.find("FSC-A"));
  BOOST_TEST(gate.xml.find("FSC-A") < gate.xml.find("\"FCS\""));
  BOOST_TEST(gate.xml.contains("\"FCS\""));
}

BOOST_AUTO_TEST_CASE(rectangle_gate_contains_both_bounds_on_declared_scale) {
  const std::string xml = make_gate_formatter("[{type: arcsinh, cofactor: 150}]")
                              .format_gate(make_gated_box({{"CD3", -20, 900}}), 1)
                              .xml;
  const auto contains = [&](double value) {
    return parse_xml_attribute(xml, "gating:min") <= apply_fasinh(xml, value) &&
           apply_fasinh(xml, value) < parse_xml_attribute(xml, "gating:max");
  };
  BOOST_TEST((contains(-20) && contains(900)));
  BOOST_TEST(!(contains(-20.001) || contains(900.001)));
}

BOOST_AUTO_TEST_CASE(ellipsoid_gate_matches_ball_on_declared_scale) {
  const RegionDescription ball{.channel = "points",
                               .axes = {"FSC", "CD3"},
                               .shape = "ball",
                               .centre = {2, 3},
                               .radius = 0.5};
  const std::string xml =
      make_gate_formatter("[{type: arcsinh, cofactor: 5}]").format_gate(ball, 1).xml;
  const double centre = parse_xml_attribute(xml, "coordinate data-type:value");
  BOOST_CHECK_CLOSE(centre, apply_fasinh(xml, 5 * std::sinh(2)), 1e-9);
  BOOST_CHECK_CLOSE(centre + std::sqrt(parse_xml_attribute(xml, "entry data-type:value")),
                    apply_fasinh(xml, 5 * std::sinh(2.5)), 1e-9);
}

BOOST_AUTO_TEST_CASE(format_gating_ml_rejects_bounds_on_stored_values) {
  const std::vector<Gate> gates{make_gate_formatter("[]", FcsScaling::stored)
                                    .format_gate(make_gated_box({{"FSC", 1, 2}}), 1)};
  check_throws_input_error([&] { format_gating_ml(gates); }, {"'FSC'", "scaling: linear"});
}

BOOST_AUTO_TEST_CASE(filter_conditions_become_shared_chain_of_parent_gates) {
  const GateFormatter formatter = make_gate_formatter(
      "[{type: filter, bounds: {FSC: [1, ~]}, "
      "ratios: [{numerator: CD3, denominator: FSC, bounds: [~, 2]}]}, logicle, "
      "{type: filter, polygons: [{x: FSC, y: CD3, vertices: [[0, 0], [1, 0], [0, 1]]}]}]");
  const std::string xml =
      format_gating_ml(std::vector{formatter.format_gate(make_gated_box({{"CD3", 1000}}), 1),
                                   formatter.format_gate(make_gated_box({}), 2)});
  check_contains(xml, {R"(RectangleGate gating:id="filter_1">)", "transforms:fratio",
                       R"(RectangleGate gating:id="filter_2" gating:parent_id="filter_1")",
                       R"(PolygonGate gating:id="filter_3" gating:parent_id="filter_2")",
                       R"(id="region_1" gating:parent_id="filter_3")",
                       R"(id="region_2" gating:parent_id="filter_3")"});
  BOOST_TEST(xml.find("<gating:PolygonGate") == xml.rfind("<gating:PolygonGate"));
  // Only the later filter is on the logicle scale, which maps 1000 to this value in FlowKit.
  BOOST_TEST(xml.find("transforms:logicle") > xml.find("id=\"filter_2\""));
  check_near(parse_xml_attribute(xml.substr(xml.find("id=\"region_1\"")), "gating:min"),
             0.45433757617239867);
  // The polygon is widened, so that every reader includes its boundary.
  const double first_vertex = parse_xml_attribute(xml, "coordinate data-type:value");
  BOOST_TEST((first_vertex < 0 && first_vertex > -1e-9));
}

BOOST_AUTO_TEST_CASE(filter_with_prefix_is_parent_of_its_copy_only) {
  const GateFormatter formatter =
      make_gate_formatter("[{type: filter, bounds: {FSC: [1, ~]}, prefix: live_}]");
  RegionDescription box = make_gated_box({{"CD3", 1, 2}});
  BOOST_TEST(!formatter.format_gate(box, 1).xml.contains("parent_id"));
  box.channel = "live_points";
  BOOST_TEST(formatter.format_gate(box, 1).xml.contains("parent_id"));
}

BOOST_AUTO_TEST_CASE(inexpressible_filter_omits_its_regions) {
  const Gate gate =
      make_gate_formatter(
          "[arcsinh, {type: filter, ratios: [{numerator: CD3, denominator: FSC, bounds: [1, 2]}]}]")
          .format_gate(make_gated_box({{"CD3", 1, 2}}), 1);
  check_contains(gate.omission, {"'filter'", "linear scale"});
}
