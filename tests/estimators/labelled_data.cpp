#include "estimators/labelled_data.hpp"

#include <ballast/config/yaml.hpp>
#include <ballast/estimators/models/models.hpp>
#include <ballast/estimators/rule_rounding.hpp>

#include <cmath>

namespace ballast::testing {

ConfigNode resolve_yaml(const std::string& text, const ValueType& type) {
  return type.resolve(parse_yaml_value(text, {"test"}));
}

LabelledData::LabelledData(Channel input_channel, size_t item_count, std::uint64_t seed,
                           const Generator& generate)
    : channel(std::move(input_channel)) {
  Random random{Seed(seed)};
  for (size_t i = 0; i < item_count; ++i) {
    items.push_back(make_item(channel.name, generate(i, random)));
    targets.push_back(static_cast<double>(i % 2));
  }
}

Model LabelledData::fit_model(const std::string& model_yaml, const std::string& stages,
                              size_t rounded_rule_count) const {
  const Communicator world_communicator = Communicator::world();
  Model model{.input_channels = {channel}, .classes = {"a", "b"}};
  model.pipeline = std::make_shared<Pipeline>(resolve_yaml(stages, make_stage_list_type()),
                                              model.input_channels, Seed(1));
  const Range range = own_share(world_communicator, items.size());
  std::vector<Item> local_items;
  for (size_t i = range.begin; i < range.end; ++i) {
    model.pipeline->run_cached(local_items.emplace_back(items[i]), "");
    model.pipeline->run_shared(local_items.back(), "");
  }
  model.pipeline_state = model.pipeline->fit(world_communicator, local_items,
                                             StringVector(local_items.size()), Seed(2));
  TrainingSet training{{world_communicator, model.pipeline->get_output_channels()},
                       targets,
                       2,
                       Seed(3),
                       on_progress};
  for (const Item& item : local_items) training.items.local_items.push_back(&item);
  const ConfigNode model_config =
      resolve_yaml(model_yaml, get_model_types().make_value_type("trees"));
  model.predictor =
      get_model_types().make(model_config, training.items.channels, model.classes).fit(training);
  model.mass_kinds = detect_mass_kinds(training.items);
  round_rules(model, training.items, rounded_rule_count);
  return model;
}

double LabelledData::compute_accuracy(const Model& model) const {
  const auto predictor = load_predictor(model.predictor->save());
  size_t correct_count = 0;
  for (size_t i = 0; Item item : items) {
    model.pipeline->run_all(item, "", model.pipeline_state);
    const Prediction prediction = predictor->predict(item, /*is_staged=*/false);
    BOOST_REQUIRE(std::isfinite(prediction.scores[0] + prediction.scores[1]));
    correct_count += prediction.value == targets[i++] ? 1 : 0;
  }
  return divide_as_double(correct_count, items.size());
}

}  // namespace ballast::testing
