#pragma once

#include <ballast/runner/extent_copy.hpp>
#include <ballast/statistics/matrix.hpp>

#include <optional>

// Transfers distributed arrays from a task to the results. Each rank writes its rows to files in
// the task's directory, and the task's result lists these files. A large array is stored once: its
// row files are removed when results.h5 has it.
namespace ballast {

/// An array of doubles that is the concatenation of the array `name` of several row files.
struct RowArray {
  std::string name;
  std::string results_path;  ///< relative to the task's group in results.h5
  hdf5::Shape shape;
};

/// Creates the `directory` of a task's row files. Collective.
void prepare_row_directory(const Communicator& communicator,
                           const std::filesystem::path& directory);

/// Returns a file name that determines the contents, for any rank count.
std::string make_row_file_name(const std::string& prefix, Range rows);

/// Lists `array` in `task_result`. `local_files` are this rank's checksummed files in `directory`;
/// the rows are in rank order. Collective.
void add_row_array(const Communicator& communicator, const std::filesystem::path& directory,
                   const StringVector& local_files, const RowArray& array, DataTree& task_result);

/// Writes the local rows of `matrix` to `directory`, and lists it as `name` in `task_result`.
/// Collective.
void write_row_files(const std::filesystem::path& directory, const std::string& name,
                     const DistributedMatrix& matrix, DataTree& task_result);

/// The arrays that the result of one task lists.
class RowArrays {
 public:
  /// `results_file` has the arrays of the task `key` if `directory` no longer does.
  RowArrays(std::filesystem::path directory, std::filesystem::path results_file, std::string key)
      : directory_(std::move(directory)),
        results_file_(std::move(results_file)),
        key_(std::move(key)) {}

  /// Returns whether each array that `task_group` lists has valid row files, or is in the results.
  [[nodiscard]] bool are_available(const hdf5::Group& task_group) const;

  /// Removes the list of arrays from `task_result`, and returns it.
  static DataTree extract_list(DataTree& task_result);

  /// Allocates the arrays of `list` for the task at `task_path` under `root`, and appends the
  /// `copies` that fill them. If they are large, records `task_path` in `run_metadata`.
  void add_to_results(const DataTree& list, const hdf5::Group& root, const std::string& task_path,
                      DataTree& run_metadata, std::vector<ExtentCopy>& copies) const;

  /// Returns the keys of the tasks whose row files are redundant once the results are written.
  static StringVector list_merged_keys(const DataTree& run_metadata);

 private:
  [[nodiscard]] std::optional<FileExtent> find_merged_array(const DataTree& entry) const;
  [[nodiscard]] std::vector<FileExtent> list_sources(const DataTree& entry) const;

  std::filesystem::path directory_;
  std::filesystem::path results_file_;
  std::string key_;
};

}  // namespace ballast
