#include "support/support.hpp"

#include <ballast/core/error.hpp>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ballast::testing {

namespace fs = std::filesystem;

TemporaryDirectory::TemporaryDirectory() {
  std::string pattern = fs::temp_directory_path() / "ballast-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::runtime_error("cannot create directory " + pattern);
  path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TemporaryDirectory::write_file(const fs::path& name, std::string_view bytes) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::string read_file(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in) throw std::runtime_error("cannot read " + file.string());
  std::ostringstream text;
  text << in.rdbuf();
  return text.str();
}

void skip_test(std::string_view requirement) {
  fmt::print(stderr, "skipped: requires {}\n", requirement);
  std::_Exit(77);
}

fs::path get_real_data_path(const fs::path& name) {
  const char* directory = std::getenv("BALLAST_DATA");
  if (directory == nullptr) skip_test("BALLAST_DATA to be set to the directory of real datasets");
  return fs::absolute(directory) / name;
}

bool is_near(double a, double b, double tolerance) {
  return a == b || std::abs(a - b) <= tolerance;
}

void check_near(std::span<const double> actual, const std::vector<double>& expected,
                double tolerance) {
  BOOST_REQUIRE_EQUAL(actual.size(), expected.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    if (is_near(actual[i], expected[i], tolerance)) continue;
    BOOST_ERROR("value " << i << " is " << actual[i] << ", expected " << expected[i]);
    return;
  }
}

void check_near(double actual, double expected, double tolerance) {
  BOOST_CHECK_MESSAGE(is_near(actual, expected, tolerance),
                      actual << " differs from expected " << expected);
}

void check_contains(const std::string& text, std::initializer_list<std::string_view> substrings) {
  for (const std::string_view substring : substrings) {
    BOOST_CHECK_MESSAGE(text.contains(substring),
                        "\"" << substring << "\" is not in \"" << text << '"');
  }
}

void check_throws_input_error(const std::function<void()>& function,
                              std::initializer_list<std::string_view> substrings) {
  try {
    function();
    BOOST_ERROR("no exception thrown, expected an InputError containing \"" << *substrings.begin()
                                                                            << '"');
  } catch (const InputError& error) {
    check_contains(error.what(), substrings);
  }
}

}  // namespace ballast::testing
