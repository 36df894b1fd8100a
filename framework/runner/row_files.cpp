#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/file_checksum.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/row_files.hpp>

#include <algorithm>
#include <set>

namespace ballast {
namespace {

namespace fs = std::filesystem;

constexpr const char* row_files_group = "row_files";
constexpr const char* row_paths_group = "row_paths";
constexpr size_t min_large_row_bytes = size_t{1} << 20;

hdf5::Shape get_listed_shape(const DataTree& entry) {
  return {entry.get_int64s("shape").begin(), entry.get_int64s("shape").end()};
}

std::string resolve_results_path(const std::string& task_path, const DataTree& entry) {
  return (fs::path(task_path) / entry.get_string("results_path")).lexically_normal();
}

}  // namespace

void prepare_row_directory(const Communicator& communicator, const fs::path& directory) {
  communicator.run_on_root([&] {
    ensure_directory(directory);
    remove_stale_temporary_files(directory);
  });
}

std::string make_row_file_name(const std::string& prefix, Range rows) {
  return fmt::format("{}-{}-{}.h5", prefix, rows.begin, rows.end - 1);
}

void add_row_array(const Communicator& communicator, const fs::path& directory,
                   const StringVector& local_files, const RowArray& array, DataTree& task_result) {
  std::vector<size_t> extents;
  communicator.run_and_sync_errors([&] {
    for (const std::string& file : local_files) {
      const auto [offset, byte_count] =
          hdf5::Group::open(directory / file).locate_array(array.name);
      extents.insert(extents.end(), {offset, byte_count});
    }
  });
  auto& entries = task_result.groups[row_files_group].groups;
  const std::string entry_name = std::to_string(entries.size());
  entries[entry_name] = {
      .attributes = {{"results_path", array.results_path}},
      .arrays = {{"shape", make_int64_array(array.shape)},
                 {"files", {all_gather_strings(communicator, local_files)}},
                 {"extents", make_int64_array(communicator.all_gather(extents))}}};
}

void write_row_files(const fs::path& directory, const std::string& name,
                     const DistributedMatrix& matrix, DataTree& task_result) {
  prepare_row_directory(matrix.communicator, directory);
  StringVector local_files;
  matrix.communicator.run_and_sync_errors([&] {
    if (matrix.local_block.values.empty()) return;
    local_files.push_back(make_row_file_name(name, matrix.local_rows));
    hdf5::Group::write_checksummed_file(directory / local_files[0], [&](const hdf5::Group& root) {
      root.create_array("rows", {matrix.local_rows.size(), matrix.get_column_count()});
      root.write_rows("rows", 0, matrix.local_block.values);
    });
  });
  add_row_array(matrix.communicator, directory, local_files,
                {"rows", name, {matrix.row_count, matrix.get_column_count()}}, task_result);
}

std::optional<FileExtent> RowArrays::find_merged_array(const DataTree& entry) const {
  try {
    const hdf5::Group root = hdf5::Group::open(results_file_);
    const DataTree paths{
        .arrays = {{key_, root.open_group("run").open_group(row_paths_group).read(key_)}}};
    if (paths.get_strings(key_).empty()) return std::nullopt;
    const std::string path = resolve_results_path(paths.get_strings(key_).front(), entry);
    if (root.read_shape(path) != get_listed_shape(entry)) return std::nullopt;
    const auto [offset, byte_count] = root.locate_array(path);
    return FileExtent{results_file_, offset, byte_count};
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool RowArrays::are_available(const hdf5::Group& task_group) const {
  if (!task_group.contains(row_files_group)) return true;
  std::set<std::string> valid_files;  // a file may have rows of several arrays
  const auto is_valid = [&](const std::string& file) {
    if (!valid_files.contains(file) && !has_valid_checksum(directory_ / file)) return false;
    valid_files.insert(file);
    return true;
  };
  const DataTree list = hdf5::read_tree(task_group.open_group(row_files_group));
  return std::ranges::all_of(list.groups, [&](const auto& entry) {
    return find_merged_array(entry.second).has_value() ||
           std::ranges::all_of(entry.second.get_strings("files"), is_valid);
  });
}

DataTree RowArrays::extract_list(DataTree& task_result) {
  auto node = task_result.groups.extract(row_files_group);
  return node.empty() ? DataTree{} : std::move(node.mapped());
}

std::vector<FileExtent> RowArrays::list_sources(const DataTree& entry) const {
  if (const std::optional<FileExtent> merged = find_merged_array(entry)) return {*merged};
  const StringVector& files = entry.get_strings("files");
  const std::vector<size_t> extents = entry.get_indices("extents", 2 * files.size(), SIZE_MAX);
  std::vector<FileExtent> sources;
  sources.reserve(files.size());
  for (size_t i = 0; i < files.size(); ++i)
    sources.push_back({directory_ / files[i], extents[2 * i], extents[2 * i + 1]});
  return sources;
}

void RowArrays::add_to_results(const DataTree& list, const hdf5::Group& root,
                               const std::string& task_path, DataTree& run_metadata,
                               std::vector<ExtentCopy>& copies) const {
  size_t byte_count = 0;
  for (const auto& [name, entry] : list.groups) {
    const std::vector<FileExtent> sources = list_sources(entry);
    add_copied_array(root, resolve_results_path(task_path, entry), get_listed_shape(entry), sources,
                     copies);
    for (const FileExtent& source : sources) byte_count += source.byte_count;
  }
  if (byte_count >= min_large_row_bytes)
    run_metadata.groups[row_paths_group].arrays[key_] = {StringVector{task_path}};
}

StringVector RowArrays::list_merged_keys(const DataTree& run_metadata) {
  StringVector keys;
  if (!run_metadata.groups.contains(row_paths_group)) return keys;
  for (const auto& [key, path] : run_metadata.get_group(row_paths_group).arrays)
    keys.push_back(key);
  return keys;
}

}  // namespace ballast
