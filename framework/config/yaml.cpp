#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

namespace ballast {
namespace {

// Alias expansion can turn a short document into an exponentially large or infinite tree.
constexpr size_t max_node_count = 100'000;
constexpr size_t max_depth = 32;
constexpr size_t max_key_count = 1000;  // key lookup is a linear search
constexpr size_t max_file_bytes = size_t{1} << 20;
constexpr size_t max_expanded_bytes = 4 * max_file_bytes;

// At a stray comma, yaml-cpp yields empty documents forever without advancing. The constructor
// throws a YAML::ParserException in that case.
class ParserProgressCheck : YAML::EventHandler {
 public:
  explicit ParserProgressCheck(const std::string& text) {
    std::istringstream in(text);
    for (YAML::Parser parser(in); parser.HandleNextDocument(*this);) {
    }
  }

 private:
  using Mark = YAML::Mark;
  using Style = YAML::EmitterStyle::value;

  void OnDocumentStart(const Mark& mark) override {
    if (std::exchange(last_document_offset_, mark.pos) == mark.pos)
      throw YAML::ParserException(mark, "unexpected token at the start of a value");
  }
  void OnDocumentEnd() override {}
  void OnNull(const Mark&, YAML::anchor_t) override {}
  void OnAlias(const Mark&, YAML::anchor_t) override {}
  void OnScalar(const Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const Mark&, const std::string&, YAML::anchor_t, Style) override {}
  void OnMapEnd() override {}

  int last_document_offset_ = -1;
};

class Parser {
 public:
  Parser(SourceLocation origin, bool has_line_numbers)
      : origin_(std::move(origin)), has_line_numbers_(has_line_numbers) {}

  ConfigNode parse(const std::string& text) {
    try {
      const ParserProgressCheck progress_check(text);
      auto documents = YAML::LoadAll(text);
      while (!documents.empty() && documents.back().IsNull()) documents.pop_back();
      if (documents.empty()) return {.location = origin_};
      if (documents.size() > 1)
        throw_error(documents[1].Mark(),
                    "unexpected second YAML document; a config file contains exactly one");
      return convert_node(documents[0], documents[0].Mark(), "", 0);
    } catch (const YAML::Exception& error) {
      const auto text_contains = [&](const char* substring) { return text.contains(substring); };
      const char* hint = text_contains("\n\t") ? "; indent with spaces"
                         : text_contains("\xc2\xa0")
                             ? "; replace non-breaking spaces (U+00A0) with ASCII spaces"
                         : text_contains("```") ? "; remove the ``` lines"
                                                : "";
      throw_error(error.mark, "invalid YAML: " + error.msg + hint);
    }
  }

 private:
  [[nodiscard]] SourceLocation get_location(const YAML::Mark& mark) const {
    if (!has_line_numbers_ || mark.is_null()) return origin_;
    return {origin_.source, checked_cast<size_t>(mark.line + 1),
            checked_cast<size_t>(mark.column + 1)};
  }

  [[noreturn]] void throw_error(const YAML::Mark& mark, const std::string& cause) const {
    throw InputError("{}: {}", get_location(mark).to_string(), cause);
  }

  ConfigNode convert_node(const YAML::Node& yaml, const YAML::Mark& mark, std::string key,
                          size_t depth) {
    if (++node_count_ > max_node_count || depth > max_depth) {
      throw_error(
          mark,
          fmt::format(
              "config exceeds the maximum of {} values or nesting depth {} after alias expansion",
              max_node_count, max_depth));
    }
    byte_count_ += key.size() + (yaml.IsScalar() ? yaml.Scalar().size() : 0);
    if (byte_count_ > max_expanded_bytes) {
      throw_error(mark, fmt::format("config exceeds the maximum of {} MiB after alias expansion",
                                    max_expanded_bytes >> 20));
    }
    ConfigNode node{.location = get_location(mark), .key = std::move(key)};
    if (yaml.IsScalar()) {
      node.type = ConfigNode::Type::scalar;
      node.scalar = yaml.Scalar();
    } else if (yaml.IsSequence()) {
      node.type = ConfigNode::Type::list;
      for (const auto& child : yaml) {
        node.children.push_back(convert_node(child, child.Mark(), node.key, depth + 1));
      }
    } else if (yaml.IsMap()) {
      node.type = ConfigNode::Type::map;
      for (const auto& entry : yaml) add_entry(node, entry.first, entry.second, depth + 1);
    }
    return node;
  }

  void add_entry(ConfigNode& map, const YAML::Node& key, const YAML::Node& value, size_t depth) {
    if (!key.IsScalar()) throw_error(key.Mark(), "a map key must be a scalar");
    if (map.children.size() == max_key_count)
      throw_error(key.Mark(), fmt::format("map exceeds the maximum of {} keys", max_key_count));
    if (const ConfigNode* existing = map.find(key.Scalar())) {
      throw_error(key.Mark(), fmt::format("duplicate key '{}', first defined at {}", key.Scalar(),
                                          existing->location.to_string()));
    }
    map.children.push_back(convert_node(value, key.Mark(), key.Scalar(), depth));
  }

  SourceLocation origin_;
  bool has_line_numbers_;
  size_t node_count_ = 0;
  size_t byte_count_ = 0;
};

void emit_node(YAML::Emitter& out, const ConfigNode& node) {
  if (node.is_null()) {
    out << YAML::Null;
  } else if (node.is_scalar()) {
    out << node.scalar;
  } else if (node.is_list()) {
    if (std::ranges::all_of(node.children, &ConfigNode::is_scalar)) out << YAML::Flow;
    out << YAML::BeginSeq;
    for (const ConfigNode& child : node.children) emit_node(out, child);
    out << YAML::EndSeq;
  } else {
    if (node.children.empty()) out << YAML::Flow;
    out << YAML::BeginMap;
    for (const ConfigNode& child : node.children)
      emit_node(out << YAML::Key << child.key << YAML::Value, child);
    out << YAML::EndMap;
  }
}

std::string serialise_yaml(const ConfigNode& node, YAML::EMITTER_MANIP style) {
  YAML::Emitter out;
  out.SetMapFormat(style);
  out.SetSeqFormat(style);
  emit_node(out, node);
  return out.c_str();
}

}  // namespace

ConfigNode parse_yaml(const std::string& text, const std::string& source) {
  return Parser({source, 1, 1}, true).parse(text);
}

ConfigNode parse_yaml_value(const std::string& text, const SourceLocation& location) {
  return Parser(location, false).parse(text);
}

ConfigNode read_yaml(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string text(max_file_bytes + 1, '\0');
  in.read(text.data(), std::ssize(text));
  if (in.good())
    throw InputError("{}: exceeds the maximum config size of 1 MiB; is it a data file?",
                     file.string());
  if (!in.eof()) throw InputError("{}: cannot be read: {}", file.string(), std::strerror(errno));
  text.resize(in.gcount());
  // YAML accepts a lone carriage return as a line break, but yaml-cpp does not.
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] != '\n') text[i] = '\n';
  }
  return parse_yaml(text, file.string());
}

std::string to_yaml(const ConfigNode& node) { return serialise_yaml(node, YAML::Block) + '\n'; }

std::string to_flow_yaml(const ConfigNode& node) { return serialise_yaml(node, YAML::Flow); }

}  // namespace ballast
