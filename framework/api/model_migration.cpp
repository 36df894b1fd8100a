#include <ballast/api/model_migration.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/utf8.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/formats/encoding.hpp>

namespace ballast {
namespace {

// Format 1 stored strings undecoded. Latin-1 decodes any byte sequence, and preserves equality.
constexpr const char* format_1_encoding = "ISO-8859-1";

void decode_invalid_text(std::string& text) {
  if (!is_utf8(text)) text = decode_text(text, format_1_encoding);
}

void decode_invalid_strings(DataTree& tree) {
  for (auto& [name, attribute] : tree.attributes) {
    if (auto* text = std::get_if<std::string>(&attribute)) decode_invalid_text(*text);
  }
  for (auto& [name, array] : tree.arrays) {
    if (auto* strings = std::get_if<StringVector>(&array.values))
      std::ranges::for_each(*strings, decode_invalid_text);
  }
  for (auto& [name, group] : tree.groups) decode_invalid_strings(group);
}

void migrate_from_format_1(DataTree& model) {
  const DataTree stored_input = model.get_group("input");
  decode_invalid_strings(model);
  model.groups["reading"].attributes[format_1_attribute] = std::int64_t{1};
  if (model.get_group("input") == stored_input) return;
  // The axis names must match those of new files that have the encoding of the training files.
  ConfigNode config = parse_yaml(model.get_string("config"), "its config");
  ConfigNode* const dataset = config.is_map() ? config.find("dataset") : nullptr;
  if (dataset == nullptr || dataset->find("header") == nullptr) return;
  dataset->set("encoding", ConfigNode::from_scalar(format_1_encoding));
  model.attributes["config"] = to_yaml(config);
}

}  // namespace

void migrate_model(DataTree& model) {
  if (!model.attributes.contains("format_version")) migrate_from_format_1(model);
}

}  // namespace ballast
