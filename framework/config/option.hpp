#pragma once

#include <ballast/config/config_node.hpp>

#include <functional>

namespace ballast {

/// The type of an option: the set of values that it accepts.
struct ValueType {
  std::string description;
  /// Validates a value and returns its canonical form, so that equivalent configs have equal
  /// hashes.
  std::function<ConfigNode(const ConfigNode&)> resolve;
};

/// The declaration of an option, shared by parsing, error messages, `ballast help` and the
/// generated reference.
struct Option {
  std::string name;
  ValueType type;
  std::string default_value;  ///< as YAML; `required` if there is no default
  std::string help;
};

using Options = std::vector<Option>;

inline constexpr const char* required = "";

/// Validates `config` against `options` and fills in the defaults. The result lists the options in
/// declaration order. `context` names the config in error messages.
ConfigNode resolve(const ConfigNode& config, const Options& options, std::string_view context);

/// The declaration of a component that a config selects with its `type` key.
struct ComponentDeclaration {
  std::string name;
  std::string summary;
  Options options;
};

/// Resolves a `config` whose `type` names one of `choices`. A scalar is shorthand for {type: name}.
/// `role` names the kind of component in error messages.
ConfigNode resolve_choice(const ConfigNode& config,
                          const std::vector<ComponentDeclaration>& choices, std::string_view role);

namespace accepts {

ValueType integer(std::int64_t min_value,
                  std::int64_t max_value = std::numeric_limits<std::int64_t>::max());
/// A finite number in [`min_value`, `max_value`].
ValueType number(double min_value = -infinity, double max_value = infinity);
/// A finite number in (0, `max_value`].
ValueType positive_number(double max_value = infinity);
ValueType boolean();
ValueType string();
/// One of `choices`, matched case-insensitively.
ValueType one_of(StringVector choices);
/// A non-empty list of `element_type`. A single value is converted to a one-element list.
ValueType list_of(ValueType element_type);
/// A non-empty list of `element_type` without duplicates. A single value is converted to a
/// one-element list.
ValueType set_of(ValueType element_type);
/// A map from arbitrary keys to values of `value_type`.
ValueType map_of(ValueType value_type);
/// A map whose keys are declared by `options`.
ValueType object(Options options);
/// A value of `type`, or null (`~`) for an unset option.
ValueType optional(ValueType type);
/// A value of `type`, or the literal `keyword`, such as `auto`.
ValueType or_keyword(ValueType type, std::string keyword);
/// Resolves a list with `list_type`, and any other value with `single_type`.
ValueType single_or_list(ValueType single_type, ValueType list_type);

}  // namespace accepts
}  // namespace ballast
