#pragma once

#include <ballast/core/lease.hpp>
#include <ballast/runner/plan.hpp>

#include "commands/commands.hpp"

namespace ballast {

/// Declares the arguments of every command that takes a config.
std::vector<Argument> make_study_arguments();

/// Returns `defaults` with the values in `arguments` applied.
RunOptions parse_run_options(const Arguments& arguments, const Communicator& communicator,
                             RunOptions defaults);
/// Returns the default run options for `config_path` with the values in `arguments` applied.
RunOptions make_run_options(const std::filesystem::path& config_path, const Arguments& arguments,
                            const Communicator& communicator);

/// Collective. Throws if the launcher started processes that are not in one MPI world, and warns if
/// the cores are oversubscribed.
void validate_process_layout(const RunOptions& run_options, const Communicator& communicator);

/// Prints the lines of `Dataset::notes` that are not yet in `printed_notes`, and adds them to it.
void print_dataset_notes(const DatasetCache& dataset_cache, const RunOptions& run_options,
                         std::set<std::string>& printed_notes);

/// Collective. Runs `work`. Any failure other than an interruption by a signal is recorded under
/// `worker_name`, for `ballast status` to report.
void run_recording_error(const std::string& worker_name, const RunOptions& run_options,
                         const Communicator& communicator, const std::function<void()>& work);

/// The studies that a config file defines: a single study or, for a suite, one per member.
class SuitePlan {
 public:
  /// Collective. Reads and validates every config, but reads no data.
  SuitePlan(const std::filesystem::path& config_path, const StringVector& overrides,
            RunOptions run_options, const Communicator& communicator);

  [[nodiscard]] bool is_suite() const { return !suite_yaml_.empty(); }
  [[nodiscard]] const RunOptions& get_run_options() const { return run_options_; }
  /// Root rank only. Locks the output directory of a suite and writes a copy of the suite file to
  /// it. Returns null if the config is not a suite.
  [[nodiscard]] std::unique_ptr<Lease> claim_suite_directory() const;

  /// Plans each study that has any data, and calls `callback` with the plan, its run options and
  /// its member name. Prints each dataset note once. Returns the missing-data messages of all
  /// studies.
  std::string for_each_plan(
      const std::function<void(const Plan&, const RunOptions&, const std::string& member_name)>&
          callback) const;

 private:
  RunOptions run_options_;
  Communicator communicator_;
  std::filesystem::path config_path_;
  std::string suite_yaml_;
  std::vector<std::pair<std::string, Study>> studies_;
};

/// Returns `directory` itself for a single run or, for a suite, the directories of the members that
/// have started.
std::vector<std::filesystem::path> list_run_directories(const std::filesystem::path& directory);

/// Prints a warning to standard error for each results.h5 in `directories` (of runs or suites) that
/// a later, unfinished run is replacing.
void warn_about_outdated_results(const StringVector& directories);

}  // namespace ballast
