#pragma once

#include <ballast/core/data_tree.hpp>

#include "support/support.hpp"

namespace ballast::testing {

struct ProcessResult {
  int exit_status = 0;
  std::string out;
  std::string err;
};

using CsvRow = std::map<std::string, std::string>;

/// Runs the `ballast` executable in a temporary directory. File names are relative to that
/// directory.
class CliFixture : public TemporaryDirectory {
 public:
  /// Runs `ballast ARGUMENTS` through the shell, under mpirun unless `rank_count` is 0.
  [[nodiscard]] ProcessResult try_run(const std::string& arguments, size_t rank_count = 0) const;
  /// Like `try_run`, but requires exit status 0.
  ProcessResult run(const std::string& arguments, size_t rank_count = 0) const;
  /// Checks for exit status 2 and exactly one error message, which contains all
  /// `expected_substrings`.
  void check_fails(const std::string& arguments,
                   std::initializer_list<std::string_view> expected_substrings,
                   size_t rank_count = 0) const;
  [[nodiscard]] ProcessResult run_shell(const std::string& command) const;

  /// Returns whether h5diff finds the results.h5 files of two output directories equal, ignoring
  /// /run.
  [[nodiscard]] bool have_equal_results(const std::string& first_directory,
                                        const std::string& second_directory) const;
  /// Runs `config_path` into the output directories `one` and `three`, and checks that their
  /// results are equal.
  void run_on_one_and_three_ranks(const std::string& config_path = "a.yaml") const;
  [[nodiscard]] DataTree read_results(const std::string& output_directory,
                                      const std::string& group) const;
  /// Returns the row of summary.csv for `metric` and `case_index`.
  [[nodiscard]] CsvRow read_summary_row(const std::string& output_directory,
                                        const std::string& metric, size_t case_index = 0) const;
  [[nodiscard]] double read_metric_mean(const std::string& output_directory,
                                        const std::string& metric, size_t case_index = 0) const;
};

/// Parses `csv`, which must have a header and no quoted fields.
std::vector<CsvRow> parse_csv_rows(const std::string& csv);

/// Checks that `csv`, the output of `predict`, matches the predictions in `task_result` for its
/// test items.
void check_predictions(const std::string& csv, const DataTree& task_result);

/// Skips the test if the shell command `command` fails.
void skip_unless_command_succeeds(const std::string& command, std::string_view requirement);

std::filesystem::path get_source_directory();
std::string get_program_path();
/// Returns the MPI launch command, to which the caller appends the rank count.
std::string get_launcher_prefix();

/// Returns a `table` dataset of noisy rings, labelled by radius or, if `has_random_labels` is true,
/// at random.
std::string make_rings_csv(size_t item_count, std::uint64_t seed, bool has_random_labels = false);

}  // namespace ballast::testing
