#include <ballast/config/yaml.hpp>
#include <ballast/estimators/candidate_estimators.hpp>

#include <algorithm>

namespace ballast {

CandidateEstimators::CandidateEstimators(const Candidates& candidates,
                                         const StringVector& classes) {
  std::map<std::string, std::vector<size_t>> indices_by_config;
  for (const HyperparameterCandidate& candidate : candidates) {
    const size_t index = estimators.size();
    ConfigNode model_config = candidate.config["model"];
    estimators.push_back(
        get_model_types().make(model_config, candidate.pipeline->get_output_channels(), classes));
    const bool is_staged = estimators.back().supports_staged_prediction;
    round_counts.push_back(is_staged ? model_config["rounds"].as_size() : 0);
    if (is_staged) model_config.erase("rounds");
    indices_by_config[to_flow_yaml(model_config) + to_flow_yaml(candidate.config["pipeline"])]
        .push_back(index);
  }
  for (const auto& [config, indices] : indices_by_config) {
    nested_candidates[std::ranges::max(indices, {}, [&](size_t i) { return round_counts[i]; })] =
        indices;
  }
  if (candidates.size() > 1) {
    fit_count += nested_candidates.size() *
                 candidates.front().config["evaluation"]["select_folds"].as_size();
  }
}

}  // namespace ballast
