#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/file_checksum.hpp>
#include <ballast/core/output_directory.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/fingerprint.hpp>
#include <ballast/runner/merged_models.hpp>
#include <ballast/runner/row_files.hpp>
#include <ballast/runner/run_directory.hpp>

#include <algorithm>

namespace ballast {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view error_file_prefix = ".ballast-";

std::string get_worker_name(const fs::path& error_file) {
  return error_file.stem().string().substr(error_file_prefix.size());
}

}  // namespace

std::string make_shard_worker_name(size_t index) { return fmt::format("shard-{}", index); }

fs::path RunDirectory::get_task_file(const std::string& key) const {
  return directory_ / "parts" / (key + ".h5");
}

fs::path RunDirectory::get_checkpoint_file(const std::string& key) const {
  return directory_ / "parts" / (key + ".checkpoint");
}

std::set<std::string> RunDirectory::list_stored_keys(const char* extension) const {
  const size_t key_length = compute_digest("").size();
  std::set<std::string> keys;
  std::error_code ignored_error;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(directory_ / "parts", ignored_error)) {
    const std::string name = entry.path().stem();
    const bool is_key = name.size() == key_length &&
                        name.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_key && entry.path().extension() == extension) keys.insert(name);
  }
  return keys;
}

StringVector RunDirectory::list_foreign_task_keys(const std::set<std::string>& keys) const {
  StringVector foreign_keys;
  std::ranges::set_difference(list_stored_keys(".h5"), keys, std::back_inserter(foreign_keys));
  return foreign_keys;
}

std::set<std::string> RunDirectory::read_merged_task_keys() const {
  if (!fs::exists(get_results_file())) return {};
  try {
    const DataTree run_metadata =
        hdf5::read_tree(hdf5::open_versioned_file(get_results_file()).open_group("run"));
    return {run_metadata.get_strings("parts").begin(), run_metadata.get_strings("parts").end()};
  } catch (const InputError&) {
    return {""};
  }
}

bool RunDirectory::has_foreign_results(const std::set<std::string>& keys) const {
  return !std::ranges::includes(keys, read_merged_task_keys());
}

void RunDirectory::prepare() const {
  ensure_directory(directory_ / "parts");
  remove_stale_temporary_files(directory_);
  remove_stale_temporary_files(directory_ / "parts");
}

std::unique_ptr<Lease> RunDirectory::claim(const std::set<std::string>& keys) const {
  create_output_directory(directory_);
  return claim_directory(directory_, results_lease_scope,
                         compute_digest(join(StringVector(std::from_range, keys))));
}

void RunDirectory::require_no_foreign_results(const std::set<std::string>& keys,
                                              const DataTree& fingerprint, bool overwrite,
                                              const std::string& missing_data_message) const {
  if (overwrite || (list_foreign_task_keys(keys).empty() && !has_foreign_results(keys))) return;
  if (!missing_data_message.empty()) {
    throw InputError(
        "{}\n{} contains results that may belong to the missing data; restore the data, or choose "
        "another directory with --out",
        missing_data_message, directory_.string());
  }
  const bool is_results_file_foreign = has_foreign_results(keys);
  const std::string changes =
      describe_changes(read_fingerprint(is_results_file_foreign ? get_results_file()
                                                                : directory_ / manifest_file_name),
                       fingerprint);
  const fs::path example_file =
      is_results_file_foreign ? get_results_file() : get_task_file(list_foreign_task_keys(keys)[0]);
  throw InputError(
      "{}: contains results of {}; choose another directory with --out, or replace them with "
      "--overwrite",
      directory_.string(), changes.empty() ? "another run, in " + example_file.string() : changes);
}

void RunDirectory::remove_stale_files(const std::set<std::string>& keys) const {
  for (const std::string& key : list_foreign_task_keys(keys)) {
    fs::remove(get_task_file(key));
    fs::remove_all(get_task_directory(key));
  }
  for (const std::string& key : list_stored_keys(".checkpoint"))
    fs::remove(get_checkpoint_file(key));
  std::error_code ignored_error;
  for (const std::string& key : list_stored_keys(".claims"))
    fs::remove_all(get_claim_directory(key), ignored_error);
  remove_errors();
}

std::vector<fs::path> RunDirectory::list_error_files() const {
  std::vector<fs::path> files;
  std::error_code ignored_error;
  for (const fs::path& file : fs::directory_iterator(directory_, ignored_error)) {
    if (file.filename().native().starts_with(error_file_prefix) && file.extension() == ".error")
      files.push_back(file);
  }
  return files;
}

void RunDirectory::record_error(const std::string& worker, const std::string& message) const {
  try {
    write_text_atomically(directory_ / fmt::format("{}{}.error", error_file_prefix, worker),
                          message);
  } catch (const std::system_error&) {
    return;  // a full disk must not hide `message`, which the caller reports
  }
}

std::map<std::string, std::string> RunDirectory::read_errors() const {
  constexpr size_t max_message_bytes = 2000;
  std::map<std::string, std::string> errors;
  for (const fs::path& file : list_error_files())
    errors[get_worker_name(file)] = read_file_head(file, max_message_bytes);
  return errors;
}

void RunDirectory::remove_errors(const std::string& worker) const {
  for (const fs::path& file : list_error_files()) {
    if (worker.empty() || get_worker_name(file) == worker) fs::remove(file);
  }
}

RunDirectory::TaskState RunDirectory::get_task_state(const std::string& key) const {
  const fs::path file = get_task_file(key);
  if (!fs::exists(file))
    return fs::exists(get_checkpoint_file(key)) ? TaskState::started : TaskState::missing;
  if (!has_valid_checksum(file)) return TaskState::corrupt;
  const hdf5::Group root = hdf5::Group::open(file);
  if (!RowArrays(get_task_directory(key), get_results_file(), key).are_available(root))
    return fs::exists(get_task_directory(key)) ? TaskState::corrupt : TaskState::missing;
  const bool has_lost_model = root.read_attributes().contains(merged_model_attribute) &&
                              !find_merged_model(get_results_file(), key);
  return has_lost_model ? TaskState::missing : TaskState::complete;
}

void RunDirectory::write_task_result(const std::string& key, const DataTree& result) const {
  hdf5::Group::write_checksummed_file(
      get_task_file(key), [&](const hdf5::Group& root) { hdf5::write_tree(root, result); });
}

DataTree RunDirectory::read_task_result(const std::string& key) const {
  DataTree result = hdf5::read_tree(hdf5::Group::open(get_task_file(key)));
  if (result.attributes.erase(merged_model_attribute) == 0) return result;
  const std::optional<hdf5::Group> model = find_merged_model(get_results_file(), key);
  if (!model) {
    throw InputError("{}: no longer contains the model of {}; repeat the run to fit it again",
                     get_results_file().string(), get_task_file(key).string());
  }
  result.groups["model"] = hdf5::read_tree(*model);
  return result;
}

}  // namespace ballast
