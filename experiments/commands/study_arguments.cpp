#include "commands/study_arguments.hpp"

#include <ballast/config/yaml.hpp>
#include <ballast/core/atomic_file.hpp>
#include <ballast/core/digest.hpp>
#include <ballast/core/output_names.hpp>
#include <ballast/core/string_utils.hpp>
#include <ballast/core/threads.hpp>
#include <ballast/mpi/mpi_environment.hpp>
#include <ballast/parallel/collective_error.hpp>
#include <ballast/report/page.hpp>
#include <ballast/report/suite_tables.hpp>
#include <ballast/runner/manifest.hpp>
#include <ballast/runner/memory.hpp>
#include <ballast/runner/output_files.hpp>
#include <ballast/runner/run_directory.hpp>
#include <ballast/runner/suite.hpp>

#include "experiment_types/experiment_types.hpp"

#include <cstdlib>

namespace ballast {

namespace fs = std::filesystem;

namespace {

Shard parse_shard(const std::string& text) {
  constexpr size_t max_shard_count = 1'000'000;
  const size_t slash_position = std::min(text.find('/'), text.size());
  const auto parse_count = [](const std::string& digits) -> size_t {
    const bool is_count = !digits.empty() && digits.size() < 10 &&
                          digits.find_first_not_of("0123456789") == std::string::npos;
    return is_count ? std::stoul(digits) : SIZE_MAX;
  };
  const Shard shard{parse_count(text.substr(0, slash_position)),
                    parse_count(text.substr(std::min(slash_position + 1, text.size())))};
  if (shard.index >= shard.count || shard.count > max_shard_count)
    throw InputError("--shard {}: expected I/N with 0 <= I < N <= 1000000, such as 0/8", text);
  return shard;
}

}  // namespace

std::vector<Argument> make_study_arguments() {
  using Arity = Argument::Arity;
  return {
      {"CONFIG", "The YAML file of an experiment or a suite."},
      {"--out", "The output directory. Default: results/<config directory>-<config name>."},
      {"--data-dir",
       "The directory to search for data that is not found relative to the config. Default: "
       "$BALLAST_DATA."},
      {"--cache-dir",
       "The diagram cache directory. Default: `cache` next to the output directory."},
      {"--set", "KEY=VALUE: overrides one config value. May be repeated.", Arity::many},
      {"--overwrite",
       "Replace existing results and other files with output names. Inputs are never replaced.",
       Arity::zero},
      {"--shard",
       "I/N: run only shard I (zero-based) of N shards of the tasks; `merge` combines them."},
      {"--ranks-per-task",
       "The number of ranks per task. Default: the minimum that the task count and memory allow.",
       Arity::one_integer},
      make_threads_argument(),
      {"--memory",
       "The memory limit per rank, such as 4G. Default: the host's or job's memory divided among "
       "its ranks."},
      {"--checkpoint", "The checkpoint interval of a fit, in seconds. Default: 60.",
       Arity::one_integer},
  };
}

RunOptions parse_run_options(const Arguments& arguments, const Communicator& communicator,
                             RunOptions defaults) {
  RunOptions run_options = std::move(defaults);
  run_options.output_directory = arguments.get_string("--out", run_options.output_directory);
  run_options.data_directory = arguments.get_string("--data-dir", run_options.data_directory);
  if (run_options.cache_directory.empty())
    run_options.cache_directory =
        (run_options.output_directory / ".." / "cache").lexically_normal();
  run_options.cache_directory = arguments.get_string("--cache-dir", run_options.cache_directory);
  run_options.overwrite |= arguments.has("--overwrite");
  run_options.ranks_per_task = arguments.get_integer("--ranks-per-task");
  if (arguments.has("--checkpoint"))
    run_options.checkpoint_interval_seconds = arguments.get_integer("--checkpoint");
  run_options.log = communicator.is_root() ? stderr : nullptr;
  communicator.run_and_sync_errors([&] {
    if (arguments.has("--shard")) run_options.shard = parse_shard(arguments.get_string("--shard"));
    if (arguments.has("--memory"))
      run_options.memory_per_rank =
          parse_byte_size(ConfigNode::from_scalar(arguments.get_string("--memory"), {"--memory"}));
  });
  return run_options;
}

RunOptions make_run_options(const fs::path& config_path, const Arguments& arguments,
                            const Communicator& communicator) {
  const fs::path absolute_config_path = fs::absolute(config_path).lexically_normal();
  const char* data_directory = std::getenv("BALLAST_DATA");
  return parse_run_options(
      arguments, communicator,
      {.output_directory = "results/" + absolute_config_path.parent_path().filename().string() +
                           "-" + absolute_config_path.stem().string(),
       .data_directory = data_directory != nullptr ? data_directory : ""});
}

void validate_process_layout(const RunOptions& run_options, const Communicator& communicator) {
  const LauncherEnvironment processes = read_launcher_environment();
  // Shards are independent processes by design.
  const bool are_shards = run_options.shard && run_options.shard->count >= processes.process_count;
  if (processes.process_count > communicator.size() && !are_shards) {
    // Every process is the root of its own MPI world, so only process 0 prints the message.
    const std::string message = fmt::format(
        "the launcher started {} processes, but they are not in one MPI world, so each would do "
        "all the work; use `srun --mpi=pmix` (`srun --mpi=list` has the choices), or the mpirun of "
        "the MPI that Ballast was built with",
        processes.process_count);
    throw_collective_error({ErrorInfo::Type::input, processes.process_index == 0 ? message : ""});
  }
  const double core_count = compute_core_share(communicator);
  const size_t oversubscribed_rank_count =
      communicator.all_reduce_sum(static_cast<double>(get_thread_count()) > core_count ? 1 : 0);
  if (oversubscribed_rank_count > 0) {
    run_options.log_line(fmt::format(
        "warning: ranks times threads exceed the cores on {} of {} ranks, which slows the run; use "
        "fewer, or unbind them with `mpirun --bind-to none`",
        oversubscribed_rank_count, communicator.size()));
  }
}

void print_dataset_notes(const DatasetCache& dataset_cache, const RunOptions& run_options,
                         std::set<std::string>& printed_notes) {
  for (const auto& [dataset_config, dataset] : dataset_cache.datasets) {
    for (const std::string& note : dataset->data.notes) {
      if (printed_notes.insert(note).second) run_options.log_line(note);
    }
  }
}

void run_recording_error(const std::string& worker_name, const RunOptions& run_options,
                         const Communicator& communicator, const std::function<void()>& work) {
  const RunDirectory run_directory(run_options.output_directory);
  communicator.run_on_root([&] { run_directory.remove_errors(worker_name); });
  try {
    communicator.run_or_abort(work);
  } catch (const std::exception&) {
    const auto error = ErrorInfo::from_current_exception();
    if (communicator.is_root() && error.type != ErrorInfo::Type::interrupted)
      run_directory.record_error(worker_name, error.message);
    throw;
  }
}

SuitePlan::SuitePlan(const fs::path& config_path, const StringVector& overrides,
                     RunOptions run_options, const Communicator& communicator)
    : run_options_(std::move(run_options)), communicator_(communicator), config_path_(config_path) {
  const auto& experiment_declarations = get_experiment_types().get_declarations();
  communicator.run_and_sync_errors([&] {
    const std::vector<SuiteMember> members = read_suite(config_path);
    if (members.empty()) {
      studies_.emplace_back("", read_study(config_path, overrides, experiment_declarations));
      return;
    }
    const ConfigNode suite = read_yaml(config_path);
    parse_table_layouts(suite);  // validates the layouts now, not after the run
    suite_yaml_ = fmt::format("{}{}\n", suite_copy_header, to_yaml(suite));
    for (SuiteMember member : members) {
      member.overrides.append_range(overrides);
      studies_.emplace_back(
          member.name, run_with_error_context(
                           [&] { return fmt::format("{}: {}", config_path.string(), member.name); },
                           [&] {
                             return read_study(member.config_file, member.overrides,
                                               experiment_declarations);
                           }));
    }
  });
}

std::unique_ptr<Lease> SuitePlan::claim_suite_directory() const {
  if (!is_suite()) return nullptr;
  const fs::path& directory = run_options_.output_directory;
  const ReplacePolicy policy{run_options_.overwrite, {config_path_}};
  require_replaceable(directory / suite_file_name, is_suite_copy, policy);
  ReportPage::require_replaceable_page(directory, policy);
  std::string identity = suite_yaml_;
  for (const auto& [member_name, study] : studies_) identity += to_flow_yaml(study.config);
  auto lease = claim_directory(directory, results_lease_scope, compute_digest(identity));
  if (is_run_directory(directory))
    throw InputError("{}: contains a run; choose another directory with --out", directory.string());
  write_text_atomically(directory / suite_file_name, suite_yaml_);
  return lease;
}

std::string SuitePlan::for_each_plan(
    const std::function<void(const Plan&, const RunOptions&, const std::string&)>& callback) const {
  StringVector missing_data_messages;
  std::set<std::string> printed_notes;
  for (const auto& [member_name, study] : studies_) {
    RunOptions member_options = run_options_;
    if (is_suite()) member_options.output_directory /= member_name;
    std::optional<Plan> plan;
    try {
      plan = Plan::make(study, get_experiment_types(), member_options, communicator_);
    } catch (const MissingDataError& error) {
      missing_data_messages.emplace_back(error.what());
      continue;
    }
    print_dataset_notes(plan->dataset_cache, member_options, printed_notes);
    callback(*plan, member_options, member_name);
    if (!plan->describe_missing_data().empty())
      missing_data_messages.push_back(plan->describe_missing_data());
  }
  return join(missing_data_messages, "\n");
}

std::vector<fs::path> list_run_directories(const fs::path& directory) {
  if (!is_suite_directory(directory)) return {directory};
  std::vector<fs::path> run_directories;
  for (const SuiteMember& member : read_suite(directory / suite_file_name)) {
    if (fs::exists(directory / member.name / manifest_file_name))
      run_directories.push_back(directory / member.name);
  }
  return run_directories;
}

void warn_about_outdated_results(const StringVector& directories) {
  for (const std::string& root_directory : directories) {
    try {
      for (const fs::path& directory : list_run_directories(root_directory)) {
        const RunDirectory run_directory(directory);
        if (!fs::exists(run_directory.get_results_file()) ||
            run_directory.read_merged_task_keys() == Manifest::read(directory).list_task_keys())
          continue;
        fmt::print(stderr,
                   "warning: {} is from an earlier run; the latest has not finished (see `ballast "
                   "status`)\n",
                   run_directory.get_results_file().string());
      }
    } catch (const InputError&) {
      continue;  // results are valid without a readable manifest
    }
  }
}

}  // namespace ballast
