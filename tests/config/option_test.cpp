#include <ballast/config/option.hpp>
#include <ballast/config/yaml.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

namespace {

std::string resolve_to_yaml(const std::string& yaml) {
  using namespace accepts;
  const Options options{{"rounds", integer(1, 100), "10", ""},
                        {"regions", one_of({"balls", "rectangles"}), "balls", ""},
                        {"times", set_of(positive_number()), "1", ""},
                        {"path", string(), required, "the data"}};
  return to_flow_yaml(resolve(parse_yaml(yaml, "a.yaml"), options, "the model"));
}

}  // namespace

BOOST_AUTO_TEST_CASE(resolve_canonicalises_values_and_fills_defaults) {
  BOOST_TEST(resolve_to_yaml("path: x\nregions: Balls\ntimes: 1e1\nrounds: 2e1") ==
             "{rounds: 20, regions: balls, times: [10], path: x}");
  BOOST_TEST(resolve_to_yaml("\xef\xbb\xbfpath: x\r\n\r\n") ==
             "{rounds: 10, regions: balls, times: [1], path: x}");
}

BOOST_AUTO_TEST_CASE(resolve_suggests_closest_key) {
  check_throws_input_error([] { resolve_to_yaml("path: x\nruonds: 3"); },
                           {"a.yaml:2:1", "'ruonds'", "did you mean 'rounds'"});
  check_throws_input_error([] { resolve_to_yaml("pth: x"); }, {"did you mean 'path'"});
}

BOOST_AUTO_TEST_CASE(resolve_rejects_missing_required_option) {
  check_throws_input_error([] { resolve_to_yaml("rounds: 3"); },
                           {"a.yaml:1", "requires 'path'", "the data"});
}

BOOST_AUTO_TEST_CASE(resolve_reports_location_of_invalid_value) {
  check_throws_input_error([] { resolve_to_yaml("path: x\nregions: bals"); },
                           {"a.yaml:2", "did you mean 'balls'"});
  check_throws_input_error([] { resolve_to_yaml("path: x\nrounds: 0"); },
                           {"a.yaml:2", "integer in [1, 100]", "got '0'"});
  check_throws_input_error([] { resolve_to_yaml("path: x\nrounds: 2.5"); }, {"expected integer"});
  check_throws_input_error([] { resolve_to_yaml("path: x\ntimes: [1, nan]"); },
                           {"a.yaml:2:12", "number > 0"});
  check_throws_input_error([] { resolve_to_yaml("path: x\ntimes: [1, 1.0]"); },
                           {"duplicate value"});
}
