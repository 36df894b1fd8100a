#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/progress_reporter.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/parallel/failure_notifier.hpp>
#include <ballast/runner/checkpoint.hpp>
#include <ballast/runner/memory.hpp>
#include <ballast/runner/output_files.hpp>
#include <ballast/runner/results.hpp>
#include <ballast/runner/runner.hpp>
#include <ballast/runner/task_queue.hpp>

#include <experimental/scope>

#include <algorithm>
#include <random>

namespace ballast {
namespace {

std::vector<PlannedTask> list_pending_tasks(const Plan& plan, const std::set<std::string>& keys,
                                            const RunOptions& run_options,
                                            const Communicator& world_communicator) {
  std::vector<PlannedTask> requested_tasks = plan.list_distinct_tasks();
  std::erase_if(requested_tasks, [&](const PlannedTask& task) { return !keys.contains(task.key); });
  const RunDirectory run_directory(run_options.output_directory);
  std::vector<size_t> pending_indices;
  world_communicator.run_on_root([&] {
    for (size_t t = 0; t < requested_tasks.size(); ++t) {
      const RunDirectory::TaskState state = run_directory.get_task_state(requested_tasks[t].key);
      if (state != RunDirectory::TaskState::complete) pending_indices.push_back(t);
      if (state == RunDirectory::TaskState::corrupt)
        run_options.log_line(run_directory.get_task_file(requested_tasks[t].key).string() +
                             " is corrupt; rerunning its task");
    }
    if (pending_indices.size() < requested_tasks.size()) {
      run_options.log_line(fmt::format("resuming: {} of {} tasks are done",
                                       requested_tasks.size() - pending_indices.size(),
                                       requested_tasks.size()));
    }
  });
  world_communicator.broadcast(pending_indices);
  std::vector<PlannedTask> tasks;
  for (const size_t t : pending_indices) tasks.push_back(requested_tasks[t]);
  return tasks;
}

DoubleVector get_task_costs(const std::vector<PlannedTask>& tasks) {
  DoubleVector costs;
  for (const PlannedTask& task : tasks) costs.push_back(task.task.cost);
  return costs;
}

// Returns the number of rank groups that run tasks concurrently. Throws if a task does not fit in
// memory.
size_t plan_group_count(const Plan& plan, const std::vector<PlannedTask>& tasks,
                        const RunOptions& run_options, const Communicator& world_communicator) {
  const size_t fixed_group_count =
      run_options.ranks_per_task == 0
          ? 0
          : std::clamp<size_t>(world_communicator.size() / run_options.ranks_per_task, 1,
                               tasks.size());
  const size_t available_bytes = get_available_memory(run_options, world_communicator);
  std::vector<size_t> required_ranks{1};
  world_communicator.run_on_root([&] {
    required_ranks[0] = plan.compute_required_ranks(
        tasks, world_communicator.size() / std::max<size_t>(fixed_group_count, 1), available_bytes);
  });
  world_communicator.broadcast(required_ranks);
  return fixed_group_count > 0
             ? fixed_group_count
             : choose_group_count(get_task_costs(tasks), world_communicator.size(),
                                  world_communicator.size() / required_ranks[0]);
}

// Returns the task attributes that may differ between invocations: time, host and communication
// counters.
DataTree gather_task_metadata(double seconds, CommunicationStats stats_before,
                              const TaskContext& context) {
  const CommunicationStats stats_after = context.communicator.get_stats();
  const auto point_counts =
      context.communicator.all_gather(std::vector{context.count_resident_points()});
  const auto to_int64 = [](size_t value) { return checked_cast<std::int64_t>(value); };
  return {
      .attributes = {
          {"seconds", seconds},
          {"host", get_host_name()},
          {"processor", get_processor_name()},
          {"ranks", std::ssize(point_counts)},
          {"most_points_on_a_rank", to_int64(std::ranges::max(point_counts))},
          {"collectives", to_int64(stats_after.collective_count - stats_before.collective_count)},
          {"shared_bytes", to_int64(stats_after.replicated_bytes - stats_before.replicated_bytes)},
          {"exchanged_bytes",
           to_int64(stats_after.exchanged_bytes - stats_before.exchanged_bytes)}}};
}

void run_task(const Plan& plan, const PlannedTask& task, TaskContext& context,
              const RunOptions& run_options,
              const std::function<void(double task_progress)>& on_safe_point) {
  const RunDirectory run_directory(run_options.output_directory);
  const Checkpoint checkpoint(run_directory.get_checkpoint_file(task.key), run_options);
  const ProgressReporter timer("", nullptr);
  const CommunicationStats stats_before = context.communicator.get_stats();
  context.task_directory = run_directory.get_task_directory(task.key);
  DataTree task_result;
  checkpoint.run(context, on_safe_point, [&] {
    task_result = plan.sweep_points[task.sweep_point_index].experiment->run(task.task, context);
  });
  task_result.attributes["repeat"] = checked_cast<std::int64_t>(task.task.repeat);
  task_result.attributes["fold"] = checked_cast<std::int64_t>(task.task.fold);
  task_result.groups["run"] =
      gather_task_metadata(timer.get_elapsed_seconds(), stats_before, context);
  context.communicator.run_on_root([&] {
    run_directory.write_task_result(task.key, task_result);
    checkpoint.remove();
  });
}

// Returns the same new directory on all ranks, and creates it if groups can take each other's
// tasks.
std::filesystem::path make_claim_directory(bool is_needed, const RunOptions& run_options,
                                           const Communicator& world_communicator) {
  std::random_device entropy;
  std::string launch_key = compute_digest(fmt::format("{} {}", entropy(), entropy()));
  world_communicator.broadcast(launch_key);
  auto directory = RunDirectory(run_options.output_directory).get_claim_directory(launch_key);
  world_communicator.run_on_root([&] {
    std::error_code ignored_error;  // without the directory, each group runs its assigned tasks
    if (is_needed) std::filesystem::create_directory(directory, ignored_error);
  });
  return directory;
}

void run_in_groups(const Plan& plan, const std::vector<PlannedTask>& tasks, size_t group_count,
                   const RunOptions& run_options, const Communicator& world_communicator) {
  const DoubleVector costs = get_task_costs(tasks);
  const size_t group_index = world_communicator.rank() * group_count / world_communicator.size();
  TaskContext context(world_communicator.split(group_index));
  const std::filesystem::path claim_directory = make_claim_directory(
      group_count > 1 && tasks.size() > group_count, run_options, world_communicator);
  const std::experimental::scope_exit remove_claims([&] {
    std::error_code ignored_error;
    if (world_communicator.is_root()) std::filesystem::remove_all(claim_directory, ignored_error);
  });
  TaskQueue queue(costs, group_index, group_count, claim_directory);

  // Groups have about equal loads, so the first group's progress represents all of them.
  ProgressReporter progress(fmt::format("{} task{}", tasks.size(), tasks.size() == 1 ? "" : "s"),
                            run_options.log);
  FailureNotifier::run_monitored(world_communicator, [&](const FailureNotifier& notifier) {
    context.communicator.run_or_abort([&] {
      double completed_cost = 0;
      while (const std::optional<size_t> t = queue.claim_next_task(context.communicator)) {
        const double cost = costs[*t];
        run_task(plan, tasks[*t], context, run_options, [&](double task_progress) {
          if (notifier.has_peer_failed()) throw Interrupted();
          progress.update(
              std::min(1.0, (completed_cost + task_progress * cost) / queue.get_assigned_cost()));
        });
        completed_cost += cost;
      }
    });
  });
  progress.finish();
}

}  // namespace

void require_writable_outputs(const Plan& plan, const RunOptions& run_options) {
  require_separate_directories(run_options, plan.fingerprint);
  const ReplacePolicy policy = make_replace_policy(run_options, plan.fingerprint);
  require_replaceable_results(run_options.output_directory, policy);
  const RunDirectory run_directory(run_options.output_directory);
  run_directory.require_no_foreign_results(plan.list_task_keys(), plan.fingerprint,
                                           run_options.overwrite, plan.describe_missing_data());
  if (!run_options.overwrite && is_suite_directory(run_options.output_directory) &&
      is_suite_copy(run_options.output_directory / suite_file_name)) {
    throw InputError(
        "{}: contains the results of a suite; choose another directory with --out, or replace its "
        "report with --overwrite",
        run_options.output_directory.string());
  }
}

Manifest begin_run(const Plan& plan, const RunOptions& run_options,
                   const Communicator& world_communicator) {
  Manifest manifest =
      Manifest::from_plan(plan, run_options, run_options.shard ? run_options.shard->count : 1);
  world_communicator.run_on_root([&] {
    const RunDirectory run_directory(run_options.output_directory);
    // Another run may have finished between the first check and the claim.
    run_directory.require_no_foreign_results(plan.list_task_keys(), plan.fingerprint,
                                             run_options.overwrite, plan.describe_missing_data());
    run_directory.prepare();
    manifest.write(run_options.output_directory);
  });
  return manifest;
}

void fill_caches(const Plan& plan, const std::set<std::string>& keys, const RunOptions& run_options,
                 const Communicator& world_communicator) {
  std::set<std::string> filled_keys;
  for (const PlannedSweepPoint& planned : plan.sweep_points) {
    const auto is_requested = [&](const PlannedTask& task) { return keys.contains(task.key); };
    if (std::ranges::none_of(planned.tasks, is_requested)) continue;
    run_options.log_line(planned.title + planned.experiment->describe());
    for (const ItemCache* cache : planned.sweep_point->list_caches()) {
      if (filled_keys.insert(cache->get_key()).second) cache->fill(world_communicator, run_options);
    }
  }
}

DataTree run_tasks(const Plan& plan, const std::set<std::string>& keys,
                   const RunOptions& run_options, const Communicator& world_communicator) {
  const ProgressReporter timer("", nullptr);
  const auto tasks = list_pending_tasks(plan, keys, run_options, world_communicator);
  const size_t group_count =
      tasks.empty() ? 0 : plan_group_count(plan, tasks, run_options, world_communicator);
  fill_caches(plan, keys, run_options, world_communicator);
  const double item_seconds = timer.get_elapsed_seconds();
  if (!tasks.empty()) run_in_groups(plan, tasks, group_count, run_options, world_communicator);
  return {.attributes = {{"seconds_on_items", item_seconds},
                         {"seconds_on_tasks", timer.get_elapsed_seconds() - item_seconds}}};
}

std::string finish_run(const Plan& plan, const RunOptions& run_options,
                       const Communicator& world_communicator, DataTree timings) {
  const RunDirectory run_directory(run_options.output_directory);
  DataTree run_metadata = gather_run_metadata(world_communicator);
  run_metadata.attributes.merge(timings.attributes);
  run_metadata.groups["fingerprint"] = plan.fingerprint;
  world_communicator.run_on_root([&] {
    require_replaceable_results(run_options.output_directory,
                                make_replace_policy(run_options, plan.fingerprint));
  });
  std::string summary_text =
      write_results(plan, run_options, world_communicator, std::move(run_metadata));
  world_communicator.run_on_root([&] { run_directory.remove_stale_files(plan.list_task_keys()); });
  run_options.log_line(fmt::format("wrote {} and {}", run_directory.get_results_file().string(),
                                   run_directory.get_summary_file().filename().string()));
  return summary_text;
}

}  // namespace ballast
