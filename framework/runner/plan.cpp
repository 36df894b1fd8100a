#include <ballast/core/digest.hpp>
#include <ballast/core/error.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/parallel/collective_error.hpp>
#include <ballast/runner/fingerprint.hpp>
#include <ballast/runner/memory.hpp>
#include <ballast/runner/plan.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_task_count = 1'000'000;

std::string format_title(size_t sweep_point_index, const Combination& swept_values) {
  if (swept_values.empty()) return "";
  StringVector values;
  for (const ConfigNode& value : swept_values) values.push_back(format_config_value(value));
  return fmt::format("case {} ({}): ", sweep_point_index, join(values));
}

void plan_tasks(PlannedSweepPoint& planned, size_t sweep_point_index,
                const ExperimentTable& experiments) {
  const SweepPoint& sweep_point = *planned.sweep_point;
  try {
    planned.experiment =
        experiments.get_factory(sweep_point.get_config()["experiment"].as_string())(sweep_point);
  } catch (const InputError& error) {
    throw InputError("{}{}", planned.title, error.what());
  }
  const std::string sweep_point_key = sweep_point.compute_key();
  for (const Task& task : planned.experiment->list_tasks()) {
    planned.tasks.push_back(
        {sweep_point_index, task,
         compute_digest(fmt::format("{} {} {}", sweep_point_key, task.repeat, task.fold))});
  }
}

}  // namespace

Plan Plan::make(Study study, const ExperimentTable& experiments, const RunOptions& run_options,
                const Communicator& communicator, DatasetCache known_datasets) {
  Plan plan{std::move(study)};
  SweepPointLoader loader(plan.study, run_options, communicator, std::move(known_datasets));
  size_t task_count = 0;
  for (const SweepPointConfig& config : plan.study.sweep_points) {
    const size_t sweep_point_index = plan.sweep_points.size();
    PlannedSweepPoint& planned = plan.sweep_points.emplace_back();
    planned.title = format_title(sweep_point_index, config.swept_values);
    try {
      planned.sweep_point = std::make_unique<SweepPoint>(loader.open(config));
    } catch (const MissingDataError& error) {
      planned.missing_data_message = error.what();
      continue;
    }
    communicator.run_and_sync_errors([&] {
      plan_tasks(planned, sweep_point_index, experiments);
      task_count += planned.tasks.size();
      if (task_count > max_task_count) {
        throw InputError("{}: expands to more than {} tasks; split the config",
                         plan.study.file.string(), max_task_count);
      }
    });
  }
  if (task_count == 0) throw_if_data_missing(plan.describe_missing_data());
  plan.dataset_cache = loader.get_dataset_cache();
  communicator.run_and_sync_errors(
      [&] { plan.fingerprint = make_fingerprint(plan.study, plan.dataset_cache, run_options); });
  return plan;
}

std::vector<PlannedTask> Plan::list_distinct_tasks() const {
  std::set<std::string> seen_keys;
  std::vector<PlannedTask> tasks;
  for (const PlannedSweepPoint& planned : sweep_points) {
    std::ranges::copy_if(planned.tasks, std::back_inserter(tasks), [&](const PlannedTask& task) {
      return seen_keys.insert(task.key).second;
    });
  }
  return tasks;
}

std::set<std::string> Plan::list_task_keys() const {
  std::set<std::string> keys;
  for (const PlannedTask& task : list_distinct_tasks()) keys.insert(task.key);
  return keys;
}

std::set<std::string> Plan::list_cache_keys() const {
  std::set<std::string> keys;
  for (const PlannedSweepPoint& planned : sweep_points) {
    if (!planned.sweep_point) continue;
    for (const ItemCache* cache : planned.sweep_point->list_caches()) keys.insert(cache->get_key());
  }
  return keys;
}

size_t Plan::compute_required_ranks(std::span<const PlannedTask> tasks, size_t rank_count,
                                    size_t available_bytes) const {
  std::set<size_t> sweep_point_indices;
  for (const PlannedTask& task : tasks) sweep_point_indices.insert(task.sweep_point_index);
  // Largest requirement first, so that an error reports a rank count that suffices for every sweep
  // point.
  std::multimap<size_t, std::pair<size_t, MemoryEstimate>, std::greater<>> estimates;
  for (const size_t sweep_point_index : sweep_point_indices) {
    const MemoryEstimate estimate = bound_task_memory(
        *sweep_points[sweep_point_index].sweep_point,
        sweep_points[sweep_point_index].experiment->estimate_memory(), available_bytes);
    estimates.insert(
        {estimate.compute_min_rank_count(available_bytes), {sweep_point_index, estimate}});
  }
  size_t required_rank_count = 1;
  for (const auto& [min_rank_count, entry] : estimates) {
    const PlannedSweepPoint& planned = sweep_points[entry.first];
    try {
      required_rank_count =
          std::max(required_rank_count,
                   ballast::compute_required_ranks(entry.second, rank_count, available_bytes));
    } catch (const InputError& error) {
      throw InputError("{}: {}{}", study.file.string(), planned.title, error.what());
    }
  }
  return required_rank_count;
}

std::string Plan::describe_missing_data() const {
  StringVector messages;
  for (const PlannedSweepPoint& planned : sweep_points) {
    if (!planned.sweep_point && !std::ranges::contains(messages, planned.missing_data_message))
      messages.push_back(planned.missing_data_message);
  }
  return join(messages, "\n");
}

void throw_if_data_missing(const std::string& missing_data_message) {
  if (!missing_data_message.empty())
    throw_collective_error({ErrorInfo::Type::missing_data, missing_data_message});
}

}  // namespace ballast
