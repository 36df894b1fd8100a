#include <ballast/api/model_file.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/progress_reporter.hpp>
#include <ballast/estimators/fit_model.hpp>
#include <ballast/formats/hdf5/tree_file.hpp>
#include <ballast/runner/cache_directory.hpp>
#include <ballast/runner/checkpoint.hpp>
#include <ballast/runner/fingerprint.hpp>
#include <ballast/runner/fit_estimate.hpp>
#include <ballast/runner/memory.hpp>
#include <ballast/runner/output_files.hpp>
#include <ballast/runner/results.hpp>

#include "commands/study_arguments.hpp"
#include "experiment_types/experiment_types.hpp"
#include "experiment_types/supervised.hpp"

namespace ballast {
namespace {

namespace fs = std::filesystem;

void require_single_model(const Study& study) {
  if (study.sweep_points.size() > 1) {
    const ConfigNode& value = study.sweep_points.front().swept_values.front();
    study.config["sweep"].throw_error(fmt::format(
        "`train` fits one case, but the sweep has {}; select one, for example with --set '{}={}'",
        study.sweep_points.size(), value.key, format_config_value(value)));
  }
  const ConfigNode& config = study.sweep_points.front().get_config();
  if (config.find("model") == nullptr)
    config["experiment"].throw_error("this experiment has no model to train; use `ballast run`");
}

bool has_model_with_key(const fs::path& model_path, const std::string& key) {
  try {
    return hdf5::read_tree(hdf5::open_versioned_file(model_path).open_group("run"))
               .get_string("key") == key;
  } catch (const InputError&) {
    return false;
  }
}

void require_replaceable_model(const RunOptions& run_options, const std::string& key,
                               const DataTree& fingerprint) {
  const fs::path model_path = run_options.output_directory / model_file_name;
  require_replaceable(model_path, is_versioned_file, make_replace_policy(run_options, fingerprint));
  if (run_options.overwrite || !fs::exists(model_path) || has_model_with_key(model_path, key))
    return;
  const std::string changes = describe_changes(read_fingerprint(model_path), fingerprint);
  throw InputError(
      "{}: contains another model{}; choose another directory with --out, or replace it with "
      "--overwrite",
      model_path.string(), changes.empty() ? "" : ", of " + changes);
}

// A model and a run's results have no file in common, so their leases have different scopes.
std::vector<std::unique_ptr<Lease>> claim_model_directories(const SweepPoint& sweep_point,
                                                            const RunOptions& run_options,
                                                            const DataTree& fingerprint) {
  require_separate_directories(run_options, fingerprint);
  std::vector<std::unique_ptr<Lease>> leases;
  create_output_directory(run_options.output_directory);
  leases.push_back(
      claim_directory(run_options.output_directory, "model", sweep_point.compute_key()));
  require_replaceable_model(run_options, sweep_point.compute_key(), fingerprint);
  remove_stale_temporary_files(run_options.output_directory);
  std::set<std::string> cache_keys;
  for (const ItemCache* cache : sweep_point.list_caches()) cache_keys.insert(cache->get_key());
  leases.push_back(lease_cache_entries(run_options.cache_directory, cache_keys));
  return leases;
}

void run_train_command(const Arguments& arguments, const Communicator& communicator) {
  const RunOptions run_options =
      make_run_options(arguments.get_string("CONFIG"), arguments, communicator);
  Study study;
  communicator.run_and_sync_errors([&] {
    if (run_options.shard)
      throw InputError("--shard: `train` has one task, which ranks can share but shards cannot");
    study = read_study(arguments.get_string("CONFIG"), arguments.get_all("--set"),
                       get_experiment_types().get_declarations());
    require_single_model(study);
  });
  validate_process_layout(run_options, communicator);
  SweepPointLoader loader(study, run_options, communicator);
  const SweepPoint sweep_point = loader.open(study.sweep_points.front());
  std::set<std::string> printed_notes;
  print_dataset_notes(loader.get_dataset_cache(), run_options, printed_notes);
  Labels labels;
  communicator.run_and_sync_errors([&] { labels = make_supervised_labels(sweep_point); });
  const fs::path model_path = run_options.output_directory / model_file_name;
  const size_t available_bytes = get_available_memory(run_options, communicator);
  DataTree fingerprint;
  std::vector<std::unique_ptr<Lease>> leases;
  communicator.run_on_root([&] {
    compute_required_ranks(
        bound_task_memory(sweep_point, estimate_fit_memory(sweep_point, labels), available_bytes),
        communicator.size(), available_bytes);
    fingerprint = make_fingerprint(study, loader.get_dataset_cache(), run_options);
    leases = claim_model_directories(sweep_point, run_options, fingerprint);
    fmt::print(run_options.log, "{}\n", labels.describe());
  });

  for (const ItemCache* cache : sweep_point.list_caches()) cache->fill(communicator, run_options);
  ProgressReporter progress("training", run_options.log);
  TaskContext context(communicator);
  const Checkpoint checkpoint(
      run_options.output_directory / (sweep_point.compute_key() + ".checkpoint"), run_options);
  Model model;
  checkpoint.run(
      context, [&](double fraction_complete) { progress.update(fraction_complete); },
      [&] {
        model = train_model(context, context.get_item_source(sweep_point), labels,
                            sweep_point.candidates, {.replay_log = context.replay_log});
      });
  progress.finish();

  DataTree run_metadata = gather_run_metadata(communicator);
  run_metadata.attributes["key"] = sweep_point.compute_key();
  run_metadata.groups["fingerprint"] = fingerprint;
  communicator.run_on_root([&] {
    require_replaceable_model(run_options, sweep_point.compute_key(), fingerprint);
    write_model(model_path, model, {.groups = {{"run", run_metadata}}});
    checkpoint.remove();
    const auto selected = std::ranges::find(sweep_point.candidates, model.pipeline,
                                            &HyperparameterCandidate::pipeline);
    for (const ConfigNode& value : selected->selected_values) {
      fmt::print(run_options.log, "selected {}={}\n", value.key, format_config_value(value));
    }
    fmt::print("{}\n", model_path.string());
  });
}

}  // namespace

Command make_train_command() {
  return {"train", "Fits one case on all labelled items, and writes model.h5.",
          make_study_arguments(), run_train_command};
}

}  // namespace ballast
