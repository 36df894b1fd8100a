#include <ballast/core/error.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/merged_models.hpp>

namespace ballast {
namespace {

// Rewriting the task file of a smaller model would save a few kilobytes.
constexpr size_t min_large_model_values = 10'000;
constexpr const char* model_paths_group = "model_paths";

size_t count_tree_values(const DataTree& tree) {
  size_t count = 0;
  for (const auto& [name, array] : tree.arrays) count += array.size();
  for (const auto& [name, group] : tree.groups) count += count_tree_values(group);
  return count;
}

}  // namespace

void record_model_path(const std::string& key, const DataTree& task_result,
                       const std::string& task_path, DataTree& run_metadata) {
  const auto model = task_result.groups.find("model");
  if (model != task_result.groups.end() &&
      count_tree_values(model->second) >= min_large_model_values)
    run_metadata.groups[model_paths_group].arrays[key] = {StringVector{task_path + "/model"}};
}

void remove_merged_models(const RunDirectory& run_directory, const DataTree& run_metadata) {
  if (!run_metadata.groups.contains(model_paths_group)) return;
  for (const auto& [key, path] : run_metadata.get_group(model_paths_group).arrays) {
    DataTree task_result = hdf5::read_tree(hdf5::Group::open(run_directory.get_task_file(key)));
    if (task_result.groups.erase("model") == 0) continue;
    task_result.attributes[merged_model_attribute] = std::int64_t{1};
    run_directory.write_task_result(key, task_result);
  }
}

std::optional<hdf5::Group> find_merged_model(const std::filesystem::path& results_file,
                                             const std::string& key) {
  try {
    const hdf5::Group root = hdf5::Group::open(results_file);
    const Array path = root.open_group("run").open_group(model_paths_group).read(key);
    const auto* const strings = std::get_if<StringVector>(&path.values);
    if (strings == nullptr || strings->empty()) return std::nullopt;
    return root.open_group(strings->front());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace ballast
