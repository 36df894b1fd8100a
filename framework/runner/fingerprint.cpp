#include <ballast/config/yaml.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/fingerprint.hpp>

#include <algorithm>
#include <ranges>
#include <set>

namespace ballast {

namespace fs = std::filesystem;

namespace {

constexpr size_t max_listed_changes = 3;

using DigestByFile = std::map<std::string, std::string>;

std::string normalise_path(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

void collect_config_files(const ConfigNode& node, std::set<std::string>& files) {
  if (node.location.line > 0) files.insert(node.location.source);
  for (const ConfigNode& child : node.children) collect_config_files(child, files);
}

StringVector list_scanned_directories(const Study& study, const RunOptions& run_options) {
  const DataContext context{.config_dir = study.file.parent_path(),
                            .data_dir = run_options.data_directory};
  std::set<std::string> visited;
  StringVector directories;
  for (const SweepPointConfig& sweep_point : study.sweep_points) {
    for (const char* key : {"dataset", "against"}) {
      const ConfigNode* dataset_config = sweep_point.get_config().find(key);
      if (dataset_config == nullptr || dataset_config->is_null() ||
          (*dataset_config)["type"].as_string() != "files")
        continue;
      if (!visited.insert((*dataset_config)["path"].as_string()).second) continue;
      try {
        const fs::path path = context.resolve_path((*dataset_config)["path"]);
        if (fs::is_directory(path)) directories.push_back(normalise_path(path));
      } catch (const MissingDataError&) {
        continue;  // the plan reports it
      }
    }
  }
  return directories;
}

// Another build may have different options, so across builds only the keys present in both configs
// are compared.
void compare_nodes(const std::string& path, const ConfigNode* previous, const ConfigNode* current,
                   bool is_same_build, StringVector& changes) {
  const auto format_value = [](const ConfigNode* node) -> std::string {
    return node == nullptr || node->is_null() ? "unset" : to_flow_yaml(*node);
  };
  if (format_value(previous) == format_value(current)) return;
  const bool has_both = previous != nullptr && current != nullptr;
  if (!has_both && !is_same_build) return;
  const std::string prefix = path.empty() ? "" : path + ".";
  if (has_both && previous->is_map() && current->is_map()) {
    std::set<std::string> keys{"type"};
    if (format_value(previous->find("type")) == format_value(current->find("type"))) {
      keys.insert_range(previous->get_keys());
      keys.insert_range(current->get_keys());
    }
    for (const std::string& key : keys)
      compare_nodes(prefix + key, previous->find(key), current->find(key), is_same_build, changes);
  } else if (has_both && previous->is_list() && current->is_list() &&
             previous->children.size() == current->children.size()) {
    for (size_t i = 0; i < current->children.size(); ++i) {
      compare_nodes(prefix + std::to_string(i), &previous->children[i], &current->children[i],
                    is_same_build, changes);
    }
  } else {
    changes.push_back(
        fmt::format("{} was {}, is {}", path, format_value(previous), format_value(current)));
  }
}

StringVector list_config_changes(const DataTree& previous, const DataTree& current) {
  if (!previous.attributes.contains("config")) return {};
  const ConfigNode previous_config = parse_yaml(previous.get_string("config"), "the stored config");
  const ConfigNode current_config = parse_yaml(current.get_string("config"), "the config");
  StringVector changes;
  compare_nodes("", &previous_config, &current_config,
                previous.get_string("build") == current.get_string("build"), changes);
  return changes;
}

DigestByFile get_file_digests(const DataTree& fingerprint) {
  DigestByFile digests;
  for (const auto& [file, digest] :
       std::views::zip(fingerprint.get_strings("files"), fingerprint.get_strings("digests"))) {
    digests[file] = digest;
  }
  return digests;
}

// Returns the files of `first` that are not in `second`. If they have no path in common, the data
// has moved, and files are matched by digest.
StringVector list_unmatched_files(const DigestByFile& first, const DigestByFile& second) {
  const bool has_moved = std::ranges::none_of(
      std::views::keys(first), [&](const std::string& file) { return second.contains(file); });
  const std::set<std::string> digests(std::from_range, std::views::values(second));
  StringVector files;
  for (const auto& [file, digest] : first) {
    if (has_moved ? !digests.contains(digest) : !second.contains(file)) files.push_back(file);
  }
  return files;
}

StringVector list_data_changes(const DataTree& previous, const DataTree& current) {
  if (!previous.arrays.contains("files")) return {};
  const DigestByFile previous_digests = get_file_digests(previous);
  const DigestByFile current_digests = get_file_digests(current);
  StringVector changes;
  for (const auto& [file, digest] : current_digests) {
    if (previous_digests.contains(file) && previous_digests.at(file) != digest)
      changes.push_back(file + " has changed");
  }
  // If the dataset config differs, added and removed files are reported as a config change.
  if (previous.get_strings("dataset_blocks") != current.get_strings("dataset_blocks"))
    return changes;
  for (const std::string& file : list_unmatched_files(current_digests, previous_digests))
    changes.push_back(file + " is new");
  for (const std::string& file : list_unmatched_files(previous_digests, current_digests))
    changes.push_back(file + " is missing");
  return changes;
}

}  // namespace

DataTree make_fingerprint(const Study& study, const DatasetCache& dataset_cache,
                          const RunOptions& run_options) {
  std::set<std::string> sources{study.file};
  collect_config_files(study.raw_config, sources);
  StringVector config_files;
  for (const std::string& source : sources) config_files.push_back(normalise_path(source));
  StringVector dataset_keys;
  DigestByFile digests;
  for (const auto& [dataset_key, dataset] : dataset_cache.datasets) {
    dataset_keys.push_back(dataset_key);
    for (const auto& [file, digest] : std::views::zip(dataset->data.files, dataset->file_digests))
      digests[normalise_path(file)] = digest;
  }
  return {.attributes = {{"build", get_build_id()},
                         {"ballast_version", std::string(get_version())},
                         {"config", to_yaml(study.config)}},
          .arrays = {{"config_files", {config_files}},
                     {"dataset_blocks", {dataset_keys}},
                     {"scanned_directories", {list_scanned_directories(study, run_options)}},
                     {"files", {StringVector(std::from_range, std::views::keys(digests))}},
                     {"digests", {StringVector(std::from_range, std::views::values(digests))}}}};
}

DataTree read_fingerprint(const fs::path& file) {
  try {
    const hdf5::Group root = hdf5::open_versioned_file(file);
    const hdf5::Group parent = root.contains("run") ? root.open_group("run") : root;
    if (parent.contains("fingerprint")) return hdf5::read_tree(parent.open_group("fingerprint"));
    DataTree fingerprint{.attributes = root.read_attributes()};
    fingerprint.attributes["build"] =
        DataTree{.attributes = parent.read_attributes()}.get_string("build");
    return fingerprint;
  } catch (const InputError&) {
    return {};
  }
}

std::string describe_changes(const DataTree& previous, const DataTree& current) {
  if (previous.attributes.empty() || current.attributes.empty()) return "";
  StringVector causes;
  const auto add_cause = [&](const char* cause, StringVector changes) {
    if (changes.empty()) return;
    if (const size_t count = changes.size(); count > max_listed_changes) {
      changes.resize(max_listed_changes);
      changes.push_back(fmt::format("{} more", count - max_listed_changes));
    }
    causes.push_back(fmt::format("{} ({})", cause, join(changes, "; ")));
  };
  add_cause("another config", list_config_changes(previous, current));
  add_cause("other data", list_data_changes(previous, current));
  if (previous.get_string("build") != current.get_string("build")) {
    causes.push_back(
        fmt::format("another build of Ballast ({} {:.8}; this is {} {:.8})",
                    previous.get_string("ballast_version"), previous.get_string("build"),
                    current.get_string("ballast_version"), current.get_string("build")));
  }
  return join(causes, " and ");
}

std::vector<fs::path> list_input_files(const DataTree& fingerprint) {
  std::vector<fs::path> files;
  for (const char* name : {"config_files", "files"}) {
    if (fingerprint.arrays.contains(name)) files.append_range(fingerprint.get_strings(name));
  }
  return files;
}

void require_no_scanned_data(const fs::path& directory, std::string_view option,
                             const DataTree& fingerprint) {
  for (const fs::path root : fingerprint.get_strings("scanned_directories")) {
    std::error_code error;
    const fs::path relative = fs::relative(directory, root, error);
    if (error || relative.empty() || *relative.begin() == "..") continue;
    const std::string prefix = (root / relative / "").lexically_normal();
    for (const std::string& file : fingerprint.get_strings("files")) {
      if (!file.starts_with(prefix)) continue;
      throw InputError(
          "{}: contains files of the dataset, such as {}; choose another directory with {}",
          directory.string(), file, option);
    }
  }
}

}  // namespace ballast
