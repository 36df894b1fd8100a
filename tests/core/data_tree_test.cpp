#include <ballast/core/data_tree.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(data_tree_accessors_reject_invalid_entries) {
  DataTree tree;
  tree.arrays["rule"] = {Int64Vector{0, 3}};
  BOOST_TEST(tree.get_indices("rule", 2, 4).back() == 3U);
  check_throws_input_error([&] { (void)tree.get_indices("rule", 2, 3); },
                           {"'rule' is out of range"});
  check_throws_input_error([&] { (void)tree.get_doubles("rule"); }, {"wrong type"});
  check_throws_input_error([&] { (void)tree.get_group("model"); }, {"'model' is missing"});
}
