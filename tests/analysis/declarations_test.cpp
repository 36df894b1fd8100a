#include <ballast/analysis/declarations.hpp>

#include "support/support.hpp"

using namespace ballast;

BOOST_AUTO_TEST_CASE(get_analysis_declaration_rejects_unknown_name) {
  BOOST_CHECK_THROW(get_analysis_declaration("classify"), std::out_of_range);
}

BOOST_AUTO_TEST_CASE(get_analysis_option_rejects_option_of_other_analysis) {
  BOOST_TEST(get_analysis_option("region_test", "boxes").name == "boxes");
  BOOST_CHECK_THROW(get_analysis_option("distances", "boxes"), std::out_of_range);
}
