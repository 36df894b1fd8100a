#include <ballast/cluster/run_status.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/parallel/collective_error.hpp>
#include <ballast/report/sections/report.hpp>
#include <ballast/runner/cache_directory.hpp>
#include <ballast/runner/output_files.hpp>
#include <ballast/runner/runner.hpp>

#include "commands/study_arguments.hpp"
#include "experiment_types/experiment_types.hpp"

namespace ballast {
namespace {

namespace fs = std::filesystem;

// Returns the missing-data message of the run, which is empty if no data is missing.
std::string merge_run(const fs::path& output_directory, const Arguments& arguments,
                      const Communicator& communicator) {
  Manifest manifest;
  const RunDirectory run_directory(output_directory);
  communicator.run_and_sync_errors([&] {
    manifest = Manifest::read(output_directory);
    // The original run's --overwrite remains in effect until its results are written.
    manifest.run_options.overwrite &=
        run_directory.read_merged_task_keys() != manifest.list_task_keys();
  });
  RunOptions run_options = parse_run_options(arguments, communicator, manifest.run_options);
  run_options.output_directory = output_directory;
  const ReplacePolicy policy = make_replace_policy(run_options, manifest.fingerprint);
  std::unique_ptr<Lease> directory_lease;
  communicator.run_on_root([&] {
    directory_lease = run_directory.claim(manifest.list_task_keys());
    require_replaceable_results(output_directory, policy);
    RunStatus(output_directory, manifest).require_complete(run_options.overwrite);
  });
  const Plan plan = manifest.rebuild_plan(get_experiment_types(), run_options, communicator);
  run_recording_error("merge", run_options, communicator, [&] {
    std::unique_ptr<Lease> cache_lease;
    communicator.run_on_root([&] {
      cache_lease = lease_cache_entries(run_options.cache_directory, plan.list_cache_keys());
    });
    fill_caches(plan, plan.list_task_keys(), run_options, communicator);
    fmt::print("{}", finish_run(plan, run_options, communicator));
    communicator.run_on_root([&] { write_report(output_directory, policy); });
  });
  return plan.describe_missing_data();
}

void merge_runs(const Arguments& arguments, const Communicator& communicator) {
  const fs::path root_directory = arguments.get_string("DIR");
  std::vector<fs::path> run_directories;
  communicator.run_and_sync_errors([&] { run_directories = list_run_directories(root_directory); });
  StringVector error_messages;
  for (const fs::path& output_directory : run_directories) {
    if (output_directory != root_directory && communicator.is_root())
      fmt::print("\n== {}\n", output_directory.filename().string());
    try {
      throw_if_data_missing(merge_run(output_directory, arguments, communicator));
    } catch (const InputError& error) {
      if (!communicator.is_collective(error)) throw;
      error_messages.emplace_back(error.what());
    }
  }
  communicator.run_on_root([&] {
    if (is_suite_directory(root_directory))
      write_report(root_directory, {arguments.has("--overwrite")});
  });
  if (!error_messages.empty())
    throw_collective_error({ErrorInfo::Type::input, join(error_messages, "\n")});
}

}  // namespace

Command make_merge_command() {
  return {
      "merge",
      "Merges the task files that shards wrote into results.h5, or lists the missing ones.",
      {{"DIR", "The output directory of a run or a suite."},
       {"--cache-dir", "The diagram cache directory. Default: the one that the run used."},
       {"--data-dir", "The data directory, in case diagrams must be recomputed."},
       {"--overwrite",
        "Replace existing results and other files with output names. Inputs are never replaced.",
        Argument::Arity::zero},
       make_threads_argument()},
      merge_runs};
}

}  // namespace ballast
