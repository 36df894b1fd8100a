#include <ballast/config/yaml.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/report/text_table.hpp>
#include <ballast/runner/manifest.hpp>
#include <ballast/runner/memory.hpp>

#include "commands/study_arguments.hpp"

#include <fmt/core.h>

namespace ballast {
namespace {

void validate_all_items(const HashedDataset& dataset, const Communicator& communicator) {
  // A generated dataset has no files, and its options are already validated.
  if (dataset.data.files.empty()) return;
  communicator.run_and_sync_errors([&] {
    dataset.stream_chunks(
        get_local_chunks(dataset, dataset.get_chunks(), communicator),
        [](size_t /*index*/, Item& /*item*/) {},
        [](Range /*chunk*/, std::span<const Item> /*items*/) { return true; });
  });
}

// Prints YAML comments, so that the whole output is a valid config.
void print_sweep_point(const PlannedSweepPoint& planned_point, size_t rank_count,
                       size_t available_bytes) {
  const SweepPoint& sweep_point = *planned_point.sweep_point;
  StringVector channels;
  for (const Channel& channel : sweep_point.candidates.front().pipeline->get_output_channels()) {
    channels.push_back(fmt::format("{} ({})", channel.name, join(channel.axes)));
  }
  const MemoryEstimate estimate =
      estimate_task_memory(sweep_point, planned_point.experiment->estimate_memory());
  fmt::print("# {}{}\n#   channels: {}\n#   tasks: {}", planned_point.title,
             planned_point.experiment->describe(), join(channels), planned_point.tasks.size());
  if (sweep_point.candidates.size() > 1)
    fmt::print(", each selecting among {} hyperparameter candidates",
               sweep_point.candidates.size());
  fmt::print("\n#   memory: about {} for a task on one rank",
             format_bytes(estimate.compute_bytes_per_rank(1)));
  if (rank_count > 1)
    fmt::print(", or {} on each of {}", format_bytes(estimate.compute_bytes_per_rank(rank_count)),
               rank_count);
  if (estimate.compute_bytes_per_rank(rank_count) > available_bytes) {
    const size_t min_rank_count = estimate.compute_min_rank_count(available_bytes);
    fmt::print("; with {} on a rank, {}", format_bytes(available_bytes),
               min_rank_count == SIZE_MAX ? "it cannot run"
                                          : fmt::format("it needs {} ranks", min_rank_count));
  }
  fmt::print("\n");
}

void check_plan(const Plan& plan, const RunOptions& run_options, const Communicator& communicator) {
  const size_t available_bytes = get_available_memory(run_options, communicator);
  std::set<std::string> checked_dataset_keys;
  for (const PlannedSweepPoint& planned_point : plan.sweep_points) {
    if (planned_point.sweep_point &&
        checked_dataset_keys.insert(planned_point.sweep_point->dataset->key).second)
      validate_all_items(*planned_point.sweep_point->dataset, communicator);
  }
  communicator.run_on_root([&] {
    fmt::print("{}\n", to_yaml(plan.study.config));
    for (const PlannedSweepPoint& planned_point : plan.sweep_points) {
      if (planned_point.sweep_point) {
        print_sweep_point(
            planned_point,
            run_options.ranks_per_task > 0 ? run_options.ranks_per_task : communicator.size(),
            available_bytes);
      } else {
        fmt::print("# {}data missing\n", planned_point.title);
      }
    }
    fmt::print("# {} task{} in total; output directory: {}\n", plan.list_distinct_tasks().size(),
               plan.list_distinct_tasks().size() == 1 ? "" : "s",
               run_options.output_directory.string());
    if (run_options.shard) {
      fmt::print("# {} of them are assigned to this shard\n",
                 Manifest::from_plan(plan, run_options, run_options.shard->count)
                     .list_shard_task_keys(run_options.shard->index)
                     .size());
    }
  });
}

void check_config(const Arguments& arguments, const Communicator& communicator) {
  const std::string config_path = arguments.get_string("CONFIG");
  const SuitePlan suite_plan(config_path, arguments.get_all("--set"),
                             make_run_options(config_path, arguments, communicator), communicator);
  throw_if_data_missing(suite_plan.for_each_plan(
      [&](const Plan& plan, const RunOptions& run_options, const std::string& member_name) {
        if (suite_plan.is_suite() && communicator.is_root()) fmt::print("--- # {}\n", member_name);
        check_plan(plan, run_options, communicator);
      }));
}

}  // namespace

Command make_check_command() {
  return {"check",
          "Validates a config and its data; prints the resolved config, the tasks and a memory "
          "estimate.",
          make_study_arguments(), check_config};
}

}  // namespace ballast
