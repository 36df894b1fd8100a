#include <ballast/cluster/submitter.hpp>

#include "commands/study_arguments.hpp"

#include <algorithm>
#include <cstdlib>

namespace ballast {
namespace {

namespace fs = std::filesystem;

std::string to_flag_name(const Option& option) {
  std::string flag = "--" + option.name;
  std::ranges::replace(flag, '_', '-');
  return flag;
}

SiteSettings read_site_settings(const Arguments& arguments) {
  ConfigNode overrides;
  for (const Option& option : get_site_options()) {
    const SourceLocation location{to_flag_name(option)};
    if (!arguments.has(location.source)) continue;
    ConfigNode list{.type = ConfigNode::Type::list, .location = location};
    for (const std::string& value : arguments.get_all(location.source))
      list.children.push_back(ConfigNode::from_scalar(value, location));
    overrides.set(option.name, is_list_option(option) ? list : list.children.back());
  }
  const char* default_site_file = std::getenv("BALLAST_SITE");
  return SiteSettings::read(
      arguments.get_string("--site", default_site_file != nullptr ? default_site_file : ""),
      overrides);
}

void submit_studies(const Arguments& arguments, const Communicator& communicator) {
  std::unique_ptr<Submitter> submitter;
  communicator.run_and_sync_errors([&] {
    if (arguments.has("--shard: not accepted by `submit`, which assigns the shards itself"))
      throw InputError("--shard: `submit` makes the shards itself");
    submitter =
        std::make_unique<Submitter>(read_site_settings(arguments), arguments.has("--dry-run"));
  });
  const StringVector& config_paths = arguments.get_all("CONFIG");
  std::vector<SuitePlan> suite_plans;
  std::set<fs::path> output_directories;
  for (const fs::path config_path : config_paths) {
    RunOptions run_options = make_run_options(config_path, arguments, communicator);
    if (config_paths.size() > 1 && arguments.has("--out")) {
      run_options.output_directory /=
          make_run_options(config_path, Arguments({}), communicator).output_directory.filename();
    }
    if (!output_directories.insert(run_options.output_directory).second)
      throw InputError("{}: is the output directory of two configs",
                       run_options.output_directory.string());
    suite_plans.emplace_back(config_path, arguments.get_all("--set"), run_options, communicator);
  }

  // Every study is validated before the first job is queued.
  std::string missing_data_messages;
  for (const SuitePlan& suite_plan : suite_plans) {
    const std::string missing_data_message = suite_plan.for_each_plan(
        [&](const Plan& plan, const RunOptions& run_options, const std::string& /*name*/) {
          submitter->add_run(plan, run_options);
        });
    submitter->add_merge(suite_plan.get_run_options());
    missing_data_messages +=
        (missing_data_messages.empty() || missing_data_message.empty() ? "" : "\n") +
        missing_data_message;
  }
  std::vector<std::unique_ptr<Lease>> leases;
  for (const SuitePlan& suite_plan : suite_plans) {
    if (!arguments.has("--dry-run")) leases.push_back(suite_plan.claim_suite_directory());
  }
  submitter->submit();
  throw_if_data_missing(missing_data_messages);
}

}  // namespace

Command make_submit_command() {
  using Arity = Argument::Arity;
  std::vector<Argument> arguments = make_study_arguments();
  arguments.front() = {
      "CONFIG", "YAML files. With several, --out contains a subdirectory for each.", Arity::many};
  arguments.push_back({"--site", "A YAML file of the options below. Default: $BALLAST_SITE."});
  arguments.push_back(
      {"--dry-run", "Print the job scripts; write and queue nothing.", Arity::zero});
  for (const Option& option : get_site_options()) {
    if (option.name == "diagrams") continue;  // a nested map, which only a site file can set
    const Argument argument{to_flag_name(option), option.help,
                            is_list_option(option) ? Arity::many : Arity::one};
    const auto existing = std::ranges::find(arguments, argument.name, &Argument::name);
    if (existing == arguments.end()) {
      arguments.push_back(argument);
    } else {
      existing->help = option.help;
    }
  }
  return {"submit",
          "Queues the unfinished work on SLURM: a diagram job, a job array for the tasks, and a "
          "merge job.",
          arguments, submit_studies};
}

}  // namespace ballast
