#include <ballast/estimators/candidate.hpp>

#include <algorithm>

namespace ballast {

Candidates expand_candidates(const ConfigNode& config, const Options& options,
                             GridExpander& expander) {
  const ConfigNode* select = config.find("select");
  const ConfigNode* const dataset = config.find("dataset");
  const ConfigNode* const batch = dataset != nullptr ? dataset->find("batch") : nullptr;
  const bool evaluates_batches = batch != nullptr && !batch->is_null() &&
                                 std::ranges::any_of(options, [](const Option& option) {
                                   return std::string_view(option.name) == "evaluation";
                                 });
  Candidates candidates;
  for (const Combination& selected_values :
       expander.expand(select != nullptr ? *select : ConfigNode{}, config)) {
    for (const ConfigNode& value : selected_values) {
      const std::string section = parse_key_path(config, value.key).front();
      if (section != "pipeline" && section != "model") {
        value.throw_error(
            "only keys of 'pipeline' and 'model' can be selected; use 'sweep' for others");
      }
    }
    candidates.push_back({selected_values, resolve(apply_default_evaluation(
                                                       apply_combination(config, selected_values),
                                                       evaluates_batches),
                                                   options, "the config")});
  }
  return candidates;
}

ConfigNode apply_default_evaluation(ConfigNode config, bool has_batches) {
  if (!has_batches) return config;
  const ConfigNode* const given = config.find("evaluation");
  ConfigNode evaluation = given != nullptr ? *given : ConfigNode{.location = config.location};
  if (evaluation.is_scalar() || evaluation.is_list() || evaluation.find("type") != nullptr ||
      evaluation.find("folds") != nullptr)
    return config;
  evaluation.set("type", ConfigNode::from_scalar("leave_one_batch_out", evaluation.location));
  config.set("evaluation", evaluation);
  return config;
}

void build_pipelines(Candidates& candidates, const Channels& input_channels) {
  for (HyperparameterCandidate& candidate : candidates) {
    candidate.pipeline = std::make_shared<Pipeline>(candidate.config["pipeline"], input_channels,
                                                    Seed(candidate.config["seed"].as_size()));
  }
}

}  // namespace ballast
