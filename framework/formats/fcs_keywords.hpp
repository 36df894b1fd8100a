#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace ballast {

/// The keywords of an FCS file, with case-insensitive lookup. Errors name the keyword, not the
/// file.
class FcsKeywords {
 public:
  /// Adds the keywords of a TEXT `segment`, whose first byte is the delimiter. Existing values are
  /// not overwritten.
  void add(std::string_view segment);

  /// Returns an empty string if `key` is missing.
  [[nodiscard]] std::string get_string(std::string_view key) const;
  /// Throws if `key` is missing and there is no `default_value`.
  [[nodiscard]] double get_number(std::string_view key,
                                  std::optional<double> default_value = {}) const;
  [[nodiscard]] size_t get_count(std::string_view key,
                                 std::optional<double> default_value = {}) const;
  /// Returns $PnDATATYPE of the 0-based `parameter_index`, else $DATATYPE, in lower case.
  [[nodiscard]] std::string get_data_type(size_t parameter_index) const;

 private:
  std::map<std::string, std::string> values_;
};

/// Returns the keyword of a parameter: `$P1N` for `parameter_index` 0 and `suffix` `N`.
std::string make_parameter_key(size_t parameter_index, std::string_view suffix);

}  // namespace ballast
