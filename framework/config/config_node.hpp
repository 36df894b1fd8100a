#pragma once

#include <ballast/core/data_tree.hpp>

#include <string_view>

namespace ballast {

/// The source location of a config value.
struct SourceLocation {
  std::string source;  ///< a file path or, if `line` is 0, a command-line argument
  size_t line = 0;
  size_t column = 0;

  [[nodiscard]] std::string to_string() const;
};

/// A node of a config tree. It stores its source location, so that errors raised after parsing can
/// report it.
struct ConfigNode {
  enum class Type { null, scalar, list, map };

  Type type = Type::null;
  SourceLocation location;
  std::string key;  ///< the key of this node in its parent map
  std::string scalar;
  std::vector<ConfigNode> children;

  static ConfigNode from_scalar(std::string scalar, SourceLocation location = {});

  [[nodiscard]] bool is_null() const { return type == Type::null; }
  [[nodiscard]] bool is_scalar() const { return type == Type::scalar; }
  [[nodiscard]] bool is_list() const { return type == Type::list; }
  [[nodiscard]] bool is_map() const { return type == Type::map; }

  [[nodiscard]] const ConfigNode* find(std::string_view name) const;
  [[nodiscard]] ConfigNode* find(std::string_view name);
  [[nodiscard]] StringVector get_keys() const;
  /// Adds or replaces an entry of a map.
  ConfigNode& set(const std::string& name, ConfigNode value);
  void erase(std::string_view name);

  /// Returns the option `name` of a resolved config. Throws std::logic_error if it is not declared.
  const ConfigNode& operator[](std::string_view name) const;

  // The conversions throw an InputError with the source location if the value has another type.
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] double as_double() const;
  [[nodiscard]] std::int64_t as_int64() const;
  [[nodiscard]] size_t as_size() const;
  [[nodiscard]] bool as_bool() const;
  // A null node converts to an empty vector.
  [[nodiscard]] StringVector as_strings() const;
  [[nodiscard]] DoubleVector as_doubles() const;
  [[nodiscard]] std::vector<size_t> as_sizes() const;

  /// Throws an InputError: "file:line:column: key: cause".
  [[noreturn]] void throw_error(std::string_view cause) const;
  /// Throws an InputError: "file:line:column: key: expected `expected`, got VALUE".
  [[noreturn]] void throw_invalid_value(std::string_view expected) const;
};

}  // namespace ballast
