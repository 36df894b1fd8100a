#include <ballast/core/json.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(quote_json_produces_escaped_valid_utf8) {
  BOOST_TEST(quote_json("a\"\\\n\xc3\xa9\xff") == "\"a\\\"\\\\\\u000a\xc3\xa9\uFFFD\"");
}
