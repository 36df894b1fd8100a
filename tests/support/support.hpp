#pragma once

#include <boost/test/unit_test.hpp>

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ballast::testing {

/// A temporary directory that the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  ~TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }
  /// Writes `bytes` to the relative path `name`, creating its parent directories. Returns the full
  /// path.
  std::filesystem::path write_file(const std::filesystem::path& name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& file);

/// Prints the unmet `requirement`, and exits with the status that CTest reports as skipped.
[[noreturn]] void skip_test(std::string_view requirement);

/// Returns the path of `name` under BALLAST_DATA, for the `real_data` suite. Skips the test if that
/// variable is unset.
std::filesystem::path get_real_data_path(const std::filesystem::path& name);

void check_near(double actual, double expected, double tolerance = 1e-12);
void check_near(std::span<const double> actual, const std::vector<double>& expected,
                double tolerance = 1e-12);
bool is_near(double a, double b, double tolerance);

void check_contains(const std::string& text, std::initializer_list<std::string_view> substrings);

/// Checks that `function` throws an InputError whose message contains all `substrings`.
void check_throws_input_error(const std::function<void()>& function,
                              std::initializer_list<std::string_view> substrings);

}  // namespace ballast::testing
