#include <ballast/cluster/submission.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/report/sections/report.hpp>
#include <ballast/runner/cache_directory.hpp>
#include <ballast/runner/output_files.hpp>
#include <ballast/runner/run_directory.hpp>
#include <ballast/runner/runner.hpp>

#include "commands/study_arguments.hpp"
#include "experiment_types/experiment_types.hpp"

#include <fmt/core.h>

namespace ballast {
namespace {

namespace fs = std::filesystem;

std::string make_worker_name(const RunOptions& run_options, const Arguments& arguments) {
  if (run_options.shard) return make_shard_worker_name(run_options.shard->index);
  return arguments.has("--cache-only") ? "diagrams" : "run";
}

void run_plan(const Plan& plan, const Manifest& manifest, const RunOptions& run_options,
              const Arguments& arguments, const Communicator& communicator) {
  std::unique_ptr<Lease> cache_lease;
  communicator.run_on_root([&] {
    cache_lease = lease_cache_entries(run_options.cache_directory, plan.list_cache_keys());
  });
  const auto task_keys = run_options.shard ? manifest.list_shard_task_keys(run_options.shard->index)
                                           : manifest.list_task_keys();
  if (arguments.has("--cache-only")) {
    fill_caches(plan, task_keys, run_options, communicator);
    return;
  }
  const DataTree timings = run_tasks(plan, task_keys, run_options, communicator);
  if (run_options.shard) {
    run_options.log_line(fmt::format(
        "shard {}/{} is done; when all shards are done, `ballast merge` merges them in {}",
        run_options.shard->index, run_options.shard->count, run_options.output_directory.string()));
    return;
  }
  fmt::print("{}", finish_run(plan, run_options, communicator, timings));
  communicator.run_on_root([&] {
    write_report(run_options.output_directory, make_replace_policy(run_options, plan.fingerprint));
  });
}

// The entry point of a queued job. It does not read the config, list the data directory or hash the
// data, unless it is the job that fills the cache.
void run_from_manifest(const fs::path& manifest_path, const Arguments& arguments,
                       const Communicator& communicator) {
  Manifest manifest;
  communicator.run_and_sync_errors([&] { manifest = Manifest::read(manifest_path.parent_path()); });
  const RunOptions run_options = parse_run_options(arguments, communicator, manifest.run_options);
  validate_process_layout(run_options, communicator);
  const bool is_cache_only = arguments.has("--cache-only");
  communicator.run_and_sync_errors([&] {
    const bool has_matching_shard_count =
        run_options.shard && run_options.shard->count == manifest.shard_count;
    if (arguments.has("--set") || !(is_cache_only || has_matching_shard_count)) {
      throw InputError(
          "{}: a manifest requires --cache-only or --shard I/{}, and does not accept --set",
          manifest_path.string(), manifest.shard_count);
    }
  });
  std::unique_ptr<Lease> directory_lease;
  communicator.run_on_root([&] {
    directory_lease = RunDirectory(run_options.output_directory).claim(manifest.list_task_keys());
  });
  run_recording_error(make_worker_name(run_options, arguments), run_options, communicator, [&] {
    run_plan(
        manifest.rebuild_plan(get_experiment_types(), run_options, communicator, is_cache_only),
        manifest, run_options, arguments, communicator);
  });
}

void claim_and_run(const Plan& plan, const RunOptions& run_options, const Arguments& arguments,
                   const Communicator& communicator) {
  std::unique_ptr<Lease> directory_lease;
  const RunDirectory run_directory(run_options.output_directory);
  communicator.run_on_root([&] {
    require_writable_outputs(plan, run_options);
    directory_lease = run_directory.claim(plan.list_task_keys());
    require_no_queued_jobs(run_options.output_directory, plan.list_task_keys());
  });
  const Manifest manifest = begin_run(plan, run_options, communicator);
  communicator.run_on_root([&] {
    // A shard must not remove the error files of the other shards.
    for (const char* worker_name : {"run", "diagrams", "merge"})
      run_directory.remove_errors(run_options.shard ? worker_name : "");
  });
  run_recording_error(make_worker_name(run_options, arguments), run_options, communicator,
                      [&] { run_plan(plan, manifest, run_options, arguments, communicator); });
}

void run_experiments(const Arguments& arguments, const Communicator& communicator) {
  const fs::path config_path = arguments.get_string("CONFIG");
  if (config_path.filename() == manifest_file_name) {
    run_from_manifest(config_path, arguments, communicator);
    return;
  }
  const RunOptions base_options = make_run_options(config_path, arguments, communicator);
  validate_process_layout(base_options, communicator);
  const SuitePlan suite_plan(config_path, arguments.get_all("--set"), base_options, communicator);
  std::unique_ptr<Lease> suite_lease;
  communicator.run_on_root([&] { suite_lease = suite_plan.claim_suite_directory(); });
  const std::string missing_data_message = suite_plan.for_each_plan(
      [&](const Plan& plan, const RunOptions& run_options, const std::string& member_name) {
        if (suite_plan.is_suite() && communicator.is_root()) {
          fmt::print("\n== {}\n", member_name);
          std::fflush(stdout);
        }
        claim_and_run(plan, run_options, arguments, communicator);
      });
  if (suite_plan.is_suite() && !base_options.shard && !arguments.has("--cache-only"))
    communicator.run_on_root(
        [&] { write_report(base_options.output_directory, {base_options.overwrite}); });
  throw_if_data_missing(missing_data_message);
}

}  // namespace

Command make_run_command() {
  std::vector<Argument> arguments = make_study_arguments();
  arguments.push_back({"--cache-only", "Compute the diagrams into the cache, and run no task.",
                       Argument::Arity::zero});
  return {"run", "Runs an experiment, or resumes it.", arguments, run_experiments};
}

}  // namespace ballast
