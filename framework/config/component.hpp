#pragma once

#include <ballast/config/option.hpp>

namespace ballast {

/// A configurable component, such as a dataset, stage or model: its declaration, and the factory
/// that builds it from its resolved config.
template <class Factory>
struct Component {
  ComponentDeclaration declaration;
  Factory* factory;
};

/// The registry of all components of one role in a config, such as "dataset" or "model".
template <class Factory>
class ComponentRegistry {
 public:
  /// `common_options` are appended to the options of every component.
  ComponentRegistry(std::string role, const std::vector<Component<Factory>>& components,
                    const Options& common_options = {})
      : role_(std::move(role)) {
    for (const auto& [declaration, factory] : components) {
      Options& options = declarations_.emplace_back(declaration).options;
      options.append_range(common_options);
      factories_[declaration.name] = factory;
    }
  }

  [[nodiscard]] const std::string& get_role() const { return role_; }
  [[nodiscard]] const std::vector<ComponentDeclaration>& get_declarations() const {
    return declarations_;
  }

  [[nodiscard]] ConfigNode resolve(const ConfigNode& config) const {
    return resolve_choice(config, declarations_, role_);
  }

  /// Returns the type of an option whose value is one of these components. The registry must
  /// outlive the result.
  [[nodiscard]] ValueType make_value_type() const {
    return {role_, [this](const ConfigNode& config) { return resolve(config); }};
  }

  /// Returns the type of an option whose value is one of these components, with `default_type` for
  /// a config that has no `type` key. The registry must outlive the result.
  [[nodiscard]] ValueType make_value_type(const std::string& default_type) const {
    return {role_, [this, default_type](ConfigNode config) {
              if (!config.is_scalar() && !config.is_list() && config.find("type") == nullptr) {
                config.set("type", ConfigNode::from_scalar(default_type, config.location));
              }
              return resolve(config);
            }};
  }

  template <class... Arguments>
  [[nodiscard]] auto make(const ConfigNode& resolved_config, Arguments&&... arguments) const {
    return get_factory(resolved_config["type"].as_string())(resolved_config,
                                                            std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] Factory* get_factory(const std::string& name) const { return factories_.at(name); }

 private:
  std::string role_;
  std::vector<ComponentDeclaration> declarations_;
  std::map<std::string, Factory*> factories_;
};

}  // namespace ballast
