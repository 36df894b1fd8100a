#include <ballast/config/yaml.hpp>
#include <ballast/core/version.hpp>
#include <ballast/estimators/model.hpp>
#include <ballast/measure/covariates.hpp>

namespace ballast {
namespace {

MassKind detect_mass_kind(const DistributedItems& items, const Channel& channel) {
  const auto all_items_satisfy = [&](bool (*predicate)(const Measure&)) {
    Measure buffer;
    const bool holds_locally = std::ranges::all_of(items.local_items, [&](const Item* item) {
      return predicate(item->get(channel.name, buffer));
    });
    return items.communicator.all_reduce_sum(holds_locally ? 0 : 1) == 0;
  };
  if (all_items_satisfy(has_integer_weights)) return MassKind::count;
  return all_items_satisfy(is_probability_or_empty) ? MassKind::fraction : MassKind::weight;
}

}  // namespace

std::vector<MassKind> detect_mass_kinds(const DistributedItems& items) {
  std::vector<MassKind> kinds;
  for (const Channel& channel : items.channels) kinds.push_back(detect_mass_kind(items, channel));
  return kinds;
}

bool Model::has_fitted_phase() const {
  return pipeline->has_fitted_phase() || pipeline_state.groups.contains(covariate_state_name);
}

Prediction Model::predict(Item& item, const std::string& id) const {
  pipeline->run_all(item, id, pipeline_state);
  return predictor->predict(item, /*is_staged=*/false);
}

std::string Model::format_prediction(double value) const {
  return classes.empty() ? fmt::format("{}", value) : classes[static_cast<size_t>(value)];
}

DataTree Model::save() const {
  ConfigNode saved_config;
  for (const char* key : {"seed", "dataset", "pipeline", "model"})
    saved_config.set(key, config[key]);
  DataTree tree = predictor->save();
  tree.attributes["format_version"] = format_version;
  tree.attributes["config"] = to_yaml(saved_config);
  tree.arrays["classes"] = {classes};
  tree.groups["input"] = to_tree(input_channels);
  tree.groups["fitted"] = pipeline_state;
  tree.groups["reading"] = input_schema;
  if (!selection.arrays.empty()) tree.groups["selection"] = selection;
  if (!rounded_rules.arrays.empty()) tree.groups["rounded_rules"] = rounded_rules;
  if (!evidence.classes.empty()) tree.groups["evidence"] = evidence.save();
  if (novelty_reference.is_fitted()) tree.groups["novelty"] = novelty_reference.save();
  Int64Vector kinds;
  for (const MassKind kind : mass_kinds) kinds.push_back(static_cast<int>(kind));
  tree.arrays["mass_kinds"] = {kinds};
  return tree;
}

}  // namespace ballast
