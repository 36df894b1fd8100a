#include <ballast/cluster/environment.hpp>
#include <ballast/cluster/site.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/runner/memory.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <sstream>

namespace ballast {
namespace {

// SLURM may send the --signal warning up to this many seconds earlier than requested.
constexpr size_t signal_tolerance_seconds = 60;

ValueType make_regex_type(const std::string& description, const char* pattern) {
  return {description, [description, pattern](const ConfigNode& node) {
            constexpr size_t max_length = 500;
            if (node.as_string().size() > max_length ||
                !std::regex_match(node.as_string(), std::regex(pattern)))
              node.throw_invalid_value(description);
            return node;
          }};
}

// Names are written to #SBATCH lines, where a space or a line break would start another option.
ValueType make_slurm_name_type() {
  return make_regex_type("a name of letters, digits and _.,+@:-", R"([\w.,+@:-]+)");
}

size_t parse_time_limit(const std::string& time) {
  const size_t dash_position = time.find('-');
  const bool has_days = dash_position != std::string::npos;
  size_t seconds = has_days ? 86400 * std::stoul(time) : 0;
  size_t seconds_per_unit = has_days || std::ranges::count(time, ':') == 2 ? 3600 : 60;
  std::istringstream fields(time.substr(has_days ? dash_position + 1 : 0));
  for (std::string field; std::getline(fields, field, ':'); seconds_per_unit /= 60)
    seconds += seconds_per_unit * std::stoul(field);
  return seconds;
}

Options make_resource_options() {
  using namespace accepts;
  const ValueType size_type{"a size such as 4G", [](const ConfigNode& node) {
                              parse_byte_size(node);
                              return node;
                            }};
  return {
      {"partition", optional(make_slurm_name_type()), "~", "SLURM's partition."},
      {"time",
       optional(
           make_regex_type("minutes, H:MM:SS or D-H:MM:SS", R"((\d{1,4}-)?\d{1,6}(:\d\d?){0,2})")),
       "~",
       "The time limit per job. A job that reaches it writes a checkpoint and requeues itself."},
      {"nodes", optional(integer(1, 1'000'000)), "~", "The number of nodes per job."},
      {"ranks", optional(integer(1, 1'000'000)), "~",
       "The number of ranks per job; by default one per node."},
      {"threads", optional(integer(1, 100'000)), "~",
       "The number of threads, and thus cores, per rank; by default one."},
      {"memory", optional(size_type), "~",
       "The memory per rank. A study whose memory estimate exceeds it is rejected."},
  };
}

Resources parse_resources(const ConfigNode& config, Resources defaults, size_t warning_seconds) {
  const auto is_set = [&](const char* name) { return !config[name].is_null(); };
  Resources resources = std::move(defaults);
  if (is_set("partition")) resources.partition = config["partition"].as_string();
  if (is_set("time")) resources.time = config["time"].as_string();
  if (is_set("ranks")) resources.node_count = 0;
  if (is_set("nodes")) resources.node_count = config["nodes"].as_size();
  resources.rank_count = is_set("ranks") ? config["ranks"].as_size()
                                         : std::max(resources.rank_count, resources.node_count);
  if (is_set("threads")) resources.threads_per_rank = config["threads"].as_size();
  if (is_set("memory")) resources.bytes_per_rank = parse_byte_size(config["memory"]);
  if (resources.rank_count < resources.node_count)
    config["ranks"].throw_error(
        fmt::format("{} ranks are fewer than the {} nodes; 'ranks' is the total for the whole job",
                    resources.rank_count, resources.node_count));
  if (is_set("time") && parse_time_limit(resources.time) > 0 &&
      parse_time_limit(resources.time) <= warning_seconds + signal_tolerance_seconds) {
    config["time"].throw_error(
        fmt::format("a job may be signalled to stop {} s before its time limit, which leaves it no "
                    "time; raise 'time' or lower 'warning'",
                    warning_seconds + signal_tolerance_seconds));
  }
  return resources;
}

std::string read_custom_script(const ConfigNode& path_option) {
  if (path_option.is_null()) return "";
  const std::filesystem::path site_file =
      path_option.location.line == 0 ? "" : path_option.location.source;
  std::ifstream in(site_file.parent_path() / path_option.as_string());
  std::ostringstream text;
  if (!(text << in.rdbuf())) path_option.throw_error("cannot be read");
  return text.str();
}

}  // namespace

const Options& get_site_options() {
  using namespace accepts;
  static const Options options = [] {
    Options all_options = make_resource_options();
    all_options.insert(
        all_options.end(),
        {
            {"account", optional(make_slurm_name_type()), "~", "SLURM's account."},
            {"sbatch",
             optional(list_of(
                 make_regex_type("an option such as --qos=long", R"(--[\w-]+(=[^\s'"#\\]+)?)"))),
             "~", "Additional sbatch options for every job, such as --qos=long."},
            {"setup", optional(list_of(string())), "~",
             "Shell commands that every job runs first, such as `module load`. The job exits if "
             "one fails."},
            {"launcher", optional(string()), "~",
             "The command that launches the ranks; by default `srun --mpi=pmix` if there are "
             "several."},
            {"script", optional(string()), "~",
             "The path of a custom version of slurm/run.sbatch."},
            {"warning", integer(1, 65535), "120",
             "The number of seconds before its time limit at which a job writes a checkpoint."},
            {"tasks_per_element", integer(1), "5",
             "The minimum number of tasks per job array element, if there are that many tasks."},
            {"elements", integer(1), "500",
             "The maximum number of job array elements; SLURM's MaxArraySize also limits it."},
            {"throttle", integer(1), "50",
             "The maximum number of array elements that run concurrently."},
            {"diagrams", object(make_resource_options()), "{}",
             "Resource overrides for the job that computes the diagrams."},
        });
    return all_options;
  }();
  return options;
}

bool is_list_option(const Option& option) {
  return option.name == "sbatch" || option.name == "setup";
}

SiteSettings SiteSettings::read(const std::filesystem::path& file, const ConfigNode& overrides) {
  ConfigNode config = file.empty() ? ConfigNode{} : read_yaml(file);
  if (!config.is_map() && !config.is_null()) config.throw_invalid_value("a map of options");
  for (const ConfigNode& override_option : overrides.children)
    config.set(override_option.key, override_option);
  const ConfigNode resolved = resolve(config, get_site_options(), "a site file");
  const size_t warning_seconds = resolved["warning"].as_size();
  const Resources tasks = parse_resources(resolved, {}, warning_seconds);
  return {tasks,
          parse_resources(resolved["diagrams"], tasks, warning_seconds),
          resolved["account"].scalar,
          resolved["sbatch"].as_strings(),
          resolved["setup"].as_strings(),
          resolved["launcher"].scalar,
          read_custom_script(resolved["script"]),
          warning_seconds,
          resolved["tasks_per_element"].as_size(),
          resolved["elements"].as_size(),
          resolved["throttle"].as_size(),
          slurm::read_default_options()};
}

std::string SiteSettings::get_cluster() const {
  constexpr std::string_view prefix = "--clusters=";
  std::string cluster_names;
  for (const StringVector* options : {&default_options, &sbatch_options}) {
    for (const std::string& option : *options) {
      if (option.starts_with(prefix)) cluster_names = option.substr(prefix.size());
    }
  }
  return cluster_names.substr(0, cluster_names.find(','));
}

}  // namespace ballast
