#include <ballast/core/string_utils.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(parse_double_requires_full_match) {
  BOOST_TEST(parse_double("-.5").value_or(0) == -0.5);
  BOOST_TEST(parse_double("+1.").value_or(0) == 1);
  for (const char* text : {"", "1,5", "1 ", "+-1", "0x10"}) BOOST_TEST(!parse_double(text));
}
