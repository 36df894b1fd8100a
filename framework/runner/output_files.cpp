#include <ballast/core/output_names.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/report/page.hpp>
#include <ballast/runner/fingerprint.hpp>
#include <ballast/runner/output_files.hpp>
#include <ballast/runner/predictions_file.hpp>
#include <ballast/runner/result_tables.hpp>
#include <ballast/runner/run_directory.hpp>

namespace ballast {

namespace fs = std::filesystem;

namespace {

// CSV has no signature, so the file is identified by its header and by the run files next to it.
bool is_summary_file(const fs::path& file) {
  const std::string head = read_file_head(file, size_t{1} << 16);
  const std::string header = head.substr(0, head.find('\n'));
  const fs::path directory = file.parent_path();
  return header.starts_with("case,") && header.contains(",metric,mean,std,runs") &&
         is_run_directory(directory);
}

}  // namespace

bool is_suite_copy(const fs::path& file) {
  return read_file_head(file, suite_copy_header.size()) == suite_copy_header;
}

bool is_versioned_file(const fs::path& file) {
  try {
    return hdf5::Group::open(file).read_attributes().contains("ballast_version");
  } catch (const InputError&) {
    return false;
  }
}

ReplacePolicy make_replace_policy(const RunOptions& run_options, const DataTree& fingerprint) {
  return {run_options.overwrite, list_input_files(fingerprint)};
}

void require_separate_directories(const RunOptions& run_options, const DataTree& fingerprint) {
  require_no_scanned_data(run_options.output_directory, "--out", fingerprint);
  require_no_scanned_data(run_options.cache_directory, "--cache-dir", fingerprint);
}

void require_replaceable_results(const fs::path& directory, const ReplacePolicy& policy) {
  const RunDirectory run_directory(directory);
  require_replaceable(run_directory.get_results_file(), is_versioned_file, policy);
  require_replaceable(run_directory.get_summary_file(), is_summary_file, policy);
  require_replaceable(run_directory.get_predictions_file(), is_predictions_file, policy);
  require_replaceable_tables(directory, policy);
  require_replaceable(directory / manifest_file_name, is_versioned_file, policy);
  ReportPage::require_replaceable_page(directory, policy);
}

}  // namespace ballast
