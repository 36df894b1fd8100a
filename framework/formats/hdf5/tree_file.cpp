#include <ballast/core/error.hpp>
#include <ballast/core/version.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>

namespace ballast::hdf5 {
namespace {

// The depth and the group count are limited, because links can form a cycle or an exponentially
// large tree.
DataTree read_subtree(const Group& group, size_t depth, size_t& remaining_group_count) {
  if (depth > 16 || remaining_group_count-- == 0) {
    throw InputError("{}: exceeds the maximum group count or nesting depth of a Ballast file",
                     group.format_path(""));
  }
  DataTree tree{.attributes = group.read_attributes()};
  for (const std::string& name : group.list_children()) {
    if (group.is_group(name)) {
      tree.groups[name] = read_subtree(group.open_group(name), depth + 1, remaining_group_count);
    } else {
      tree.arrays[name] = group.read(name);
    }
  }
  return tree;
}

void write_subtree(const Group& group, const DataTree& tree, bool is_compact) {
  for (const auto& [name, value] : tree.attributes) group.set_attribute(name, value);
  for (const auto& [name, array] : tree.arrays) {
    // HDF5 takes microseconds for each variable-length string.
    if (is_compact || std::holds_alternative<StringVector>(array.values)) {
      group.write_compact(name, array);
    } else {
      group.write(name, array);
    }
  }
  for (const auto& [name, child] : tree.groups)
    write_subtree(group.create_group(name), child,
                  is_compact || name == "model" || name == "evidence");
}

}  // namespace

void write_tree(const Group& group, const DataTree& tree) { write_subtree(group, tree, false); }

DataTree read_tree(const Group& group) {
  size_t remaining_group_count = 100'000;
  return read_subtree(group, 0, remaining_group_count);
}

void write_version(const Group& root) {
  root.set_attribute("format_version", format_version);
  root.set_attribute("ballast_version", std::string(get_version()));
}

Group open_versioned_file(const std::filesystem::path& file) {
  Group root = Group::open(file);
  run_with_error_context([&] { return file.string(); },
                         [&] {
                           const DataTree version_info{.attributes = root.read_attributes()};
                           if (version_info.get_int64("format_version") <= format_version) return;
                           throw InputError(
                               "the file has format {}, from Ballast {}; this is Ballast {}, which "
                               "reads up to format {}: upgrade it",
                               version_info.get_int64("format_version"),
                               version_info.get_string("ballast_version"), get_version(),
                               format_version);
                         });
  return root;
}

}  // namespace ballast::hdf5
