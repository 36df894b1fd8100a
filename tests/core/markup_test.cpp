#include <ballast/core/markup.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(escape_xml_accepts_arbitrary_bytes) {
  BOOST_TEST(escape_xml("<a b='c'>&\"") == "&lt;a b=&#39;c&#39;&gt;&amp;&quot;");
  BOOST_TEST(escape_xml("é\x01\xff\xed\xa0\x80\xe2") == "é \uFFFD\uFFFD\uFFFD\uFFFD\uFFFD");
}

BOOST_AUTO_TEST_CASE(truncate_text_counts_code_points) {
  BOOST_TEST(truncate_text("αβγδ", 3) == "αβ…");
}
