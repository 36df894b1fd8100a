// Writes libFuzzer's input to files and runs the parser that $FUZZ_PARSER names. Any failure other
// than an InputError is a bug.
#include <ballast/config/key_path.hpp>
#include <ballast/config/layers.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/datasets/datasets.hpp>

#include <unistd.h>

#include <fstream>

namespace {

using namespace ballast;
namespace fs = std::filesystem;

struct FuzzTarget {
  StringVector file_names;   // form feeds in the input separate the files
  std::string dataset_yaml;  // empty for the config parser
};

const std::map<std::string, FuzzTarget> fuzz_targets{
    {"config", {{"a.yaml"}, ""}},
    {"table", {{"a.csv"}, "{type: table, path: a.csv}"}},
    {"list", {{"a.csv", "b.csv"}, "{type: files, path: a.csv}"}},
    {"csv", {{"a/a/a.csv"}, "{type: files, path: a}"}},
    {"distances", {{"a/a/a.csv"}, "{type: files, path: a, kind: distances}"}},
    {"pers", {{"a.pers"}, "{type: files, path: a.pers}"}},
    {"off", {{"a.off"}, "{type: files, path: a.off}"}},
    {"obj", {{"a.obj"}, "{type: files, path: a.obj}"}},
    {"npy", {{"a.npy"}, "{type: files, path: a.npy}"}},
    {"png", {{"a.png"}, "{type: files, path: a.png}"}},
    {"tiff", {{"a.tif"}, "{type: files, path: a.tif, colour: rgb}"}},
    {"fcs", {{"a.fcs"}, "{type: files, path: a.fcs}"}},
    {"ts", {{"a.ts"}, "{type: ts, path: a.ts}"}},
    {"arff", {{"a.arff"}, "{type: ts, path: a.arff}"}},
    {"ucr", {{"a.tsv"}, "{type: ts, path: a.tsv}"}},
    {"tu",
     {{"a_A.txt", "a_graph_indicator.txt", "a_graph_labels.txt", "a_node_attributes.txt"},
      "{type: tu, path: .}"}}};

const FuzzTarget& get_fuzz_target() {
  const char* name = std::getenv("FUZZ_PARSER");
  if (name != nullptr && fuzz_targets.contains(name)) return fuzz_targets.at(name);
  for (const auto& entry : fuzz_targets) fmt::print(stderr, "FUZZ_PARSER={}\n", entry.first);
  std::exit(2);
}

struct TemporaryDirectory {
  fs::path path = fs::temp_directory_path() / fmt::format("ballast-fuzz-{}", getpid());

  ~TemporaryDirectory() { fs::remove_all(path); }
};

void read_config(const fs::path& file) {
  const ConfigNode config = load_layered_config(file, {"model.rounds=1"});
  parse_yaml(to_yaml(config), "its copy");
  if (const ConfigNode* dataset = config.find("dataset"))
    std::ignore = get_dataset_types().resolve(*dataset);
  if (const ConfigNode* sweep = config.find("sweep"))
    apply_combination(config, make_combinations(*sweep).back());
}

void read_dataset(const ConfigNode& dataset_config, const fs::path& directory) {
  const Dataset dataset = make_dataset(dataset_config, {.config_dir = directory});
  std::vector<size_t> indices = make_iota(dataset.items.size());
  const ItemLoader load_item = dataset.make_loader(indices);
  for (const size_t index : indices) load_item(index);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const FuzzTarget& target = get_fuzz_target();
  static const TemporaryDirectory directory;
  std::string_view bytes(data, size);
  // A path in a file list or a config must not escape the temporary directory.
  const bool may_contain_paths = target.dataset_yaml.empty() || target.file_names.back() == "b.csv";
  if (may_contain_paths &&
      (bytes.find_first_of("/\\") != std::string_view::npos || bytes.contains("..")))
    return -1;
  for (const std::string& name : target.file_names) {
    const std::string_view contents =
        name == target.file_names.back() ? bytes : bytes.substr(0, bytes.find('\f'));
    fs::create_directories((directory.path / name).parent_path());
    std::ofstream(directory.path / name, std::ios::binary) << contents;
    bytes.remove_prefix(std::min(bytes.size(), contents.size() + 1));
  }
  try {
    if (target.dataset_yaml.empty()) {
      read_config(directory.path / target.file_names[0]);
    } else {
      static const ConfigNode dataset_config =
          get_dataset_types().resolve(parse_yaml(target.dataset_yaml, directory.path / "block"));
      read_dataset(dataset_config, directory.path);
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
