#include <ballast/config/key_path.hpp>
#include <ballast/config/yaml.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(apply_combination_sets_parents_before_nested_keys) {
  const auto combinations =
      make_combinations(parse_yaml("m.r: [1, 2]\nm: [{type: x}, {type: y}, {type: z}]", "a.yaml"));
  BOOST_REQUIRE(combinations.size() == 6);
  BOOST_TEST(to_flow_yaml(apply_combination({}, combinations[4])) == "{m: {type: y, r: 2}}");
}

BOOST_AUTO_TEST_CASE(make_combinations_rejects_nested_map) {
  check_throws_input_error([] { make_combinations(parse_yaml("model: {rounds: [1]}", "a.yaml")); },
                           {"model.rounds"});
}

BOOST_AUTO_TEST_CASE(make_combinations_limits_combination_count) {
  const std::string ten_values = ": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n";
  check_throws_input_error(
      [&] {
        make_combinations(parse_yaml("a" + ten_values + "b" + ten_values + "c" + ten_values + "d" +
                                         ten_values + "e" + ten_values,
                                     "a.yaml"));
      },
      {"more than 10000"});
}
