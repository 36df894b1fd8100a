#include <ballast/config/yaml.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(parse_yaml_rejects_duplicate_keys) {
  check_throws_input_error([] { parse_yaml("path: x\npath: y", "a.yaml"); },
                           {"a.yaml:2:1", "duplicate key 'path'", "a.yaml:1:1"});
}

BOOST_AUTO_TEST_CASE(parse_yaml_reports_location_of_syntax_error) {
  check_throws_input_error([] { parse_yaml("path: [x", "a.yaml"); }, {"a.yaml:1", "invalid YAML"});
}

BOOST_AUTO_TEST_CASE(yaml_alias_expansion_is_limited) {
  std::string document = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int level = 1; level < 12; ++level) {
    const std::string name = "a" + std::to_string(level);
    document.append(name).append(": &").append(name).append(" [");
    for (int i = 0; i < 8; ++i) document += "*a" + std::to_string(level - 1) + ", ";
    document += "1]\n";
  }
  check_throws_input_error([&] { parse_yaml(document, "a.yaml"); }, {"maximum of 100000 values"});
  check_throws_input_error([] { parse_yaml("&a [*a]", "a.yaml"); }, {"nesting depth 32"});
}
