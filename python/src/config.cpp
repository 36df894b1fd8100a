#include "config.hpp"

#include <ballast/analysis/declarations.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/estimators/evaluation.hpp>
#include <ballast/estimators/models/models.hpp>
#include <ballast/estimators/representations/representation_transformer.hpp>
#include <ballast/pipeline/stages/stages.hpp>

#include "arrays.hpp"
#include "trees.hpp"

#include <charconv>
#include <cmath>

namespace ballast::python {
namespace {

// A ConfigNode does not record the type of a scalar. Resolution writes numbers canonically, so in a
// resolved config any other spelling, such as the column name `1.10`, is a string.
nb::object convert_scalar(const std::string& scalar, bool is_resolved) {
  if (scalar == "true" || scalar == "false") return nb::bool_(scalar == "true");
  std::int64_t integer = 0;
  std::from_chars(scalar.data(), scalar.data() + scalar.size(), integer);
  if (std::to_string(integer) == scalar) return nb::int_(integer);
  if (scalar == ".inf" || scalar == "-.inf")
    return nb::float_(scalar == ".inf" ? infinity : -infinity);
  const std::optional<double> number = parse_double(scalar);
  if (number && !std::isnan(*number) &&
      (fmt::format("{}", *number) == scalar ||
       (!is_resolved && scalar.find_first_of(".eE") != std::string::npos)))
    return nb::float_(*number);
  return decode_string(scalar);
}

nb::object convert_node(const ConfigNode& node, bool is_resolved) {
  if (node.is_null()) return nb::none();
  if (node.is_scalar()) return convert_scalar(node.scalar, is_resolved);
  if (node.is_list()) {
    nb::list list;
    for (const ConfigNode& child : node.children) list.append(convert_node(child, is_resolved));
    return list;
  }
  nb::dict map;
  for (const ConfigNode& child : node.children)
    map[decode_string(child.key)] = convert_node(child, is_resolved);
  return map;
}

std::optional<std::string> format_scalar(nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value) ? "true" : "false";
  if (PyFloat_Check(value.ptr())) return fmt::format("{}", PyFloat_AsDouble(value.ptr()));
  if (PyLong_Check(value.ptr())) return nb::str(value).c_str();
  if (nb::isinstance<nb::str>(value)) return encode_string(value);
  if (nb::hasattr(value, "__fspath__")) return nb::cast<std::filesystem::path>(value).string();
  return std::nullopt;
}

ConfigNode make_node(nb::handle value, const std::string& key = "", size_t depth = 0) {
  constexpr size_t max_depth = 32;
  ConfigNode node{.location = {"options"}, .key = key};
  if (depth > max_depth) node.throw_error(fmt::format("nested deeper than {} levels", max_depth));
  if (value.is_none()) return node;
  if (auto scalar = format_scalar(value)) {
    node.type = ConfigNode::Type::scalar;
    node.scalar = std::move(*scalar);
  } else if (nb::isinstance<nb::dict>(value)) {
    node.type = ConfigNode::Type::map;
    for (const auto [name, child] : nb::borrow<nb::dict>(value)) {
      const std::string child_key = make_node(name, key, depth + 1).as_string();
      node.set(child_key, make_node(child, child_key, depth + 1));
    }
  } else if (nb::hasattr(value, "tolist")) {
    return make_node(value.attr("tolist")(), key, depth + 1);
  } else if (nb::isinstance<nb::sequence>(value)) {
    node.type = ConfigNode::Type::list;
    for (const nb::handle child : value) node.children.push_back(make_node(child, key, depth + 1));
  } else {
    node.throw_error(fmt::format("expected None, a number, a string, a list or a dict, got {}",
                                 get_type_name(value)));
  }
  return node;
}

nb::object parse_value(const std::string& text) {
  return convert_node(parse_yaml(text, "YAML"), false);
}

nb::dict convert_declaration(const ComponentDeclaration& declaration) {
  nb::list options;
  for (const Option& option : declaration.options) {
    nb::dict entry;
    entry["name"] = option.name;
    entry["type"] = option.type.description;
    entry["required"] = option.default_value.empty();
    entry["default"] = parse_value(option.default_value);
    entry["help"] = option.help;
    options.append(entry);
  }
  nb::dict result;
  result["name"] = declaration.name;
  result["summary"] = declaration.summary;
  result["options"] = options;
  return result;
}

const std::vector<ComponentDeclaration>& find_declarations(const std::string& role) {
  if (role == "stage") return get_stage_types().get_declarations();
  if (role == "representation") return get_representation_types().get_declarations();
  if (role == "model") return get_model_types().get_declarations();
  if (role == "dataset") return get_dataset_types().get_declarations();
  if (role == "evaluation") return get_evaluation_types().get_declarations();
  throw InputError("role: expected stage, representation, model, dataset or evaluation, got '{}'",
                   role);
}

// Returns whether `has_property` holds for the component `name` with its default options, on a
// diagram or on a cloud.
template <class Factory, class Predicate, class... Arguments>
bool probe_component(const ComponentRegistry<Factory>& registry, const std::string& name,
                     const Predicate& has_property, const Arguments&... arguments) {
  Channel diagram = make_diagram_channel("H0", "");
  diagram.homology_dimension = 0;
  const Channels channels{diagram, {"points", Kind::cloud, {"x", "y"}}};
  return std::ranges::any_of(channels, [&](const Channel& channel) {
    try {
      const ConfigNode config = registry.resolve(ConfigNode::from_scalar(name));
      return has_property(registry.make(config, Channels{channel}, arguments...));
    } catch (const InputError&) {
      return false;
    }
  });
}

nb::list get_declarations(const std::string& role) {
  nb::list declarations;
  for (const ComponentDeclaration& declaration : find_declarations(role)) {
    const std::string& name = declaration.name;
    nb::dict entry = convert_declaration(declaration);
    if (role == "model") {
      const auto supports = [&](const StringVector& class_names) {
        return probe_component(
            get_model_types(), name, [](const auto&) { return true; }, class_names);
      };
      entry["supports_classification"] = supports({"0", "1"});
      entry["supports_regression"] = supports({});
    } else if (role == "representation") {
      entry["has_vectors"] = probe_component(
          get_representation_types(), name,
          [](const auto& transformer) { return transformer.capabilities.has_vector; });
    }
    declarations.append(entry);
  }
  return declarations;
}

}  // namespace

nb::object to_python(const ConfigNode& config) { return convert_node(config, true); }

void bind_config(nb::module_& module) {
  module.def("get_declarations", get_declarations, "role"_a);
  module.def(
      "get_analysis_declaration",
      [](const std::string& name) { return convert_declaration(get_analysis_declaration(name)); },
      "name"_a);
  module.def(
      "resolve_config",
      [](const std::string& role, nb::handle config) {
        return to_python(resolve_choice(make_node(config), find_declarations(role), role));
      },
      "role"_a, "config"_a.none());
  module.def("parse_yaml", parse_value, "text"_a);
  module.def(
      "format_yaml",
      [](nb::handle value, bool flow) {
        return flow ? to_flow_yaml(make_node(value)) : to_yaml(make_node(value));
      },
      "value"_a.none(), "flow"_a = false);
}

}  // namespace ballast::python
