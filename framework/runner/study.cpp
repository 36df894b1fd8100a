#include <ballast/config/layers.hpp>
#include <ballast/config/yaml.hpp>
#include <ballast/core/error.hpp>
#include <ballast/datasets/datasets.hpp>
#include <ballast/pipeline/pipeline.hpp>
#include <ballast/runner/study.hpp>

#include <algorithm>

namespace ballast {
namespace {

constexpr size_t max_candidate_count = 20'000;

const ComponentDeclaration& find_experiment(const ConfigNode& config,
                                            const std::vector<ComponentDeclaration>& experiments) {
  const ConfigNode* experiment_node = config.find("experiment");
  if (experiment_node == nullptr) return experiments.front();
  const std::string name =
      make_common_options(experiments).front().type.resolve(*experiment_node).as_string();
  return *std::ranges::find(experiments, name, &ComponentDeclaration::name);
}

// Lets a classification config also run with `--set experiment=diagrams`.
void remove_unused_sections(ConfigNode& config, const ComponentDeclaration& experiment) {
  for (const char* section : {"model", "evaluation", "select"}) {
    if (!std::ranges::contains(experiment.options, section, &Option::name)) config.erase(section);
  }
}

ConfigNode get_section(const ConfigNode& config, std::string_view name) {
  const ConfigNode* section = config.find(name);
  return section != nullptr ? *section : ConfigNode{};
}

void check_selected_keys(const ConfigNode& config, const Combination& swept_values) {
  for (const ConfigNode& axis : get_section(config, "select").children) {
    for (const ConfigNode& value : swept_values) {
      if (starts_with(parse_key_path(config, value.key), parse_key_path(config, axis.key)))
        axis.throw_error("is both swept and selected; keep one");
    }
  }
}

SweepPointConfig expand_sweep_point(const ConfigNode& base, Combination swept_values,
                                    GridExpander& expander,
                                    const std::vector<ComponentDeclaration>& experiments) {
  ConfigNode config = apply_combination(base, swept_values);
  config.erase("sweep");
  const ComponentDeclaration& experiment = find_experiment(config, experiments);
  remove_unused_sections(config, experiment);
  check_selected_keys(config, swept_values);
  Options options = make_common_options(experiments);
  options.insert(options.end() - 2, experiment.options.begin(), experiment.options.end());
  SweepPointConfig expanded{std::move(swept_values), expand_candidates(config, options, expander)};
  for (HyperparameterCandidate& candidate : expanded.candidates) {
    candidate.config.erase("sweep");
    candidate.config.erase("extends");
  }
  return expanded;
}

// The first sweep point's config contains the defaults of its own component types, which are
// invalid for a section whose `type` varies. Such a section is copied from `raw_config`.
ConfigNode make_study_config(const ConfigNode& raw_config, const ConfigNode& first_point_config) {
  const ConfigNode sweep = get_section(raw_config, "sweep");
  if (sweep.find("experiment") != nullptr) return raw_config;
  ConfigNode config = first_point_config;
  if (!sweep.children.empty()) config.set("sweep", sweep);
  for (const ConfigNode& axes : {sweep, get_section(raw_config, "select")}) {
    for (const ConfigNode& axis : axes.children) {
      const StringVector key_path = parse_key_path(raw_config, axis.key);
      if (key_path.back() != "type" || config.find(key_path[0]) == nullptr) continue;
      config.set(key_path[0], get_section(raw_config, key_path[0]));
    }
  }
  return config;
}

}  // namespace

Options make_common_options(const std::vector<ComponentDeclaration>& experiments) {
  using namespace accepts;
  StringVector names;
  for (const ComponentDeclaration& experiment : experiments) names.push_back(experiment.name);
  return {
      {"experiment", one_of(names), names.front(), "The experiment type."},
      make_seed_option(),
      {"dataset", get_dataset_types().make_value_type(), required, "The input data."},
      make_pipeline_option(),
      {"sweep", map_of({"a list", [](const ConfigNode& list) { return list; }}), "{}",
       "A map from key paths to lists of values. Each combination of values is one case."},
      {"extends", optional(string()), "~",
       "The path of a config to inherit from, relative to this file."},
  };
}

Study read_study(const std::filesystem::path& file, const StringVector& overrides,
                 const std::vector<ComponentDeclaration>& experiments) {
  return expand_study(file, load_layered_config(file, overrides), experiments);
}

Study expand_study(const std::filesystem::path& file, const ConfigNode& raw_config,
                   const std::vector<ComponentDeclaration>& experiments) {
  Study study{file, raw_config};
  size_t candidate_count = 0;
  ConfigNode base = raw_config;
  base.erase("sweep");
  GridExpander expander;
  for (Combination& swept_values : expander.expand(get_section(raw_config, "sweep"), base)) {
    study.sweep_points.push_back(
        expand_sweep_point(base, std::move(swept_values), expander, experiments));
    candidate_count += study.sweep_points.back().candidates.size();
    if (candidate_count > max_candidate_count) {
      throw InputError("{}: 'sweep' and 'select' give more than {} combinations; split the config",
                       file.string(), max_candidate_count);
    }
  }
  study.config = make_study_config(raw_config, study.sweep_points.front().get_config());
  return study;
}

}  // namespace ballast
