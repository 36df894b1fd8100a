#include <ballast/core/digest.hpp>

#include "support/support.hpp"

using namespace ballast;
using namespace ballast::testing;

BOOST_AUTO_TEST_CASE(compute_file_digest_matches_digest_of_contents) {
  const TemporaryDirectory directory;
  const std::string bytes(200'000, 'x');
  BOOST_TEST(compute_file_digest(directory.write_file("a", bytes)) == compute_digest(bytes));
  BOOST_TEST(compute_digest(bytes) != compute_digest(bytes + "x"));
}

BOOST_AUTO_TEST_CASE(compute_file_digest_rejects_missing_file) {
  const TemporaryDirectory directory;
  check_throws_input_error([&] { compute_file_digest(directory.get_path() / "b"); },
                           {"/b: cannot be read"});
}
