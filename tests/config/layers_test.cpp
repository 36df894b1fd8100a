#include <ballast/config/layers.hpp>
#include <ballast/config/yaml.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

std::string load_layers_to_yaml(const std::string& base, const std::string& child,
                                const StringVector& overrides = {}) {
  const TemporaryDirectory directory;
  directory.write_file("base.yaml", base);
  return to_flow_yaml(load_layered_config(
      directory.write_file("sub/child.yaml", "extends: ../base.yaml\n" + child), overrides));
}

}  // namespace

BOOST_AUTO_TEST_CASE(extends_merges_maps_and_replaces_lists) {
  BOOST_TEST(load_layers_to_yaml("m: {a: 1, b: [1, 2]}", "m: {b: [3], c: 4}") ==
             "{m: {a: 1, b: [3], c: 4}}");
}

BOOST_AUTO_TEST_CASE(extends_replaces_map_whose_type_changes) {
  BOOST_TEST(load_layers_to_yaml("m: {type: x, a: 1}", "m: {type: y}") == "{m: {type: y}}");
}

BOOST_AUTO_TEST_CASE(extends_rejects_cycles) {
  check_throws_input_error([] { load_layers_to_yaml("extends: sub/child.yaml", ""); },
                           {"chain of config files is cyclic"});
}

BOOST_AUTO_TEST_CASE(extends_rejects_missing_file) {
  check_throws_input_error([] { load_layers_to_yaml("extends: none.yaml", ""); },
                           {"base.yaml:1", "does not exist"});
}

BOOST_AUTO_TEST_CASE(read_yaml_accepts_carriage_return_line_endings) {
  BOOST_TEST(load_layers_to_yaml("# old line ends\ra: 1\rb: 2\r", "") == "{a: 1, b: 2}");
}

BOOST_AUTO_TEST_CASE(override_removes_key_from_sweep_and_select) {
  const std::string base = "p: [{name: n, t: 1}]\nm: {r: 1}\nsweep: {p.n.t: [1, 2], m.r: [3]}";
  BOOST_TEST(load_layers_to_yaml(base, "m: {r: 7}") ==
             "{p: [{name: n, t: 1}], m: {r: 7}, sweep: {p.n.t: [1, 2]}}");
  BOOST_TEST(load_layers_to_yaml(base, "", {"p.0.t=[5]"}) ==
             "{p: [{name: n, t: [5]}], m: {r: 1}, sweep: {m.r: [3]}}");
  BOOST_TEST(load_layers_to_yaml("select: {m.r: [3]}", "", {"m={s: 2}"}) ==
             "{select: {}, m: {s: 2}}");
}

BOOST_AUTO_TEST_CASE(override_applies_to_every_axis_value) {
  BOOST_TEST(load_layers_to_yaml("sweep: {m: [x, {type: y}]}", "", {"m.r=2"}) ==
             "{sweep: {m: [{type: x, r: 2}, {type: y, r: 2}]}}");
  BOOST_TEST(load_layers_to_yaml("p: [x]\nsweep: {p: [[y, x]]}", "", {"p.x.r=2"}) ==
             "{p: [x], sweep: {p: [[y, {type: x, r: 2}]]}}");
}

BOOST_AUTO_TEST_CASE(override_adds_sweep_axis) {
  BOOST_TEST(load_layers_to_yaml("a: 1", "", {"sweep.m.r=[1, 2]"}) ==
             "{a: 1, sweep: {m.r: [1, 2]}}");
}

BOOST_AUTO_TEST_CASE(override_rejects_invalid_assignment) {
  check_throws_input_error([] { load_layers_to_yaml("p: [{type: cech}]", "", {"p.cehc.t=1"}); },
                           {"--set p.cehc.t=1", "did you mean 'cech'"});
  check_throws_input_error([] { load_layers_to_yaml("a: 1", "", {"a"}); }, {"KEY=VALUE"});
}
